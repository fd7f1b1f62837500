//go:build e2e

package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = It("rolls back, downloads and promotes an archive that is an image", Label("plugin", "oci"), func(ctx context.Context) {
	env, registry := shellEnvironment(ctx), seenFromPods(kit.Registry())
	cluster.Reconfigure(ctx, map[string]string{
		"PACKAGE_REGISTRY_ENABLED": "true", "PACKAGE_REGISTRY_REPOSITORY_PREFIX": registry + "/packages",
		"PACKAGE_REGISTRY_INSECURE_HOSTS": strings.Split(registry, "/")[0],
	})
	editor, pkg := newTerminal(ctx, env.Namespace, "editor"), mustBuild(ctx, scripted(env, "pushed", "echo one >made"))
	first := pkg.Spec.Deployment
	Expect(first.OCI).NotTo(BeNil())
	cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(scriptFiles("echo two >made")) })
	awaitBuilt(ctx, pkg)

	editor.expect(ctx, 0, "rollback", "pushed")
	Expect(cluster.Current(ctx, pkg)()).To(HaveField("Spec.Deployment", first))
	editor.expect(ctx, 0, "download", "pushed", "--build", "2")
	Expect(kit.Unzip(gittest.Must(os.ReadFile(filepath.Join(editor.Dir, "pushed.zip"))))).To(HaveKeyWithValue("made", "two\n"))
	editor.expect(ctx, 0, "promote", "pushed", "--to", env.Namespace, "--name", "copy")
	copied := &fissionv1.Package{ObjectMeta: objectIn(env.Namespace, "copy")}
	Expect(cluster.Refresh(ctx, copied)).To(Succeed())
	Expect(deployedFiles(ctx, copied)).To(HaveKeyWithValue("made", "one\n"))
})
