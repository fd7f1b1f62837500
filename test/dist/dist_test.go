//go:build e2e

// Package dist_test installs the plugin and the operator as users do, away from the checkout, and builds with them.
package dist_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/version"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

const module = "github.com/buildermgr/builder-manager"

func TestDist(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "Downloads")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// user has an empty folder, and only what they install there.
type user struct {
	kit.Manual
}

func (u *user) run(ctx context.Context, script string) string {
	GinkgoHelper()
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	shell.Dir, shell.Env = u.Dir, append(os.Environ(), u.Env...)
	output, err := shell.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s", script, output)
	return string(output)
}

var _ = DescribeTable("The plugin and the operator build a function", func(ctx context.Context, install func(context.Context, *user)) {
	home, root := GinkgoT().TempDir(), must(filepath.Abs("../.."))
	u := &user{kit.Manual{Root: root, Dir: home, Env: []string{
		"PATH=" + home + "/bin:" + os.Getenv("PATH"), "GOBIN=" + home + "/bin", "KREW_ROOT=" + home, "KREW_NO_UPGRADE_CHECK=1",
		"ROOT=" + root, "VERSION=" + version.Version, "MAKEFLAGS=",
	}}}
	install(ctx, u)
	Expect(u.run(ctx, "kubectl buildermgr --version")).To(ContainSubstring(version.Version))

	u.Dir = home + "/builder-manager"
	u.Replace = []string{"registry.example.com/you/builder-manager:" + version.Version,
		kit.Registry() + "/builder-manager:" + filepath.Base(home)}
	u.run(ctx, "sed -i 's|busybox:1.37|"+must(fixtures.Push(ctx, kit.Registry(),
		fixtures.Busybox))+"|' config/samples/fission/environment.yaml")
	DeferCleanup(func(ctx context.Context) {
		u.run(ctx, "cd "+home+"/builder-manager; kubectl delete -k config/samples/fission; make undeploy uninstall")
	})
	Expect(u.Follow(ctx, "README.md", "make image-push deploy")).To(ContainSubstring("condition met"))
	Eventually(kit.Connect().Current(ctx, kit.BuilderManager())).
		Should(kit.HaveCondition(v1alpha1.ReadyCondition, "True", v1alpha1.ActiveReason))

	u.Dir = home
	Expect(u.run(ctx, `mkdir hello && head -c 1000000 /dev/urandom > hello/noise && echo 'cp -r "$SRC_PKG" "$DEPLOY_PKG"' > hello/build.sh
		kubectl buildermgr build hello --env shell && kubectl buildermgr download hello`)).To(ContainSubstring("Package hello is built."))
	Expect(kit.Unzip(must(os.ReadFile(home + "/hello.zip")))).To(Equal(kit.FilesUnder(home + "/hello")))
},
	Entry("from the release's archives, through krew", func(ctx context.Context, u *user) {
		u.Replace = []string{
			"kubectl krew", "$ROOT/bin/krew", "dist/", "$ROOT/dist/", "linux-amd64", runtime.GOOS + "-" + runtime.GOARCH,
		}
		u.Follow(ctx, "docs/plugin.md", "krew install")
		u.run(ctx, `tar -xzf "$ROOT/dist/builder-manager-$VERSION.tar.gz" && mv "builder-manager-$VERSION" builder-manager`)
	}),
	Entry("from a Git URL, through go install", func(ctx context.Context, u *user) {
		commit := strings.TrimSpace(u.run(ctx, `git clone --quiet "file://$ROOT" builder-manager && git -C builder-manager rev-parse HEAD`))
		// The module comes from that URL, and its dependencies from this machine's own downloads.
		u.Env = append(u.Env, "GOPRIVATE="+module, "GONOSUMDB=*", "GOMODCACHE="+u.Dir+"/modules", "GOFLAGS=-trimpath -modcacherw",
			"GOPROXY=file://"+strings.TrimSpace(u.run(ctx, "go env GOMODCACHE"))+"/cache/download",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+u.Dir+"/builder-manager.insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
			"GIT_ALLOW_PROTOCOL=file")
		u.Replace = []string{"@latest", "@" + commit}
		u.Follow(ctx, "docs/plugin.md", "go install")
	}),
)
