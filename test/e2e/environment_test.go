//go:build e2e

package e2e_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("An Environment's builder", Label("environment"), Ordered, ContinueOnFailure, func() {
	var (
		env, merged, doomed *fissionv1.Environment
		oddlyNamed          []*fissionv1.Environment
		namespace, name     string
	)

	// A rebuild for a later builder would wait at a gate that nobody opens.
	onlyOnce := func(pkg *fissionv1.Package) *fissionv1.Package {
		return kit.Annotated(pkg, v1alpha1.AutoUpdateAnnotation, "false")
	}

	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		namespace, name = env.Namespace, versionedName(env)
		merged, doomed = customized(ctx, namespace), kit.Environment(namespace, "doomed", busybox)
		cluster.MustCreate(ctx, merged, doomed)
		for _, odd := range []string{"3-python", strings.Repeat("long-", 12) + "one"} {
			oddlyNamed = append(oddlyNamed, kit.Environment(namespace, odd, busybox))
			cluster.MustCreate(ctx, oddlyNamed[len(oddlyNamed)-1])
		}
	})

	It("is a Service and a Deployment named <environment>-<resourceVersion>, and needs no finalizer", func(ctx context.Context) {
		Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
		Expect(builderObjects(ctx, env)()).To(Equal(wholeBuilder(namespace, name)))
		Expect(env.Finalizers).To(BeEmpty())
		pod := builderPod(ctx, env)
		Eventually(func() (string, error) {
			return cluster.Exec(ctx, pod, nil, "timeout", "5", "wget", "-qO-", "http://"+name+":8000/healthz")
		}).Should(Equal("ok\n"), "through the Service")
	})

	It("stays, and its build goes on, when the Environment gets a label", func(ctx context.Context) {
		pkg := onlyOnce(gated(env, "labelled", ""))
		cluster.MustCreate(ctx, pkg)
		pod := awaitGate(ctx, pkg)
		cluster.Edit(ctx, env, func() { env.Labels = map[string]string{"team": "blue"} })
		Consistently(builderObjects(ctx, env)).Should(Equal(wholeBuilder(namespace, name)))
		openGate(ctx, pod, pkg)
		awaitBuilt(ctx, pkg)
		mustBuild(ctx, scripted(env, "after-label", ""))
		Expect(builderPod(ctx, env).UID).To(Equal(pod.UID))
	})

	It("is made again when it is deleted", func(ctx context.Context) {
		for _, object := range []client.Object{
			&appsv1.Deployment{ObjectMeta: objectIn(namespace, name)}, &corev1.Service{ObjectMeta: objectIn(namespace, name)},
		} {
			Expect(cluster.Refresh(ctx, object)).To(Succeed())
			old := object.GetUID()
			Expect(cluster.Delete(ctx, object)).To(Succeed())
			Eventually(cluster.Current(ctx, object)).Should(HaveField("ObjectMeta.UID", Not(Equal(old))))
		}
		mustBuild(ctx, scripted(env, "after-deletion", ""))
	})

	It("is put right when it is edited", func(ctx context.Context) {
		deployment, service := &appsv1.Deployment{ObjectMeta: objectIn(namespace, name)}, &corev1.Service{ObjectMeta: objectIn(namespace, name)}
		cluster.Edit(ctx, deployment, func() {
			deployment.Spec.Replicas, deployment.Spec.Template.Spec.Containers[0].Image = new(int32(0)), absentImage()
		})
		cluster.Edit(ctx, service, func() { service.Spec.Selector = map[string]string{"app": "other"} })
		Eventually(cluster.Current(ctx, deployment)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))))
		Expect(deployment.Spec.Template.Spec.Containers[0].Image).To(Equal(busybox))
		Eventually(cluster.Current(ctx, service)).Should(HaveField("Spec.Selector", deployment.Spec.Selector.MatchLabels))
		mustBuild(ctx, scripted(env, "after-edit", ""))
	})

	It("gets a new name when the spec changes, and the old one finishes its build before it goes", func(ctx context.Context) {
		const script = `echo "flavour=${FLAVOUR:-plain}"`
		pkg := onlyOnce(gated(env, "straddling", script))
		cluster.MustCreate(ctx, pkg)
		oldPod, oldName := awaitGate(ctx, pkg), name
		cluster.Edit(ctx, env, func() {
			env.Spec.Builder.Container = kit.Raw(corev1.Container{Env: []corev1.EnvVar{{Name: "FLAVOUR", Value: "mint"}}})
			kit.Annotated(env, v1alpha1.MaxBuildersAnnotation, "1") // or the pool would grow for the rebuilds
		})
		name = versionedName(env)
		Expect(mustBuild(ctx, scripted(env, "after-change", script)).Status.BuildLog).To(ContainSubstring("flavour=mint"))
		Expect(builderObjects(ctx, env)()).To(ConsistOf(append(wholeBuilder(namespace, oldName), wholeBuilder(namespace, name)...)))

		openGate(ctx, oldPod, pkg)
		awaitBuilt(ctx, pkg)
		Expect(pkg.Status.BuildLog).To(ContainSubstring("flavour=plain"))
		Expect(pkg).To(kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, v1alpha1.OutdatedOnPurposeReason))
		awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)
		Eventually(builderObjects(ctx, env)).Should(Equal(wholeBuilder(namespace, name)))
	})

	It("goes when it is removed from the Environment", func(ctx context.Context) {
		cluster.Edit(ctx, env, func() { env.Spec.Builder = fissionv1.Builder{} })
		Eventually(builderObjects(ctx, env)).Should(BeEmpty())
		Eventually(cluster.Current(ctx, env)).Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, v1alpha1.NoBuilderReason))
	})

	It("goes with its Environment", func(ctx context.Context) {
		builderPod(ctx, doomed)
		Expect(cluster.Delete(ctx, doomed)).To(Succeed())
		Eventually(builderObjects(ctx, doomed)).Should(BeEmpty())
	})

	DescribeTable("does not exist", func(ctx context.Context, name string, change func(*fissionv1.EnvironmentSpec), why string) {
		env := kit.Environment(namespace, name, busybox)
		change(&env.Spec)
		pkg := scripted(env, name, "")
		cluster.MustCreate(ctx, env, pkg)
		Eventually(cluster.Current(ctx, env)).
			Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, v1alpha1.NoBuilderReason, why))
		Eventually(cluster.Current(ctx, pkg)).Should(kit.WaitFor(v1alpha1.NoBuilderReason, why))
		Expect(builderObjects(ctx, env)()).To(BeEmpty())
	},
		Entry("for version 1", "first", func(spec *fissionv1.EnvironmentSpec) { spec.Version = 1 }, "version 1"),
		Entry("without an image", "bare", func(spec *fissionv1.EnvironmentSpec) { spec.Builder.Image = "" }, "spec.builder.image"),
	)

	It("works for names that a Service cannot have", func(ctx context.Context) {
		for _, env := range oddlyNamed {
			awaitHistory(ctx, mustBuild(ctx, scripted(env, env.Name, "")), fissionv1.BuildSucceededReason)
			Eventually(cluster.Current(ctx, env)).Should(kit.BeReady())
			Expect(builderObjects(ctx, env)()).To(HaveExactElements(HavePrefix("deployment/"), HavePrefix("service/"), HavePrefix("pod/")))
		}
	})

	It("merges builder.container, builder.podspec and imagepullsecret", func(ctx context.Context) {
		pkg := mustBuild(ctx, scripted(merged, "merged", `echo "$FROM_CONTAINER $FROM_PODSPEC $(cat /settings/colour) $(cat /shared/note)"`))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("one two green prepared\n"))
		pod := builderPod(ctx, merged)
		Expect(pod.Spec.ImagePullSecrets).To(ContainElement(HaveField("Name", "registry-login")))
		Expect(pod.Spec.Containers[0].Resources.Limits.Memory().String()).To(Equal("200Mi"))
		Expect(pod.Spec.Containers[0].ImagePullPolicy).To(Equal(corev1.PullIfNotPresent))
		Expect(pod.Annotations).NotTo(HaveKey(istioAnnotation))
	})
})

// absentImage is one that the suite's own registry does not have.
func absentImage() string { return kit.Registry() + "/busybox:absent" }

func limitedTo(name corev1.ResourceName, quantity string) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Limits: corev1.ResourceList{name: resource.MustParse(quantity)}}
}

func configMapVolume(name string) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
		ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}},
	}}
}

// customized uses every way that an Environment has to shape its pod.
func customized(ctx context.Context, namespace string) *fissionv1.Environment {
	GinkgoHelper()
	cluster.MustCreate(ctx,
		&corev1.ConfigMap{ObjectMeta: objectIn(namespace, "settings"), Data: map[string]string{"colour": "green"}},
		&corev1.Secret{
			ObjectMeta: objectIn(namespace, "registry-login"), Type: corev1.SecretTypeDockerConfigJson,
			StringData: map[string]string{corev1.DockerConfigJsonKey: `{"auths": {}}`},
		})
	shared := corev1.VolumeMount{Name: "shared", MountPath: "/shared"}
	env := kit.Environment(namespace, "merged", busybox)
	env.Spec.ImagePullSecret, env.Spec.AllowAccessToExternalNetwork = "registry-login", true
	env.Spec.Builder.Container = kit.Raw(corev1.Container{
		Env: []corev1.EnvVar{{Name: "FROM_CONTAINER", Value: "one"}}, Resources: limitedTo(corev1.ResourceMemory, "200Mi"),
	})
	env.Spec.Builder.PodSpec = kit.Raw(corev1.PodSpec{
		Volumes: []corev1.Volume{configMapVolume("settings"), {Name: shared.Name}},
		InitContainers: []corev1.Container{{
			Name: "prepare", Image: busybox, Command: []string{"sh", "-c", "echo prepared > /shared/note"},
			VolumeMounts: []corev1.VolumeMount{shared},
		}},
		Containers: []corev1.Container{{
			Name: workload.BuilderContainer, Env: []corev1.EnvVar{{Name: "FROM_PODSPEC", Value: "two"}},
			VolumeMounts: []corev1.VolumeMount{{Name: "settings", MountPath: "/settings"}, shared},
		}},
	})
	return env
}

const istioAnnotation = "sidecar.istio.io/inject"
