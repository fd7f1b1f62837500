//go:build e2e

package e2e_test

import (
	"context"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// copyIn gives the reader a folder of the project, with each pair's placeholder replaced.
func (t *terminal) copyIn(folder string, pairs ...string) {
	files := kit.FilesUnder(filepath.Join(projectDir, folder))
	for name, content := range files {
		files[name] = strings.NewReplacer(pairs...).Replace(content)
	}
	t.write(folder, files)
}

var _ = Describe("The manual's commands", Label("manual"), Ordered, func() {
	var reader *terminal
	var namespace string
	BeforeAll(func(ctx context.Context) {
		namespace = cluster.NewNamespace(ctx, nil)
		reader = newTerminal(ctx, namespace, "")
		reader.Replace = []string{
			"--env python", "--env shell", "environment python", "environment shell", "package NAME", "package hello", "-n argocd", "",
		}
		reader.copyIn("config/samples/fission", "busybox:1.37", busybox)
	})

	It("build the sample, and look at it", func(ctx context.Context) {
		Expect(reader.Follow(ctx, "docs/install.md", "kubectl apply -k")).To(ContainSubstring("condition met"))
		Expect(reader.Follow(ctx, "docs/packages.md", "kubectl wait")).To(ContainSubstring("condition met"))
		Expect(reader.Follow(ctx, "docs/troubleshooting.md", "kubectl get")).To(ContainSubstring("succeeded"))
		Expect(reader.Follow(ctx, "docs/backup.md", "kubectl get")).To(ContainSubstring("succeeded"))
		Expect(reader.Follow(ctx, "docs/storage.md", "kubectl get buildermanager")).To(ContainSubstring("Builtin"))
		Expect(reader.Follow(ctx, "docs/install.md", "FINALIZERS")).To(ContainSubstring("shell"))
	})

	It("use the plugin", func(ctx context.Context) {
		reader.write("hello", scriptFiles("echo from the folder"))
		Expect(reader.Follow(ctx, "docs/plugin.md", "buildermgr history")).To(ContainSubstring("from the folder"))
		Expect(reader.Follow(ctx, "docs/plugin.md", "--local")).To(ContainSubstring("Wrote hello.zip"))
		reader.Follow(ctx, "docs/plugin.md", "create rolebinding")
		Expect(runKubectl(ctx, "auth", "can-i", "create", "archivetransfers", "-n", namespace, "--as", "any", "--as-group", "developers")).
			To(Equal("yes\n"))
		reader.Env = append(reader.Env, "HOME="+reader.Dir)
		reader.Follow(ctx, "docs/plugin.md", "kubectl_complete")
		Expect(kit.Run(ctx, reader.Dir+"/.local/bin/kubectl_complete-buildermgr", "hist")).To(HavePrefix("history"))
	})

	It("patch Argo CD's settings", func(ctx context.Context) {
		settings := &corev1.ConfigMap{ObjectMeta: objectIn(namespace, "argocd-cm"), Data: map[string]string{"url": "kept"}}
		cluster.MustCreate(ctx, settings)
		reader.copyIn("config/gitops")
		reader.Follow(ctx, "docs/observability.md", "argocd-cm")
		Expect(cluster.Current(ctx, settings)()).
			To(HaveField("Data", And(HaveKeyWithValue("url", "kept"), HaveKey(HaveSuffix("fission.io_Package")))))
	})

	It("turn automatic updates off, and size a pool with a cache", func(ctx context.Context) {
		DeferCleanup(func(ctx context.Context) {
			manager := kit.BuilderManager()
			cluster.Edit(ctx, manager, func() { manager.Spec.AutoUpdate = nil })
		})
		reader.Follow(ctx, "docs/updates.md", "autoUpdate")
		reader.Follow(ctx, "docs/environments.md", "max-builders")
		reader.Follow(ctx, "docs/environments.md", "buildermgr.dev/cache=")
		env := &fissionv1.Environment{ObjectMeta: objectIn(namespace, "shell")}
		Expect(cluster.Refresh(ctx, env)).To(Succeed())
		Eventually(func() string { return runKubectl(ctx, "get", "persistentvolumeclaims", "-n", namespace) }).
			Should(ContainSubstring("shell-cache"))
		mustBuild(ctx, scripted(env, "after", ""))
	})
})

func gitManualSpecs(w *gitWorld) {
	It("builds the monorepo example, and only the folder that a push changes", func(ctx context.Context) {
		reader, repo := newTerminal(ctx, w.env.Namespace, ""), w.newRepo(ctx, "example", false)
		first := repo.push(gittest.Files(kit.FilesUnder(filepath.Join(projectDir, "examples/monorepo/repository"))))
		reader.copyIn("examples/monorepo",
			"url: https://git.example.com/team/functions.git", "url: "+repo.https()+"\n    authSecretRef: {name: "+w.secret(ctx, nil).Name+"}")
		reader.Follow(ctx, "examples/README.md", "gitsources.yaml")
		greeter, clock := &v1alpha1.GitSource{ObjectMeta: objectIn(w.env.Namespace, "greeter")}, &v1alpha1.GitSource{
			ObjectMeta: objectIn(w.env.Namespace, "clock"),
		}
		DeferCleanup(func(ctx context.Context) {
			runKubectl(ctx, "delete", "gitsources", "greeter", "clock", "-n", w.env.Namespace)
		})
		Expect(cluster.Exec(ctx, builderPod(ctx, w.env), nil, "sh", "-c", "echo Git | sh -c \"$0\"", w.deployed(ctx, greeter, first)["main"])).
			To(Equal("Hello, Git!\n"))

		second := repo.push(gittest.Files{"clock/clock.sh": "#!/bin/sh\ndate +%s\n", "greeter/README.md": "ignored"})
		gitCheckNow(ctx, greeter)
		gitCheckNow(ctx, clock)
		Expect(w.deployed(ctx, clock, second)).To(HaveKeyWithValue("main", ContainSubstring("+%s")))
		w.deployed(ctx, greeter, second)
		Expect(cluster.Builds(ctx, gitPackage(ctx, greeter))).To(HaveLen(1))
	})

	It("follows the page on Git", func(ctx context.Context) {
		reader, repo := newTerminal(ctx, w.env.Namespace, ""), w.newRepo(ctx, "manual", true)
		commit := repo.push(gittest.Files{"build.sh": kit.CopyScript})
		reader.write("", kit.Files{"ca.crt": w.ca})
		reader.Env = append(reader.Env, "TOKEN="+giteaPassword)
		reader.Replace = []string{"git.example.com", w.host, "username=me", "username=" + giteaUser + " --from-file ca.crt"}
		source := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: &v1alpha1.SecretReference{Name: "git-login"}},
			func(s *v1alpha1.GitSource) { s.Name = "hello" })
		reader.Follow(ctx, "docs/git.md", "create secret generic git-login")
		reader.Follow(ctx, "docs/git.md", "check-now")
		reader.Follow(ctx, "docs/git.md", "git-hook")
		Expect(w.deployed(ctx, source, commit)).To(HaveKey("build.sh"))
		Expect(source.Spec.WebhookSecretRef).To(HaveField("Name", "git-hook"))
	})
}
