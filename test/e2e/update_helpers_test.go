//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// flavoured runs the script, and puts the builder's $FLAVOUR into its archive.
func flavoured(env *fissionv1.Environment, name, script string) *fissionv1.Package {
	return scripted(env, name, script+"\n"+`printf %s "$FLAVOUR" > flavour`)
}

func flavourOf(ctx context.Context, pkg *fissionv1.Package) string {
	GinkgoHelper()
	files := deployedFiles(ctx, pkg)
	Expect(files).To(HaveKey("flavour"))
	return files["flavour"]
}

func awaitFlavour(ctx context.Context, pkg *fissionv1.Package, flavour string) {
	GinkgoHelper()
	stored := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
	Eventually(func(g Gomega) {
		g.Expect(cluster.Current(ctx, pkg)()).To(beUpToDate())
		g.Expect(kit.Unzip(stored.Deployed(ctx, pkg))).To(HaveKeyWithValue("flavour", flavour))
	}).Should(Succeed())
}

func setFlavour(ctx context.Context, env *fissionv1.Environment, flavour string) {
	GinkgoHelper()
	cluster.Edit(ctx, env, func() {
		env.Spec.Builder.Container = kit.Raw(corev1.Container{Env: []corev1.EnvVar{{Name: "FLAVOUR", Value: flavour}}})
	})
}

// pushFlavour points the repository's only tag at busybox with that $FLAVOUR, always for the same Go.
// It returns the name by which both the node and the manager reach it.
func pushFlavour(ctx context.Context, repository, flavour string) (image, digest string) {
	GinkgoHelper()
	return pushGoFlavour(ctx, repository, flavour, sameGo)
}

const sameGo = "1.26.1"

func pushGoFlavour(ctx context.Context, repository, flavour, goVersion string, layers ...v1.Layer) (image, digest string) {
	GinkgoHelper()
	base, err := mutate.AppendLayers(suiteImage(ctx, busybox), layers...)
	Expect(err).NotTo(HaveOccurred())
	file, err := base.ConfigFile()
	Expect(err).NotTo(HaveOccurred())
	file.Config.Env = append(file.Config.Env, "FLAVOUR="+flavour, "GOLANG_VERSION="+goVersion)
	changed, err := mutate.Config(base, file.Config)
	Expect(err).NotTo(HaveOccurred())
	image = strings.TrimRight(kit.Registry(), "/") + "/" + repository + ":stable"
	tag, err := ociimage.ParseTag(image, false)
	Expect(err).NotTo(HaveOccurred())
	pinned, err := ociimage.Push(ctx, tag, changed, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	Expect(err).NotTo(HaveOccurred())
	return seenFromPods(image), pinned.DigestStr()
}

// seenFromPods is the name by which the manager reaches an image of the suite's registry.
func seenFromPods(image string) string {
	GinkgoHelper()
	return kit.GetInClusterName(image)
}

// failedImageChecks gives the messages of the Environment's Events about its tag.
func failedImageChecks(ctx context.Context, env *fissionv1.Environment) (messages []string, err error) {
	events := &corev1.EventList{}
	err = cluster.List(ctx, events, client.InNamespace(env.Namespace),
		client.MatchingFields{"involvedObject.uid": string(env.UID), "reason": v1alpha1.ImageCheckFailedReason})
	for _, event := range events.Items {
		messages = append(messages, event.Message)
	}
	return messages, err
}

func beUpToDate() OmegaMatcher {
	return And(kit.BeBuilt(), kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionTrue, v1alpha1.CurrentReason))
}

func beOutdated(reason string) OmegaMatcher {
	return And(kit.BeBuilt(), kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, reason))
}

// awaitTriggers waits until the Package has had good builds for exactly these reasons.
func awaitTriggers(ctx context.Context, pkg *fissionv1.Package, triggers ...v1alpha1.Trigger) {
	GinkgoHelper()
	Eventually(func(g Gomega) (seen []v1alpha1.Trigger) {
		for _, build := range cluster.Builds(ctx, pkg) {
			g.Expect(build.Status.Result).To(Equal(v1alpha1.ResultSucceeded))
			seen = append(seen, build.Spec.Trigger)
		}
		return seen
	}).Should(Equal(triggers))
	Eventually(cluster.Current(ctx, pkg)).Should(beUpToDate())
}

// manyLabel sets the Packages of buildMany apart from others in their namespace.
var manyLabel = client.MatchingLabels{"test": "many"}

func buildMany(ctx context.Context, env *fissionv1.Environment, count int, script string) (packages []*fissionv1.Package) {
	GinkgoHelper()
	for i := range count {
		pkg := flavoured(env, fmt.Sprint("many-", i), fmt.Sprintf("%s\necho %d", script, i)) // so that none takes another's result
		pkg.Labels = map[string]string{"test": "many"}
		cluster.MustCreate(ctx, pkg)
		packages = append(packages, pkg)
	}
	awaitBuilt(ctx, packages...)
	return packages
}

// upToDateReasons counts the Packages of buildMany by the reason of their UpToDate condition.
func upToDateReasons(ctx context.Context, env *fissionv1.Environment) func() (map[string]int, error) {
	return func() (map[string]int, error) {
		packages, counts := &fissionv1.PackageList{}, map[string]int{}
		err := cluster.List(ctx, packages, client.InNamespace(env.Namespace), manyLabel)
		for _, pkg := range packages.Items {
			if condition := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.UpToDateCondition); condition != nil {
				counts[condition.Reason]++
			}
		}
		return counts, err
	}
}

func deploymentsOf(ctx context.Context, packages []*fissionv1.Package) (deployments []fissionv1.Archive) {
	GinkgoHelper()
	for _, pkg := range packages {
		Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
		deployments = append(deployments, pkg.Spec.Deployment)
	}
	return deployments
}
