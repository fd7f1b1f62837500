package launch_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/launch"
)

func TestLaunch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Launching a runtime")
}

// The e2e suite has a runtime that loads its function, and answers.
var _ = DescribeTable("A launch ends, and says why,", func(status int, script, why string) {
	runtime := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		_, _ = io.Copy(w, r.Body)
	}))
	defer runtime.Close()
	Expect(launch.Run([]string{
		"--function", "/workspace", "--entrypoint", "hello.main", "--runtime-address", runtime.Listener.Addr().String(),
		"--listen", "127.0.0.1:0", "--", "sh", "-c", script,
	})).To(MatchError(ContainSubstring(why)))
},
	Entry("if the runtime refuses the function", http.StatusNotFound, "exec sleep 60",
		`could not load "hello.main" (404 Not Found): {"filepath":"/workspace","functionName":"hello.main"}`),
	Entry("if the runtime does", http.StatusOK, "exit 3", "the runtime has ended (exit status 3)"),
)
