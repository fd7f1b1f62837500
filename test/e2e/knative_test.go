//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/inspect"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
)

var _ = Describe("A Knative function on a Deployment", Label("functions"), Ordered, ContinueOnFailure, func() {
	const old, updated = fixtures.OldMiddleware, fixtures.NewMiddleware
	var (
		w       functionWorld
		private *registry.Registry
		user    *terminal
	)
	withLogin := func(fn *functionsv1.Function) {
		fn.Spec.Registry.AuthSecretRef = &functionsv1.SecretReference{Name: "push"}
	}
	deploy := func(ctx context.Context, name string, image ociimage.Artifact, variables ...corev1.EnvVar) *appsv1.Deployment {
		GinkgoHelper()
		repository := private.Address + "/functions/" + name
		Expect(remote.Push(private.Local(repository+":latest"), image, private.Options(ctx)...)).To(Succeed())
		deployment, service := functest.Workload(w.namespace, name, knative.RawDeployer, repository+"@"+gittest.Must(image.Digest()).String())
		pod := &deployment.Spec.Template.Spec
		pod.ImagePullSecrets, pod.Containers[0].Env = []corev1.LocalObjectReference{{Name: "pull"}}, variables
		cluster.MustCreate(ctx, deployment, service)
		DeferCleanup(func(ctx context.Context) { cluster.DeleteAndWait(ctx, deployment) })
		Eventually(w.answer(ctx, name)).Should(Equal("hello " + old))
		return deployment
	}
	hostImage := func(architecture, revision string, source gittest.Files) v1.Image {
		return functest.HostImage(architecture, functest.Labels(old, revision), source, gittest.Must(fixtures.FunctionProgram()))
	}
	// startPausedS2I returns once the assemble script runs. That sleeps for as long as the ConfigMap said at its start.
	startPausedS2I := func(ctx context.Context, name string) (*functionsv1.Function, *corev1.ConfigMap) {
		GinkgoHelper()
		builder := s2iBuilder(ctx, gittest.Must(fixtures.FunctionToolchain()), ociimage.Files{
			"/opt/app-root/obsolete": {Mode: 0o644},
			"/usr/libexec/s2i/assemble": script(`echo assembling; sleep "${PAUSE:-0}"; cd /tmp/src
				go build -trimpath -o /opt/app-root/gobinary; rm -f /opt/app-root/obsolete`),
			"/usr/libexec/s2i/run": script(`[ ! -e /opt/app-root/obsolete ]; [ "$FLAVOUR" = plain ]; exec /opt/app-root/gobinary`),
		})
		source := goFunction(name, "hello", "s2i", "buildEnvs: [{name: FLAVOUR, value: plain}]")
		repo := w.newRepo(ctx, name, true)
		labels := functest.Labels(old, repo.push(source)[:7])
		labels[inspect.S2IBuilderLabel] = builder
		deploy(ctx, name, functest.Image(runtime.GOARCH, labels, gittest.Must(fixtures.FunctionProgram())))
		pause := &corev1.ConfigMap{ObjectMeta: objectIn(w.namespace, name), Data: map[string]string{"PAUSE": "600"}}
		cluster.MustCreate(ctx, pause)
		fn := w.manage(ctx, name, repo, withLogin, func(fn *functionsv1.Function) { kit.Annotated(fn, v1alpha1.BuildEnvAnnotation, "cm/"+name) })
		Eventually(func() string { return user.output(ctx, 0, "logs", name) }).Should(ContainSubstring("assembling"))
		return fn, pause
	}

	BeforeAll(func(ctx context.Context) {
		private = startPrivateRegistry(ctx, withWebhook)
		w.start(ctx, nil)
		// The second is as func writes it.
		pull, push := private.Secret(w.namespace, "pull", registry.Password), &corev1.Secret{ObjectMeta: objectIn(w.namespace, "push")}
		push.StringData = map[string]string{"config.json": pull.StringData[corev1.DockerConfigJsonKey]}
		cluster.MustCreate(ctx, pull, push)
		user = newTerminal(ctx, w.namespace, "function-editor")
	})

	It("gets the new middleware on the deployed source, and then follows its branch with no request dropped", func(ctx context.Context) {
		repo := w.newRepo(ctx, "host", true)
		commit := repo.push(goFunction("host", "unreviewed", "host"))
		deployment := deploy(ctx, "host", hostImage(runtime.GOARCH, commit[:7]+"-dirty", goFunction("host", "hello", "host")))
		before := deployment.Spec.DeepCopy()

		By("waiting for a login that may push")
		fn := w.manage(ctx, "host", repo)
		awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, v1alpha1.PushFailedReason, "authSecretRef"))
		Expect(user.output(ctx, 0, "outdated")).To(MatchRegexp(`Function +host +MiddlewareOutdated +.*v0.21.3`))
		user.expect(ctx, 1, "wait", "host")

		By("changing only the image")
		w.answersDuring(ctx, "host", func() {
			cluster.Edit(ctx, fn, func() { withLogin(fn) })
			awaitUpdate(ctx, fn, beUpdatedTo(updated))
			w.awaitOnePod(ctx, "host")
		})
		Expect(w.answer(ctx, "host")()).To(Equal("hello " + updated))
		before.Template.Spec.Containers[0].Image = fn.Status.Deployment.Image
		Expect(cluster.Current(ctx, deployment)()).To(HaveField("Spec", BeComparableTo(*before)))
		Expect(fn.Status.Deployment.Revision).To(Equal(commit[:7] + "-dirty"))
		Expect(user.output(ctx, 0, "history", "func/host")).To(ContainSubstring("Deployed middleware v0.22.0 in place of v0.21.3."))
		Expect(user.output(ctx, 0, "logs", "host")).To(ContainSubstring("+ go build"))

		By("giving the same image again")
		Expect(user.output(ctx, 0, "rebuild", "host", "--wait")).To(ContainSubstring("the image that is deployed already"))

		By("building the tip, and a later push that a webhook reports")
		addWebhook(ctx, w.giteaServer, "host")
		Expect(w.answersDuring(ctx, "host", func() {
			cluster.Annotate(ctx, fn, v1alpha1.FollowAnnotation, "branch")
			awaitUpdate(ctx, fn, beUpdatedTo(updated), HaveField("Status.Deployment.Revision", commit[:7]))
			commit = repo.push(goFunction("host", "pushed", "host"))
			awaitUpdate(ctx, fn, beUpdatedTo(updated), HaveField("Status.Deployment.Revision", commit[:7]))
			w.awaitOnePod(ctx, "host")
		})).To(And(HaveKey("hello "+updated), HaveKey("pushed "+updated), Not(HaveKey("failed"))))
		Expect(fn.Annotations).To(HaveKey(v1alpha1.CheckNowAnnotation))

		By("leaving the function alone when a push does not build")
		broken := goFunction("host", "broken", "host")
		broken["more.go"] = "package function\nvar _ = undefinedName"
		repo.push(broken)
		awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.ReadyCondition, metav1.ConditionFalse, functionsv1.DeployFailedReason, "untouched"))
		Expect(user.output(ctx, 0, "logs", "host")).To(ContainSubstring("undefined: undefinedName"))
		Expect(user.output(ctx, 0, "why", "host")).To(ContainSubstring("needs attention (CommandFailed)"))
		Expect(w.answer(ctx, "host")()).To(Equal("pushed " + updated))
	})

	It("is rolled back if the new image crashes, and is not tried again, even by a new manager", func(ctx context.Context) {
		repo, source := w.newRepo(ctx, "crashing", true), goFunction("crashing", "hello", "host")
		repo.push(source)
		deployment := deploy(ctx, "crashing", gittest.Must(ociimage.Combine(hostImage(runtime.GOARCH, "", source))),
			corev1.EnvVar{Name: "CRASH_ON", Value: updated})
		image := deployment.Spec.Template.Spec.Containers[0].Image
		var fn *functionsv1.Function
		Expect(w.answersDuring(ctx, "crashing", func() {
			fn = w.manage(ctx, "crashing", repo, withLogin)
			awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, functionsv1.RolledBackReason, "exit code 3"))
		})).To(And(HaveLen(1), HaveKey("hello "+old)))
		Expect(cluster.Current(ctx, deployment)()).To(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image))))
		Expect(fn.Status.Middleware).To(And(HaveField("Current", old), HaveField("Available", updated)))

		killPod(ctx, cluster.AwaitManager(ctx))
		cluster.AwaitManager(ctx)
		commit := repo.push(gittest.Files{"README": "nothing that is deployed"})
		cluster.Annotate(ctx, fn, v1alpha1.CheckNowAnnotation, commit)
		awaitUpdate(ctx, fn, HaveField("Status.Git.ObservedCommit", commit), HaveField("Status.History", HaveLen(1)),
			kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, functionsv1.RolledBackReason))
	})

	It("is rolled back if the new image serves for 10 s and then crashes", func(ctx context.Context) {
		// The deployed image has the fixture's executable, so only the update is compiled from this source.
		source := goFunction("late", "hello", "host")
		source["handle.go"] = strings.Replace(source["handle.go"], "{ fmt.Fprintln(", "{ crashLater(); fmt.Fprintln(", 1)
		source["crash.go"] = `package function
import ("os"; "time")
func crashLater() { time.AfterFunc(10*time.Second, func() { os.Exit(3) }) }`
		repo := w.newRepo(ctx, "late", true)
		repo.push(source)
		deployment := deploy(ctx, "late", hostImage(runtime.GOARCH, "", source))
		image := deployment.Spec.Template.Spec.Containers[0].Image
		fn := w.manage(ctx, "late", repo, withLogin)
		Eventually(w.answer(ctx, "late")).Should(Equal("hello " + updated))

		awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, functionsv1.RolledBackReason, "exit code 3"),
			HaveField("Status.Middleware.Current", old))
		Expect(cluster.Current(ctx, deployment)()).To(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image))))
		Eventually(w.answer(ctx, "late")).Should(Equal("hello " + old))
	})

	It("is built by the lifecycle of its builder image, from the labelled commit", func(ctx context.Context) {
		builder := packBuilder(ctx, "test/go", "0.0.1", ociimage.Files{
			"buildpack.toml": {Mode: 0o644, Data: []byte("api = \"0.10\"\n[buildpack]\nid = \"test/go\"\nversion = \"0.0.1\"\n")},
			"bin/detect":     script(`[ -e "$BP_GO_WORKDIR/go.mod" ] && [ ! -e left-out ]`),
			"bin/build": script(`layer=$CNB_LAYERS_DIR/program; mkdir "$layer"; cd "$BP_GO_WORKDIR"
				echo "token $TOKEN, flavour $FLAVOUR"; go build -trimpath -o "$layer/function"
				printf '[types]\nlaunch = true\n' >"$layer.toml"
				printf '[[processes]]\ntype = "web"\ncommand = ["%s"]\ndefault = true\n' "$layer/function" >"$CNB_LAYERS_DIR/launch.toml"`),
		})
		source := goFunction("pack", "hello", "pack", fmt.Sprintf("builderImages: {pack: %q}", builder),
			`buildEnvs: [{name: FLAVOUR, value: plain}, {name: TOKEN, value: "{{ env:FROM_SECRET }}"}]`)
		source["left-out"], source[".funcignore"] = "", "left-*\r\n"
		repo := w.newRepo(ctx, "pack", true)
		commit := repo.push(source)
		repo.push(gittest.Files{"handle.go": "unreviewed"})
		labels := functest.Labels(old, commit[:7])
		labels["io.buildpacks.lifecycle.metadata"] = "{}"
		deploy(ctx, "pack", functest.Image(runtime.GOARCH, labels, gittest.Must(fixtures.FunctionProgram())))

		By("refusing a variable that the build was not given")
		fn := w.manage(ctx, "pack", repo, withLogin)
		awaitUpdate(ctx, fn, kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionFalse, string(protocol.CommandFailed), "FROM_SECRET"))
		secret := &corev1.Secret{ObjectMeta: objectIn(w.namespace, "token"), StringData: map[string]string{"FROM_SECRET": "a-secret-token"}}
		secret.Labels = map[string]string{v1alpha1.BuildInputLabel: "true"}
		cluster.MustCreate(ctx, secret)
		cluster.Annotate(ctx, fn, v1alpha1.BuildEnvAnnotation, "secret/token")

		By("finishing a build that an earlier manager started")
		Eventually(cluster.Current(ctx, fn)).
			Should(kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionUnknown, functionsv1.BuildingReason))
		Expect(cluster.Delete(ctx, cluster.AwaitManager(ctx))).To(Succeed())
		awaitUpdate(ctx, fn, beUpdatedTo(updated), HaveField("Status.Deployment.Revision", commit[:7]))
		Eventually(w.answer(ctx, "pack")).Should(Equal("hello " + updated))
		Expect(update.RecordOf(fn).Runs).To(BeEquivalentTo(2))
		Expect(user.output(ctx, 0, "logs", "pack")).To(And(ContainSubstring("flavour plain"), Not(ContainSubstring("a-secret-token"))))
		Eventually(func() []corev1.Pod {
			return cluster.Pods(ctx, w.namespace, map[string]string{workload.PoolLabel: string(workload.Claimed)})
		}).
			Should(BeEmpty())
	})

	It("is built by the assemble script of its builder image, unless that is cancelled", func(ctx context.Context) {
		fn, pause := startPausedS2I(ctx, "s2i")
		Expect(user.output(ctx, 0, "cancel", "s2i")).To(ContainSubstring("is cancelled"))

		cluster.Edit(ctx, pause, func() { pause.Data["PAUSE"] = "0" })
		Expect(user.output(ctx, 0, "rebuild", "s2i", "--wait", "--timeout", "4m")).To(ContainSubstring("Function s2i is ready."))
		awaitUpdate(ctx, fn, beUpdatedTo(updated))
		Eventually(w.answer(ctx, "s2i")).Should(Equal("hello " + updated))
	})

	It("leaves the name function to Fission's kind, and cannot be written by an editor of Packages", func(ctx context.Context) {
		cluster.MustCreate(ctx, kit.Function(scripted(kit.Environment(w.namespace, "shell", busybox), "absent", ""), "host"))
		Expect(runKubectl(ctx, "get", "-n", w.namespace, "function/host", "-o", "name")).To(HavePrefix("function.fission.io/host"))
		Expect(runKubectl(ctx, "get", "-n", w.namespace, "func/host", "-o", "name")).To(HavePrefix("function.functions.dev/host"))
		editor := newTerminal(ctx, w.namespace, "editor")
		_, refusal := editor.expect(ctx, 4, "rebuild", "func/host")
		Expect(refusal).To(ContainSubstring("forbidden"))
	})

	// This comes last, since the others share the namespace.
	It("stops its build when its namespace is deleted, and does not hold that up", func(ctx context.Context) {
		startPausedS2I(ctx, "abandoned")
		cluster.DeleteAndWait(ctx, &corev1.Namespace{ObjectMeta: objectIn("", w.namespace)})
	})
})
