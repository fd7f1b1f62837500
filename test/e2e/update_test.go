//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A changed builder", Label("updates"), func() {
	var env *fissionv1.Environment
	BeforeEach(func(ctx context.Context) { env = shellEnvironment(ctx) })

	It("rebuilds for a variable or an image, and every PackageBuild says why it ran", func(ctx context.Context) {
		pkg := mustBuild(ctx, flavoured(env, "followed", ""))
		want := []v1alpha1.Trigger{v1alpha1.TriggerCreated}
		expectBuildFor := func(trigger v1alpha1.Trigger) {
			GinkgoHelper()
			want = append(want, trigger)
			awaitTriggers(ctx, pkg, want...)
		}
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = flavoured(env, "", "true").Spec.Source })
		expectBuildFor(v1alpha1.TriggerSource)
		cluster.Edit(ctx, pkg, func() {
			kit.Annotated(pkg, v1alpha1.CommitAnnotation, "https://git.example/app.git@"+strings.Repeat("c", 40))
			pkg.Spec.Source = flavoured(env, "", ":").Spec.Source
		})
		expectBuildFor(v1alpha1.TriggerCommit)
		cluster.Edit(ctx, env, func() { env.Spec.Builder.Command = "sh -e build.sh" })
		expectBuildFor(v1alpha1.TriggerEnvironment)
		cluster.Edit(ctx, pkg, func() { pkg.Spec.BuildCommand = "sh ./build.sh" })
		expectBuildFor(v1alpha1.TriggerCommand)
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		expectBuildFor(v1alpha1.TriggerRequest)

		image, digest := pushFlavour(ctx, env.Namespace, "from-image")
		cluster.Edit(ctx, env, func() { env.Spec.Builder.Image = image })
		expectBuildFor(v1alpha1.TriggerBuilder)
		Expect(flavourOf(ctx, pkg)).To(Equal("from-image"))
		Expect(cluster.Builds(ctx, pkg)[len(want)-1].Status.BuilderImage).To(HaveSuffix(digest))

		setFlavour(ctx, env, "from-variable")
		expectBuildFor(v1alpha1.TriggerBuilder)
		Expect(flavourOf(ctx, pkg)).To(Equal("from-variable"))
	})

	It("gives a forced rebuild the new values of a Secret in envFrom", func(ctx context.Context) {
		secret := &corev1.Secret{ObjectMeta: objectIn(env.Namespace, "values"), StringData: map[string]string{"FLAVOUR": "old"}}
		cluster.MustCreate(ctx, secret)
		cluster.Edit(ctx, env, func() {
			env.Spec.Builder.Container = kit.Raw(corev1.Container{EnvFrom: []corev1.EnvFromSource{{
				SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}},
			}}})
		})
		pkg := mustBuild(ctx, flavoured(env, "forced", ""))
		Expect(flavourOf(ctx, pkg)).To(Equal("old"))
		cluster.Edit(ctx, secret, func() { secret.Data["FLAVOUR"] = []byte("new") })
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		awaitTriggers(ctx, pkg, v1alpha1.TriggerCreated, v1alpha1.TriggerRequest)
		Expect(flavourOf(ctx, pkg)).To(Equal("new"))
	})

	It("follows autoUpdate at once, unless an Environment or a Package says otherwise", func(ctx context.Context) {
		manager, leader := kit.BuilderManager(), cluster.AwaitManager(ctx)
		setDefault := func(ctx context.Context, value *bool) {
			cluster.Edit(ctx, manager, func() { manager.Spec.AutoUpdate = value })
		}
		DeferCleanup(setDefault, (*bool)(nil))
		setDefault(ctx, new(false))
		plain := mustBuild(ctx, flavoured(env, "plain", ""))
		eager := mustBuild(ctx, kit.Annotated(flavoured(env, "eager", ""), v1alpha1.AutoUpdateAnnotation, "true"))
		frozen := mustBuild(ctx, kit.Annotated(flavoured(env, "frozen", ""), v1alpha1.AutoUpdateAnnotation, "false"))
		expectOnlyEagerToFollow := func(flavour string) {
			GinkgoHelper()
			setFlavour(ctx, env, flavour)
			awaitFlavour(ctx, eager, flavour)
			Eventually(cluster.Current(ctx, plain)).Should(beOutdated(v1alpha1.OutdatedOnPurposeReason))
		}

		expectOnlyEagerToFollow("one")
		setDefault(ctx, new(true))
		awaitFlavour(ctx, plain, "one")

		cluster.Annotate(ctx, env, v1alpha1.AutoUpdateAnnotation, "false")
		expectOnlyEagerToFollow("two")
		setDefault(ctx, new(false))
		cluster.Annotate(ctx, env, v1alpha1.AutoUpdateAnnotation, "true")
		awaitFlavour(ctx, plain, "two")

		Expect(cluster.Current(ctx, frozen)()).To(beOutdated(v1alpha1.OutdatedOnPurposeReason))
		Expect(cluster.Builds(ctx, frozen)).To(HaveLen(1))
		Expect(cluster.AwaitManager(ctx).UID).To(Equal(leader.UID))
	})

	It("rebuilds 49 of 50 Packages, two at a time and behind users' builds, while all keep serving", func(ctx context.Context) {
		packages := buildMany(ctx, env, 50, `[ -z "$FLAVOUR" ] || until [ -e /tmp/rebuild.open ]; do sleep 0.1; done`)
		optedOut, others := packages[0], packages[1:]
		cluster.Annotate(ctx, optedOut, v1alpha1.AutoUpdateAnnotation, "false")
		outages := cluster.WatchOutages(ctx, env.Namespace)
		setFlavour(ctx, env, "new")
		Eventually(upToDateReasons(ctx, env)).Should(Equal(map[string]int{
			v1alpha1.RebuildingReason: 2, v1alpha1.BuilderChangedReason: 47, v1alpha1.OutdatedOnPurposeReason: 1,
		}))

		By("building a user's Package meanwhile")
		mustBuild(ctx, scripted(env, "urgent", ""))

		openGates(ctx, env, "rebuild.open", func(g Gomega) {
			reasons, err := upToDateReasons(ctx, env)()
			Expect(reasons[v1alpha1.RebuildingReason]).To(BeNumerically("<=", 2))
			g.Expect(reasons, err).To(Equal(map[string]int{v1alpha1.CurrentReason: 49, v1alpha1.OutdatedOnPurposeReason: 1}))
		})
		Expect(outages()).NotTo(ContainElement(HavePrefix("many-")))
		stored := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		for _, pkg := range others {
			Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
			Expect(kit.Unzip(stored.Deployed(ctx, pkg))).To(HaveKeyWithValue("flavour", "new"))
		}
		Expect(cluster.Current(ctx, optedOut)()).To(beOutdated(v1alpha1.OutdatedOnPurposeReason))
		Expect(flavourOf(ctx, optedOut)).To(BeEmpty())
	})

	It("stops when the first rebuilds all fail, keeps the last good archives, and goes on after a mend", func(ctx context.Context) {
		packages := buildMany(ctx, env, 6, `[ "$FLAVOUR" != broken ]`)
		before := deploymentsOf(ctx, packages)
		outages := cluster.WatchOutages(ctx, env.Namespace)
		setFlavour(ctx, env, "broken")
		// They start two at a time, so a fourth may start beside the third.
		halted := BeElementOf(
			map[string]int{string(protocol.CommandFailed): 3, v1alpha1.UpdatesHaltedReason: 3},
			map[string]int{string(protocol.CommandFailed): 4, v1alpha1.UpdatesHaltedReason: 2})
		Eventually(upToDateReasons(ctx, env)).Should(halted)
		Consistently(upToDateReasons(ctx, env)).Should(halted)
		Expect(deploymentsOf(ctx, packages)).To(Equal(before))
		builds := &v1alpha1.PackageBuildList{}
		Expect(cluster.List(ctx, builds, client.InNamespace(env.Namespace))).To(Succeed())
		Expect(slices.DeleteFunc(builds.Items, func(build v1alpha1.PackageBuild) bool { return build.Spec.Trigger != v1alpha1.TriggerBuilder })).
			To(And(Or(HaveLen(3), HaveLen(4)), HaveEach(HaveField("Status.Result", v1alpha1.ResultFailed))))
		for _, pkg := range packages {
			Expect(flavourOf(ctx, pkg)).To(BeEmpty())
		}

		setFlavour(ctx, env, "mended")
		for _, pkg := range packages {
			awaitFlavour(ctx, pkg, "mended")
		}
		Expect(outages()).To(BeEmpty())
	})
})

var _ = Describe("A builder's tag", Label("updates"), Ordered, ContinueOnFailure, func() {
	const severalChecks = 4 * time.Second
	var (
		env   *fissionv1.Environment
		first string
	)
	moveTag := func(ctx context.Context, flavour string) (digest string) {
		_, digest = pushFlavour(ctx, env.Namespace, flavour)
		return digest
	}
	builtWith := func(digest string) OmegaMatcher { return HaveField("Status.BuilderImage", HaveSuffix("@"+digest)) }

	BeforeAll(func(ctx context.Context) {
		cluster.Reconfigure(ctx, map[string]string{"BUILDERMGR_IMAGE_CHECK_INTERVAL": "1s"})
	})
	BeforeEach(func(ctx context.Context) {
		var image string
		namespace := cluster.NewNamespace(ctx, nil)
		image, first = pushFlavour(ctx, namespace, "first")
		env = kit.Environment(namespace, "tagged", image)
		cluster.MustCreate(ctx, env)
	})

	It("that moves during a build leaves it its digest, while new builds get the new one", func(ctx context.Context) {
		pkg := gated(env, "slow", `printf %s "$FLAVOUR" > flavour; [ "$FLAVOUR" = first ] || touch /tmp/slow.open`)
		cluster.MustCreate(ctx, pkg)
		pod, follower := awaitGate(ctx, pkg), mustBuild(ctx, flavoured(env, "follower", ""))
		var last string
		for _, flavour := range []string{"second", "third"} {
			last = moveTag(ctx, flavour)
			awaitFlavour(ctx, follower, flavour)
		}
		Expect(cluster.Current(ctx, pod)()).To(HaveField("DeletionTimestamp", BeNil()))
		openGate(ctx, pod, pkg)
		awaitFlavour(ctx, pkg, "third")
		awaitTriggers(ctx, pkg, v1alpha1.TriggerCreated, v1alpha1.TriggerBuilder)
		Expect(cluster.Builds(ctx, pkg)).To(HaveExactElements(builtWith(first), builtWith(last)))
		awaitGone(ctx, pod)
	})

	It("that moves to an image which cannot be pulled leaves the old pod building, and says so", func(ctx context.Context) {
		pkg, old := mustBuild(ctx, flavoured(env, "before", "")), builderPod(ctx, env)
		pushGoFlavour(ctx, env.Namespace, "damaged", sameGo, static.NewLayer([]byte("no tar"), types.DockerUncompressedLayer))
		Eventually(cluster.Current(ctx, env)).Should(And(kit.BeReady(),
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, v1alpha1.ImagePullFailedReason, "earlier pods")))
		Expect(flavourOf(ctx, mustBuild(ctx, flavoured(env, "meanwhile", "true")))).To(Equal("first"))
		Expect(cluster.Current(ctx, pkg)()).To(beUpToDate())

		moveTag(ctx, "mended")
		awaitFlavour(ctx, pkg, "mended")
		awaitGone(ctx, old)
	})

	It("that moves to a newer Go is reported and held, also for a new pod, until the Environment allows it", func(ctx context.Context) {
		pkg := mustBuild(ctx, flavoured(env, "plugin", ""))
		pushGoFlavour(ctx, env.Namespace, "newer", "1.26.2")
		Eventually(cluster.Current(ctx, env)).Should(And(kit.BeReady(),
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, v1alpha1.UpdateHeldReason, "Go 1.26.1", "Go 1.26.2")))
		Eventually(cluster.Current(ctx, pkg)).Should(beOutdated(v1alpha1.UpdateHeldReason))
		killPod(ctx, builderPod(ctx, env))
		Expect(flavourOf(ctx, mustBuild(ctx, flavoured(env, "meanwhile", "true")))).To(Equal("first"))
		Expect(cluster.Builds(ctx, pkg)).To(HaveExactElements(builtWith(first)))

		cluster.Annotate(ctx, env, v1alpha1.AutoUpdateAnnotation, "true")
		awaitFlavour(ctx, pkg, "newer")
	})

	It("that moves is followed, unless its registry cannot be reached", func(ctx context.Context) {
		pkg := mustBuild(ctx, flavoured(env, "followed", ""))
		second := moveTag(ctx, "second")
		awaitFlavour(ctx, pkg, "second")
		awaitTriggers(ctx, pkg, v1alpha1.TriggerCreated, v1alpha1.TriggerBuilder)
		pod := builderPod(ctx, env)

		Expect(failedImageChecks(ctx, env)).To(BeEmpty())

		By("restarting the manager behind a proxy that is down")
		proxy := &corev1.Service{ObjectMeta: objectIn(env.Namespace, "proxy")}
		proxy.Spec.Ports = []corev1.ServicePort{{Port: 3128}}
		apiServer := &corev1.Service{ObjectMeta: objectIn(metav1.NamespaceDefault, "kubernetes")}
		cluster.MustCreate(ctx, proxy)
		Expect(cluster.Refresh(ctx, apiServer)).To(Succeed())
		address := fmt.Sprintf("http://proxy.%s.svc:3128", env.Namespace)
		reachable := func(ctx context.Context) {
			setManagerEnv(ctx, "HTTP_PROXY-", "HTTPS_PROXY-", "NO_PROXY-")
			cluster.AwaitManager(ctx)
		}
		DeferCleanup(reachable)
		setManagerEnv(ctx, "HTTP_PROXY="+address, "HTTPS_PROXY="+address, "NO_PROXY=.svc,.local,"+apiServer.Spec.ClusterIP)
		cluster.AwaitManager(ctx)
		third := moveTag(ctx, "third")
		Eventually(failedImageChecks).WithArguments(ctx, env).ShouldNot(BeEmpty())
		Consistently(func(g Gomega) {
			g.Expect(cluster.Current(ctx, pkg)()).To(beUpToDate())
			g.Expect(cluster.Current(ctx, env)()).To(kit.BeReady())
			g.Expect(cluster.Pods(ctx, "", kit.BuilderLabels(env))).To(HaveExactElements(HaveField("UID", pod.UID)))
		}, severalChecks).Should(Succeed())

		reachable(ctx)
		awaitFlavour(ctx, pkg, "third")
		Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(HaveExactElements(builtWith(first), builtWith(second), builtWith(third)))
	})
})
