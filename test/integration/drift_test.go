package integration_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

// builderOf waits until the Environment has one Deployment, in any namespace, and its Service.
func builderOf(ctx context.Context, env *fissionv1.Environment) (*appsv1.Deployment, *corev1.Service) {
	GinkgoHelper()
	deployments := &appsv1.DeploymentList{}
	Eventually(func() ([]appsv1.Deployment, error) {
		err := cluster.List(ctx, deployments, client.MatchingLabels(kit.BuilderLabels(env)))
		return deployments.Items, err
	}).Should(HaveLen(1))
	deployment := &deployments.Items[0]
	service := &corev1.Service{ObjectMeta: named(deployment.Namespace, deployment.Name)}
	Eventually(cluster.Refresh).WithArguments(ctx, service).Should(Succeed())
	return deployment, service
}

func awaitGone(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Eventually(cluster.Refresh).WithArguments(ctx, object).Should(Satisfy(apierrors.IsNotFound), "%T %s", object, object.GetName())
	}
}

var _ = Describe("A Package that comes before its builder", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) {
		useDefaultManager(ctx)
		t = newTenant(ctx)
	})

	It("waits for its Environment, says so, and builds", func(ctx context.Context) {
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.WaitFor(v1alpha1.EnvironmentNotFoundReason, t.env.Name))
		cluster.MustCreate(ctx, t.env)
		awaitVersion(ctx, pkg, "v1")
	})

	DescribeTable("names the cause, and builds once that is mended", func(ctx context.Context, image, reason, text string) {
		t.env.Spec.Builder.Image = image
		cluster.MustCreate(ctx, t.env)
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, kit.WaitFor(reason, text))
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image = builderImage })
		awaitVersion(ctx, pkg, "v1")
	},
		Entry("no image", "", v1alpha1.NoBuilderReason, "spec.builder.image"),
		Entry("an image that cannot be pulled", embedded.MissingRegistry+"typo", v1alpha1.ImagePullFailedReason, "typo"),
	)
})

var _ = Describe("Drift", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("a label on the Environment keeps its builder, and builds go on", func(ctx context.Context) {
		before, _ := builderOf(ctx, t.env)
		cluster.Edit(ctx, t.env, func() { t.env.Labels = map[string]string{"team": "a"} })
		t.built(ctx, "v1")
		after, _ := builderOf(ctx, t.env)
		Expect(after).To(And(HaveField("UID", before.UID), HaveField("Generation", before.Generation)))
	})

	It("a deleted or edited builder is put right", func(ctx context.Context) {
		deployment, service := builderOf(ctx, t.env)
		selector := service.Spec.Selector
		cluster.Edit(ctx, deployment, func() { deployment.Spec.Template.Spec.Containers[0].Image = "example.com/other" })
		await(ctx, deployment, HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", builderImage))))
		cluster.Edit(ctx, service, func() { service.Spec.Selector = map[string]string{"app": "other"} })
		await(ctx, service, HaveField("Spec.Selector", selector))
		for _, object := range []client.Object{deployment, service} {
			uid := object.GetUID()
			Expect(cluster.Delete(ctx, object)).To(Succeed())
			await(ctx, object, HaveField("UID", Not(Equal(uid))))
		}
		t.built(ctx, "v1")
	})

	It("a builder that is removed from the Environment is torn down", func(ctx context.Context) {
		deployment, service := builderOf(ctx, t.env)
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder = fissionv1.Builder{} })
		awaitGone(ctx, deployment, service)
	})

	It("a changed Environment lets the old builder finish", func(ctx context.Context) {
		old, _ := builderOf(ctx, t.env)
		pkg := t.building(ctx, "v1")
		cluster.Edit(ctx, t.env, func() {
			t.env.Spec.Builder.Container = kit.Raw(corev1.Container{Ports: []corev1.ContainerPort{{ContainerPort: 9000}}})
		})
		next := &appsv1.Deployment{ObjectMeta: named(t.namespace, t.env.Name+"-"+t.env.ResourceVersion)}
		await(ctx, next, HaveField("Status.ReadyReplicas", int32(1)))
		stays(ctx, old, HaveField("Status.ReadyReplicas", int32(1)))
		t.open()
		awaitVersion(ctx, pkg, "v1")
		awaitGone(ctx, old)
		Expect(t.runs()).To(HaveLen(1))
	})

	It("a changed source, applied ten times with no status write, is built once", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		for range 10 {
			// As a manifest has it: with no deployment.
			cluster.Edit(ctx, pkg, func() { pkg.Spec.Source, pkg.Spec.Deployment = kit.Literal(t.source("v2")), fissionv1.Archive{} })
		}
		awaitVersion(ctx, pkg, "v2")
		Consistently(t.runs).Should(HaveExactElements("v1", "v2"))
	})

	It("a source that changes during a build stops that build", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		setSource(ctx, pkg, t.source("v2"))
		awaitVersion(ctx, pkg, "v2")
		t.awaitStopped("v1")
		Expect(history(ctx, pkg, cancelled, succeeded)[0].Status.Reason).To(Equal(v1alpha1.SupersededReason))
	})

	It("a Package that is made again under its name during a build gets its own archive", func(ctx context.Context) {
		old := t.building(ctx, "v1")
		Expect(cluster.Delete(ctx, old)).To(Succeed())
		pkg := kit.Package(t.env, old.Name, t.source("v2"))
		cluster.MustCreate(ctx, pkg)
		awaitVersion(ctx, pkg, "v2")
		t.awaitStopped("v1")
		history(ctx, pkg, succeeded)
	})

	It("a Package whose Environment is deleted during a build waits for the next one", func(ctx context.Context) {
		pkg := t.building(ctx, "v1")
		Expect(cluster.Delete(ctx, t.env)).To(Succeed())
		await(ctx, pkg, kit.WaitFor(v1alpha1.EnvironmentNotFoundReason))
		t.open()
		cluster.MustCreate(ctx, kit.Environment(t.namespace, t.env.Name, builderImage))
		awaitVersion(ctx, pkg, "v1")
	})

	It("a failed Package that is pointed at another Environment builds", func(ctx context.Context) {
		pkg := t.create(ctx, t.source("v1", `[ "$FLAVOUR" = other ] || exit 1`))
		await(ctx, pkg, kit.HaveFailed(protocol.CommandFailed))
		other := kit.Environment(t.namespace, "other", builderImage)
		other.Spec.Builder.Container = kit.Raw(corev1.Container{Env: []corev1.EnvVar{{Name: "FLAVOUR", Value: "other"}}})
		cluster.MustCreate(ctx, other)
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Environment.Name = other.Name })
		awaitVersion(ctx, pkg, "v1")
	})

	Describe("of spec.deployment", func() {
		It("emptied, it is restored without a build", func(ctx context.Context) {
			pkg := t.built(ctx, "v1")
			archive := pkg.Spec.Deployment
			setDeployment(ctx, pkg, fissionv1.Archive{})
			await(ctx, pkg, kit.BeBuilt(), HaveField("Spec.Deployment", archive))
			stays(ctx, pkg, HaveField("ResourceVersion", pkg.ResourceVersion))
			Expect(t.runs()).To(HaveLen(1))
		})

		It("set back to an older archive of ours, it is restored, and the status points to rollback", func(ctx context.Context) {
			pkg := t.built(ctx, "v1")
			older := pkg.Spec.Deployment
			setSource(ctx, pkg, t.source("v2"))
			awaitVersion(ctx, pkg, "v2")
			setDeployment(ctx, pkg, older)
			awaitVersion(ctx, pkg, "v2")
			Expect(pkg).To(kit.HaveCondition(v1alpha1.RolledBackCondition, "False", v1alpha1.DeploymentRevertedReason, "rollback "+pkg.Name))
			Expect(t.runs()).To(HaveLen(2))
		})

		It("emptied after storage lost the archive, it is rebuilt", func(ctx context.Context) {
			pkg := t.built(ctx, "v1")
			id, _ := storage.ReferencedID(pkg.Spec.Deployment.URL)
			Expect(store.Delete(ctx, id)).To(Succeed())
			setDeployment(ctx, pkg, fissionv1.Archive{})
			awaitVersion(ctx, pkg, "v1")
			Expect(history(ctx, pkg, succeeded, succeeded)[1].Spec.Trigger).To(Equal(v1alpha1.TriggerArchiveLost))
		})

		It("supplied by the user during a build, it stands and stops the build", func(ctx context.Context) {
			pkg, own := t.building(ctx, "v1"), store.Put(ctx, t.namespace, kit.Zip(kit.Files{"version": "own"}))
			setDeployment(ctx, pkg, own)
			await(ctx, pkg, beSupplied())
			t.awaitStopped("v1")
			history(ctx, pkg, cancelled)
			stays(ctx, pkg, beSupplied(), HaveField("Spec.Deployment", own))
		})
	})
})
