package crashlog_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/crashlog"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestCrashLog(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Crash output")
}

// newRecorder returns a Recorder with a new key, whose API server is handler.
func newRecorder(handler http.HandlerFunc) *crashlog.Recorder {
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	manager := gittest.Must(identity.Load(gittest.Must(identity.Generate())))
	return gittest.Must(crashlog.New(&rest.Config{Host: server.URL}, manager))
}

var _ = Describe("Capture", func() {
	var crash *v1alpha1.Crash
	BeforeEach(func() { crash = &v1alpha1.Crash{Pod: "hello-1", Container: "hello"} })

	DescribeTable("records", func(ctx context.Context, previousLog, currentLog, expected string) {
		recorder := newRecorder(func(w http.ResponseWriter, request *http.Request) {
			body := currentLog
			if request.URL.Query().Get("previous") == "true" {
				body = previousLog
			}
			if body == "" {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = io.WriteString(w, body)
		})
		recorder.Capture(ctx, "team", crash)
		Expect(string(crash.EncryptedOutput)).NotTo(ContainSubstring("error"))
		Expect(recorder.Decrypt("team", crash)).To(BeEquivalentTo(expected))
		Expect(newRecorder(http.NotFound).Decrypt("team", crash)).Error().To(MatchError(ContainSubstring("current key")))
	},
		Entry("the previous instance of a restarted container", "error\n", "starting\n", "error\n"),
		Entry("the only instance", "", "error\n", "error\n"),
		Entry("the current instance if the previous one was garbage-collected",
			"unable to retrieve container logs for containerd://1", "error\n", "error\n"),
		Entry("the last complete lines of a long log", strings.Repeat("error\n", 1000), "", strings.Repeat("error\n", 682)),
		Entry("the end of one long line", strings.Repeat("x", 9000)+"error\n", "", strings.Repeat("x", 4090)+"error\n"),
	)

	It("returns with no output if the kubelet does not respond", func(ctx context.Context) {
		newRecorder(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }).Capture(ctx, "team", crash)
		Expect(crash.EncryptedOutput).To(BeEmpty())
	})
})
