package strategy_test

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/elf"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestStrategy(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "Strategies")
}

const here = runtime.GOOS + "/" + runtime.GOARCH

// run builds on this machine, with the real Go and the real middleware.
func run(ctx context.Context, job strategy.Job, files gittest.Files) (*assemble.Bundle, error) {
	GinkgoHelper()
	home, source := GinkgoT().TempDir(), gittest.NewRepo(GinkgoT().TempDir())
	source.Commit(files)
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} { // they lie in the real home
		GinkgoT().Setenv(name, strings.TrimSpace(string(gittest.Must(exec.CommandContext(ctx, "go", "env", name).Output()))))
	}
	output := filepath.Join(home, "output")
	for name, value := range map[string]string{"HOME": home, "TMPDIR": home, "SRC_PKG": source.Dir, "DEPLOY_PKG": output} {
		GinkgoT().Setenv(name, value)
	}
	Expect(os.WriteFile(filepath.Join(home, strategy.JobFile), gittest.Must(json.Marshal(job)), 0o600)).To(Succeed())
	if err := strategy.Run(ctx); err != nil {
		return nil, err
	}
	content := gittest.Must(os.ReadFile(output))
	return assemble.OpenBundle(bytes.NewReader(content), int64(len(content)))
}

func goJob(version string, platforms ...string) strategy.Job {
	return strategy.Job{Builder: "host", Runtime: "go", Middleware: version, Platforms: platforms}
}

func goSource(invoke, code string) gittest.Files {
	return gittest.Files{
		"func.yaml": "name: hello\nruntime: go\ninvoke: " + invoke, "go.mod": "module example.com/function/v2\ngo 1.21\n",
		"handle.go": "package function\n" + code,
	}
}

func filesOf(layer v1.Layer) map[string][]byte {
	files, entries := map[string][]byte{}, tar.NewReader(gittest.Must(layer.Uncompressed()))
	for header, err := entries.Next(); err == nil; header, err = entries.Next() {
		files[header.Name] = gittest.Must(io.ReadAll(entries))
	}
	return files
}

// start runs the program on loopback.
func start(ctx context.Context, bundle *assemble.Bundle, variables ...string) (*gexec.Session, string) {
	program := filepath.Join(GinkgoT().TempDir(), "f")
	Expect(os.WriteFile(program, filesOf(bundle.ByName[here])["func/f"], 0o755)).To(Succeed())
	listener := gittest.Must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	Expect(listener.Close()).To(Succeed())
	command := exec.CommandContext(ctx, program)
	command.Env = append(variables, "LISTEN_ADDRESS="+listener.Addr().String())
	session := gittest.Must(gexec.Start(command, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait() })
	return session, "http://" + listener.Addr().String()
}

// call sends a CloudEvent, which is a plain request too.
func call(ctx context.Context, url string) error {
	request := gittest.Must(http.NewRequestWithContext(ctx, http.MethodPost, url, nil))
	request.Header = http.Header{"Ce-Id": {"1"}, "Ce-Source": {"test"}, "Ce-Type": {"test"}, "Ce-Specversion": {"1.0"},
		"Connection": {"close"}}
	response, err := http.DefaultClient.Do(request)
	if err == nil {
		err = response.Body.Close()
	}
	return err
}

const (
	staticHTTP    = `import "net/http"; func Handle(http.ResponseWriter, *http.Request) { println("handled") }`
	instancedHTTP = `import "net/http"; type F struct{}; func New() *F { return nil }
		func (*F) Handle(http.ResponseWriter, *http.Request) { println("handled") }`
	staticEvents    = `func Handle() { println("handled") }`
	instancedEvents = `type F struct{}; func New() *F { return &F{} }; func (*F) Handle() { println("handled") }`
)

var _ = Describe("The host builder, for Go,", func() {
	const latest = "v0.22.0"

	DescribeTable("serves a function", func(ctx context.Context, version, invoke, code string, hasKafka bool) {
		bundle := gittest.Must(run(ctx, goJob(version, here), goSource(invoke, code)))
		Expect(bundle.Labels).To(HaveKeyWithValue(middleware.VersionLabel, version))
		session, url := start(ctx, bundle)
		Eventually(call).WithArguments(ctx, url).Should(Succeed())
		Eventually(session.Err).Should(gbytes.Say("handled"))
		if hasKafka {
			session, _ = start(ctx, bundle, "FUNC_TRANSPORT=kafka")
			Eventually(session).Should(gexec.Exit(1))
			Expect(session.Err).To(gbytes.Say("KAFKA_BROKERS"))
		}
	},
		Entry("static, over HTTP", latest, "http", staticHTTP, false),
		Entry("instanced, over HTTP", latest, "http", instancedHTTP, false),
		Entry("static, for CloudEvents and Kafka", latest, "cloudevent", staticEvents, true),
		Entry("instanced, for CloudEvents and Kafka", latest, "cloudevent", instancedEvents, true),
		Entry("for CloudEvents, on a middleware that has no Kafka", "v0.21.3", "cloudevent", staticEvents, false),
	)

	It("goes on serving after its stop signal, and then ends well", func(ctx context.Context) {
		session, url := start(ctx, gittest.Must(run(ctx, goJob(latest, here), goSource("http", staticHTTP))))
		Eventually(call).WithArguments(ctx, url).Should(Succeed())
		session.Signal(syscall.SIGWINCH)
		Consistently(call, time.Second).WithArguments(ctx, url).Should(Succeed())
		Eventually(session).Should(gexec.Exit(0))
	})

	It("gives the same layers twice, one for each platform, and a source without what func leaves out", func(ctx context.Context) {
		job, source := goJob(latest, here, "linux/arm/v7"), goSource("http", staticHTTP)
		job.FromGit, source[".funcignore"], source[".env"] = true, ".env", "secret"
		source["other.go"] = "//go:build windows\npackage function\nfunc New() {}"
		bundle := gittest.Must(run(ctx, job, source))
		Expect(gittest.Must(run(ctx, job, source)).Layers).To(Equal(bundle.Layers))
		Expect(slices.Collect(maps.Keys(filesOf(bundle.ByName[strategy.SourceLayer])))).
			To(ConsistOf("func/", "func/func.yaml", "func/go.mod", "func/handle.go", "func/other.go"))
		Expect(elf.NewFile(bytes.NewReader(filesOf(bundle.ByName["linux/arm/v7"])["func/f"]))).To(HaveField("Machine", elf.EM_ARM))
	})

	It("labels the version that was linked, if the function asks for a newer one", func(ctx context.Context) {
		source := goSource("http", staticHTTP)
		source["go.mod"] += "require knative.dev/func-go " + latest
		Expect(run(ctx, goJob("v0.21.3", here), source)).To(HaveField("Labels", HaveKeyWithValue(middleware.VersionLabel, latest)))
	})

	DescribeTable("says why it cannot build", func(ctx context.Context, files gittest.Files, why string) {
		Expect(run(ctx, goJob(latest, here), files)).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("no entry point", goSource("http", ""), "exactly one of the functions New and Handle"),
		Entry("two entry points", goSource("http", staticHTTP+"; func New() {}"), "exactly one of"),
		Entry("no module", gittest.Files{"handle.go": "package function"}, "needs a go.mod"),
		Entry("a broken func.yaml", goSource("[", staticHTTP), "func.yaml cannot be read"),
	)
})
