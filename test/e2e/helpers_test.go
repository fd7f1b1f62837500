//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

const podSecurityLabel = "pod-security.kubernetes.io/enforce"

func objectIn(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func runKubectl(ctx context.Context, args ...string) string {
	GinkgoHelper()
	return kit.Run(ctx, kit.Kubectl(), args...)
}

// shellIn runs a script in a pod's first container.
func shellIn(ctx context.Context, pod *corev1.Pod, script string) string {
	GinkgoHelper()
	output, err := cluster.Exec(ctx, pod, nil, "sh", "-c", script)
	Expect(err).NotTo(HaveOccurred())
	return output
}

// shellEnvironment creates an Environment in a namespace of its own.
func shellEnvironment(ctx context.Context) *fissionv1.Environment {
	GinkgoHelper()
	env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", busybox)
	cluster.MustCreate(ctx, env)
	return env
}

// scriptFiles is a source whose build runs the script, and then gives the source as its output.
func scriptFiles(script string) kit.Files {
	return kit.Files{"build.sh": "set -e\n" + script + "\n" + kit.CopyScript}
}

func scripted(env *fissionv1.Environment, name, script string) *fissionv1.Package {
	return kit.Package(env, name, scriptFiles(script))
}

// gated builds until openGate.
func gated(env *fissionv1.Environment, name, preamble string) *fissionv1.Package {
	return scripted(env, name, fmt.Sprintf("%s\necho %[2]s is at the gate\nuntil [ -e /tmp/%[2]s.open ]; do sleep 0.2; done", preamble, name))
}

var followHint = regexp.MustCompile(`kubectl logs -f -n (\S+) (\S+)`)

// awaitGate follows a gated build as its status says to, and returns its pod once the command is at the gate.
func awaitGate(ctx context.Context, pkg *fissionv1.Package) (pod *corev1.Pod) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		g.Expect(cluster.Current(ctx, pkg)()).To(kit.BeBuilding())
		hint := followHint.FindStringSubmatch(meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition).Message)
		g.Expect(hint).To(HaveLen(3))
		pod = &corev1.Pod{ObjectMeta: objectIn(hint[1], hint[2])}
		g.Expect(cluster.Refresh(ctx, pod)).To(Succeed())
		g.Expect(cluster.Logs(ctx, pod, workload.BuilderContainer)).To(ContainSubstring("[%[1]s] %[1]s is at the gate\n", pkg.Name))
	}).Should(Succeed())
	return pod
}

// timesPrinted counts how often a Package's builds have printed a line in the pod.
func timesPrinted(ctx context.Context, pod *corev1.Pod, pkg *fissionv1.Package, line string) int {
	GinkgoHelper()
	log, err := cluster.Logs(ctx, pod, workload.BuilderContainer)
	Expect(err).NotTo(HaveOccurred())
	return strings.Count(log, "["+pkg.Name+"] "+line+"\n")
}

// openGates lets every gated build of the Environment go on, again and again until done is true.
func openGates(ctx context.Context, env *fissionv1.Environment, files string, done func(Gomega)) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		for _, pod := range cluster.Pods(ctx, env.Namespace, kit.BuilderLabels(env)) {
			_, _ = cluster.Exec(ctx, &pod, nil, "sh", "-c", "cd /tmp; touch "+files) // it may be starting
		}
		done(g)
	}).Should(Succeed())
}

func openGate(ctx context.Context, pod *corev1.Pod, pkg *fissionv1.Package) {
	GinkgoHelper()
	shellIn(ctx, pod, "touch /tmp/"+pkg.Name+".open")
}

// awaitBuilt gives up as soon as a build of the current spec has failed.
func awaitBuilt(ctx context.Context, packages ...*fissionv1.Package) {
	GinkgoHelper()
	awaitBuiltWithin(ctx, 4*time.Minute, packages...)
}

func awaitBuiltWithin(ctx context.Context, patience time.Duration, packages ...*fissionv1.Package) {
	GinkgoHelper()
	for _, pkg := range packages {
		Eventually(cluster.Current(ctx, pkg), patience).Should(Or(kit.BeBuilt(), Satisfy(hasJustFailed)))
		Expect(pkg).To(kit.BeBuilt(), pkg.Status.BuildLog)
	}
}

func hasJustFailed(pkg *fissionv1.Package) bool {
	build := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition)
	return build != nil && build.ObservedGeneration == pkg.Generation && build.Status == metav1.ConditionFalse
}

func mustBuild(ctx context.Context, pkg *fissionv1.Package) *fissionv1.Package {
	GinkgoHelper()
	cluster.MustCreate(ctx, pkg)
	awaitBuilt(ctx, pkg)
	return pkg
}

// deployedFiles downloads the Package's archive, checks its checksum and unzips it.
func deployedFiles(ctx context.Context, pkg *fissionv1.Package) kit.Files {
	GinkgoHelper()
	return kit.Unzip(cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Deployed(ctx, pkg))
}

// awaitHistory waits until the Package's runs have exactly these reasons, oldest first.
func awaitHistory(ctx context.Context, pkg *fissionv1.Package, reasons ...string) (builds []v1alpha1.PackageBuild) {
	GinkgoHelper()
	Eventually(func() (seen []string) {
		builds = cluster.Builds(ctx, pkg)
		for _, build := range builds {
			seen = append(seen, build.Status.Reason)
		}
		return seen
	}).Should(Equal(reasons))
	return builds
}

// builderObjects lists all that serves an Environment as kind/namespace/name, with pods as "pod/namespace".
func builderObjects(ctx context.Context, env *fissionv1.Environment) func() []string {
	return func() (names []string) {
		GinkgoHelper()
		deployments, services, pods := &appsv1.DeploymentList{}, &corev1.ServiceList{}, &corev1.PodList{}
		for _, list := range []client.ObjectList{deployments, services, pods} {
			Expect(cluster.List(ctx, list, client.MatchingLabels(kit.BuilderLabels(env)))).To(Succeed())
		}
		for _, item := range deployments.Items {
			names = append(names, "deployment/"+item.Namespace+"/"+item.Name)
		}
		for _, item := range services.Items {
			names = append(names, "service/"+item.Namespace+"/"+item.Name)
		}
		for _, item := range pods.Items {
			names = append(names, "pod/"+item.Namespace)
		}
		return names
	}
}

// wholeBuilder is what builderObjects gives for one builder.
func wholeBuilder(namespace, name string) []string {
	return []string{"deployment/" + namespace + "/" + name, "service/" + namespace + "/" + name, "pod/" + namespace}
}

// versionedName is the builder's name if the Environment's last write, as it was answered, changed the builder.
func versionedName(env *fissionv1.Environment) string { return env.Name + "-" + env.ResourceVersion }

func builderPod(ctx context.Context, env *fissionv1.Environment) *corev1.Pod {
	GinkgoHelper()
	return cluster.ReadyPod(ctx, "", kit.BuilderLabels(env))
}

func awaitGone(ctx context.Context, object client.Object) {
	GinkgoHelper()
	Eventually(func() error { return cluster.Refresh(ctx, object) }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"), object.GetName())
}

// killPod deletes a pod with the least grace that still waits for its processes to end.
func killPod(ctx context.Context, pod *corev1.Pod) {
	GinkgoHelper()
	Expect(cluster.Delete(ctx, pod, client.GracePeriodSeconds(1))).To(Succeed())
	awaitGone(ctx, pod.DeepCopy())
}

// setManagerEnv takes NAME=VALUE and NAME-. Unlike Reconfigure it neither waits nor undoes.
func setManagerEnv(ctx context.Context, changes ...string) {
	GinkgoHelper()
	runKubectl(ctx, append([]string{"set", "env", "-n", kit.OperatorNamespace, "deployment/" + kit.ManagerDeployment().Name}, changes...)...)
}

// runBeside starts an ephemeral container that sees the pod's program as process 1, since the operator's image has no shell.
func runBeside(ctx context.Context, pod *corev1.Pod, name string, command ...string) {
	GinkgoHelper()
	const operatorUser = 65532
	security, before := workload.LockedDown(), pod.DeepCopy()
	security.RunAsUser = new(int64(operatorUser))
	pod.Spec.EphemeralContainers = append(pod.Spec.EphemeralContainers, corev1.EphemeralContainer{
		TargetContainerName:      pod.Spec.Containers[0].Name,
		EphemeralContainerCommon: corev1.EphemeralContainerCommon{Name: name, Image: busybox, Command: command, SecurityContext: security},
	})
	Expect(cluster.SubResource("ephemeralcontainers").Patch(ctx, pod, client.StrategicMergeFrom(before))).To(Succeed())
}
