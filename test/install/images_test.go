//go:build e2e

package install

import (
	"context"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

// deployedApplication holds the objects of a running application, as they were before the upgrade.
type deployedApplication struct {
	baseTag string
	pkg     *fissionv1.Package
	// images has the Deployment's PackageImage, and then one with spec.entrypoint. The latter contains the operator's agent, so
	// another release cannot push it with the same digest.
	images     []*v1alpha1.PackageImage
	referrers  map[string][]v1.Descriptor
	deployment *appsv1.Deployment
	pod        *corev1.Pod
}

// allowPlainHTTPRegistry lets the manager push to kit.Registry if that has no TLS.
func allowPlainHTTPRegistry(ctx context.Context) {
	GinkgoHelper()
	host, _, _ := strings.Cut(kit.GetInClusterName(kit.Registry()), "/")
	applySettings(ctx, func(spec *v1alpha1.BuilderManagerSpec) { spec.Settings.RegistryInsecureHosts = []string{host} })
}

// deployApplication builds an application in a new namespace, and waits until a Deployment runs its PackageImage.
func deployApplication(ctx context.Context) *deployedApplication {
	GinkgoHelper()
	namespace := cluster.NewNamespace(ctx, nil)
	app := &deployedApplication{baseTag: path.Join(kit.Registry(), namespace, "base:latest"), referrers: map[string][]v1.Descriptor{}}
	env := kit.Environment(namespace, "shell", busybox)
	env.Spec.Runtime.Image = releasetest.PushBase(ctx, app.baseTag, releasetest.Base{Name: "original"})
	app.pkg = kit.Package(env, "web", releasetest.NewSource("v1", releasetest.Healthy))
	image := releasetest.NewPackageImage(namespace, "web", app.pkg.Name)
	launched := releasetest.NewPackageImage(namespace, "launched", app.pkg.Name)
	launched.Spec.Entrypoint = "main"
	launched.Spec.Command = []string{"runtime"}
	app.images = []*v1alpha1.PackageImage{image, launched}
	cluster.MustCreate(ctx, env, app.pkg, image, launched)
	for _, pushed := range app.images {
		Eventually(cluster.Current(ctx, pushed)).Should(kit.HaveReadyImage())
		app.referrers[pushed.Name] = listReferrers(ctx, pushed.Status.Image)
		Expect(app.referrers[pushed.Name]).To(HaveLen(1))
	}

	app.deployment = releasetest.NewDeployment(image, "web")
	cluster.MustCreate(ctx, app.deployment)
	cluster.AwaitRollout(ctx, app.deployment)
	Eventually(cluster.Current(ctx, image)).Should(And(kit.HaveReadyImage(), HaveField("Status.Workloads", HaveLen(1))))
	app.pod = app.getReadyPod(ctx)
	return app
}

// listReferrers lists the provenance of image. Each push attaches a statement that names the operator's version.
func listReferrers(ctx context.Context, image string) []v1.Descriptor {
	GinkgoHelper()
	reference := releasetest.ParseImage(image)
	index := gittest.Must(remote.Referrers(reference.Context().Digest(reference.Identifier()), releasetest.RegistryOptions(ctx)...))
	return gittest.Must(index.IndexManifest()).Manifests
}

func (app *deployedApplication) getReadyPod(ctx context.Context) *corev1.Pod {
	GinkgoHelper()
	return cluster.ReadyPod(ctx, app.deployment.Namespace, app.deployment.Spec.Selector.MatchLabels)
}

// checkBase requests a check of image's base, and waits until the running manager has handled it. It returns the updated object.
func checkBase(ctx context.Context, image *v1alpha1.PackageImage, token string) *v1alpha1.PackageImage {
	GinkgoHelper()
	updated := image.DeepCopy()
	cluster.Annotate(ctx, updated, v1alpha1.CheckNowAnnotation, token)
	Eventually(cluster.Current(ctx, updated)).Should(And(HaveField("Status.LastHandledCheckNow", token), kit.HaveReadyImage()))
	return updated
}

// expectUnchanged asserts that the current release has reconciled the application with no build, push or restart.
func (app *deployedApplication) expectUnchanged(ctx context.Context) {
	GinkgoHelper()
	for _, before := range app.images {
		Consistently(cluster.Current(ctx, checkBase(ctx, before, "upgraded"))).Should(And(
			HaveField("Status.Image", before.Status.Image), HaveField("Status.History", BeComparableTo(before.Status.History))))
		Expect(listReferrers(ctx, before.Status.Image)).To(Equal(app.referrers[before.Name]))
	}
	Expect(cluster.Builds(ctx, app.pkg)).To(HaveLen(1))
	Expect(cluster.Current(ctx, app.deployment.DeepCopy())()).To(HaveField("Spec", BeComparableTo(app.deployment.Spec)))
	Expect(app.getReadyPod(ctx)).To(And(
		HaveField("UID", app.pod.UID), HaveField("Status.ContainerStatuses", ConsistOf(HaveField("RestartCount", BeZero())))))
}

// expectBasePatchReleased asserts that the layers which the previous release pushed are rolled out on a patched base, with no build.
func (app *deployedApplication) expectBasePatchReleased(ctx context.Context) {
	GinkgoHelper()
	releasetest.PushBase(ctx, app.baseTag, releasetest.Base{Name: "patched"})
	checkBase(ctx, app.images[0], "patched")
	Eventually(func() (string, error) { return releasetest.GetResponse(ctx, cluster, app.getReadyPod(ctx)) }).Should(Equal("v1 on patched"))
	Expect(cluster.Builds(ctx, app.pkg)).To(HaveLen(1))
}
