//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"path"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

// webPage is a function that answers with the text, and with the release of its base.
func webPage(text string) kit.Files {
	return kit.Files{"Procfile": `web: echo "` + text + ` on $(cat /etc/release)" >/tmp/index.html; exec httpd -f -p $PORT -h /tmp`}
}

// pushBase moves a tag to a base of another release.
func pushBase(ctx context.Context, tag, release string) {
	GinkgoHelper()
	releasetest.PushBase(ctx, tag, releasetest.Base{Name: release})
}

var _ = Describe("A deployed function", Label("images"), Ordered, ContinueOnFailure, func() {
	var (
		w         caller
		developer *terminal
		base      string
		private   *registry.Registry
	)
	imageNamed := func(name string) *v1alpha1.PackageImage {
		return &v1alpha1.PackageImage{ObjectMeta: objectIn(w.namespace, name)}
	}
	awaitOnePod := func(ctx context.Context, name string) {
		GinkgoHelper()
		Eventually(func() (int, error) {
			pods := &corev1.PodList{}
			err := cluster.List(ctx, pods, client.InNamespace(w.namespace), client.MatchingLabels{v1alpha1.ImageAnnotation: name})
			return len(slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })), err
		}).Should(Equal(1))
	}
	BeforeAll(func(ctx context.Context) {
		private = startPrivateRegistry(ctx, withWebhook)
		w.start(ctx)
		cluster.MustCreate(ctx, private.Secret(w.namespace, "login", registry.Password), private.Secret(w.namespace, "wrong", "guess"))
		base = path.Join(kit.Registry(), w.namespace, "base:latest")
		pushBase(ctx, base, "one")
		env := kit.Environment(w.namespace, "shell", busybox)
		env.Spec.Runtime.Image, env.Spec.Builder.Command = seenFromPods(base), ""
		cluster.MustCreate(ctx, env)
		developer = newDeveloper(ctx, w.namespace)
	})

	It("is rebased with no build, and rolled back from an image that crashes, and answers every request meanwhile", func(ctx context.Context) {
		developer.write("hello", webPage("hello"))
		stdout, _ := developer.expect(ctx, 0, "deploy", "hello", "--env", "shell", "--repository", private.Address+"/hello",
			"--registry-secret", "login", "-o", "json")
		Expect(stdout).To(ContainSubstring(`"url": "http://hello.` + w.namespace + `.svc"`))
		Eventually(w.get(ctx, "hello")).Should(Equal("hello on one"))

		image := imageNamed("hello")
		Expect(w.outputsDuring(ctx, w.getCommand("hello"), func() {
			pushBase(ctx, base, "two")
			developer.Follow(ctx, "docs/images.md", "check-now")
			Eventually(cluster.Current(ctx, image)).
				Should(And(kit.HaveReadyImage(), HaveField("Status.History", ContainElement(HaveField("Trigger", "Base")))))
			Eventually(w.get(ctx, "hello")).Should(Equal("hello on two"))
			pkg := &fissionv1.Package{ObjectMeta: objectIn(w.namespace, "hello")}
			Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
			Expect(cluster.Builds(ctx, pkg)).To(HaveLen(1))

			developer.write("hello", kit.Files{"Procfile": "web: sh -c 'exit 3'"})
			Expect(developer.output(ctx, 1, "deploy", "hello")).To(And(ContainSubstring("RolledBack"), ContainSubstring("exit code 3")))
			awaitOnePod(ctx, "hello")
		})).To(And(HaveLen(2), HaveKey("hello on one"), HaveKey("hello on two")))

		By("following the Package back to its earlier archive")
		developer.expect(ctx, 0, "rollback", "hello")
		Eventually(cluster.Current(ctx, image)).Should(kit.HaveReadyImage())
		Expect(w.get(ctx, "hello")()).To(Equal("hello on two"))
	})

	It("is left running by a login that is wrong", func(ctx context.Context) {
		developer.write("hello", webPage("unpushed"))
		Expect(developer.output(ctx, 1, "deploy", "hello", "--registry-secret", "wrong")).
			To(And(ContainSubstring("PushFailed"), ContainSubstring("registryAuthSecretRef")))
		Expect(w.get(ctx, "hello")()).To(HavePrefix("hello on "))
	})

	It("gets each push to its repository", func(ctx context.Context) {
		git := gitWorld{giteaServer: startGitea(ctx), env: &fissionv1.Environment{ObjectMeta: objectIn(w.namespace, "shell")}}
		repo := git.newRepo(ctx, "pushed", true)
		repo.push(gittest.Files(webPage("first")))
		source := git.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: git.login(ctx)})
		developer.expect(ctx, 0, "deploy", "gitsource/"+source.Name, "--repository", private.Address+"/pushed", "--registry-secret", "login")
		Eventually(w.get(ctx, source.Name)).Should(HavePrefix("first on "))
		addWebhook(ctx, git.giteaServer, "pushed")
		repo.push(gittest.Files(webPage("second")))
		Eventually(w.get(ctx, source.Name)).Should(HavePrefix("second on "))
	})

	It("comes of the tutorial", func(ctx context.Context) {
		var own caller
		own.start(ctx)
		reader, python := newDeveloper(ctx, own.namespace), seenFromPods(pushFixture(ctx, "python"))
		mirror := fixtures.MirrorEnv(startMirror(ctx, own.namespace))
		reader.Replace = []string{
			"registry.example.com", private.Address, "username me", "username " + registry.User,
			"| kubectl apply", "| sed 's#python:3.13-slim#" + python + "#' | kubectl apply",
		}
		reader.Env = append(reader.Env, "REGISTRY_PASSWORD="+registry.Password)
		reader.Follow(ctx, "docs/first-function.md", "mkdir hello")
		reader.write("hello", kit.Files{"requirements.txt": fmt.Sprintf("--no-index\n--find-links %s\n--trusted-host %s\n%s",
			mirror["PIP_FIND_LINKS"], mirror["PIP_TRUSTED_HOST"], kit.FilesUnder(reader.Dir)["hello/requirements.txt"])})
		admin := newTerminal(ctx, own.namespace, "")
		admin.Dir, admin.Replace = reader.Dir, reader.Replace
		admin.Follow(ctx, "docs/first-function.md", "buildermgr init")
		Expect(reader.Follow(ctx, "docs/first-function.md", "--repository")).To(ContainSubstring("deployment/hello runs at"))
		Eventually(own.get(ctx, "hello")).Should(ContainSubstring("Earth"))
		Expect(reader.Follow(ctx, "docs/first-function.md", "sed -i")).To(ContainSubstring("the dependencies are from the cache"))
		Eventually(own.get(ctx, "hello")).Should(ContainSubstring("Mars"))
		reader.Follow(ctx, "docs/first-function.md", "kubectl delete")
	})
})

var _ = Describe("A builder image", Label("builder-images"), func() {
	It("builds under another container name, and has its skipped ENTRYPOINT named until the command uses it", func(ctx context.Context) {
		image := pushImage(ctx, "with-entrypoint", derived(gittest.Must(fixtures.Image(fixtures.Busybox)), ociimage.Files{
			"/activate": script(`PATH=/opt/tools:$PATH exec "$@"`), "/opt/tools/tool": script("echo from the tool"),
		}, func(config *v1.Config) { config.Entrypoint = []string{"/activate"} }))
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", image)
		env.Spec.Builder.Container = kit.Raw(corev1.Container{Name: "python"})
		pkg := scripted(env, "hello", "tool")
		cluster.MustCreate(ctx, env, pkg)
		Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(protocol.CommandFailed, "does not run the image's ENTRYPOINT"))
		cluster.Edit(ctx, pkg, func() { pkg.Spec.BuildCommand = "/activate sh build.sh" })
		awaitBuilt(ctx, pkg)
		Expect(pkg.Status.BuildLog).To(ContainSubstring("from the tool"))
	})
})
