//go:build e2e

package install

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

// gatedScript counts its runs in the pod, and waits there for a file. A run in any other pod would never end.
const gatedScript = `echo run >> /tmp/runs-%[1]s
until [ -e /tmp/gate-%[1]s ]; do sleep 1; done
mkdir -p "$DEPLOY_PKG" && cp /tmp/runs-%[1]s "$DEPLOY_PKG/runs"
`

// tenant is a namespace in use, as an upgrade finds it.
type tenant struct {
	namespace  string
	idle, busy *fissionv1.Environment
	// resting are the Packages that are done, as they were before the upgrade, and archives what they served then.
	resting  []*fissionv1.Package
	archives map[string]kit.Files
	// running are being built: one for the first time, and one for the second.
	running []*fissionv1.Package
	source  *v1alpha1.GitSource
	git     gitServer
}

func copied(text string) kit.Files { return kit.Files{"build.sh": kit.CopyScript, "hello.txt": text} }

func output(ctx context.Context, pkg *fissionv1.Package) kit.Files {
	GinkgoHelper()
	Eventually(cluster.Current(ctx, pkg)).Should(kit.BeBuilt())
	return kit.Unzip(cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Deployed(ctx, pkg))
}

// agentImages gives the image from which each of an Environment's builder pods took its agent.
func agentImages(ctx context.Context, env *fissionv1.Environment) func() []string {
	return func() (images []string) {
		for _, pod := range cluster.Pods(ctx, env.Namespace, kit.BuilderLabels(env)) {
			images = append(images, pod.Spec.InitContainers[0].Image)
		}
		return images
	}
}

// fillTenant leaves a Package of each kind of source, a failed one, and two builds that wait at their gates.
func fillTenant(ctx context.Context) *tenant {
	GinkgoHelper()
	t := &tenant{namespace: cluster.NewNamespace(ctx, nil), archives: map[string]kit.Files{}}
	t.idle, t.busy = kit.Environment(t.namespace, "idle", busybox), kit.Environment(t.namespace, "busy", busybox)
	literal, stored := kit.Package(t.idle, "literal", copied("literal")), kit.Package(t.idle, "stored", nil)
	stored.Spec.Source = cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Put(ctx, t.namespace, kit.Zip(copied("stored")))
	failed := kit.Package(t.idle, "failed", kit.Files{"build.sh": "exit 3"})
	t.git = serveGit(ctx, t.namespace)
	t.git.commit(ctx, copied("first commit"))
	t.source = &v1alpha1.GitSource{ObjectMeta: metav1.ObjectMeta{Namespace: t.namespace, Name: "followed"}, Spec: v1alpha1.GitSourceSpec{
		Environment: t.idle.Name, Interval: "5s", Repository: v1alpha1.GitRepository{URL: t.git.url},
	}}
	followed := &fissionv1.Package{ObjectMeta: t.source.ObjectMeta}
	first, second := kit.Package(t.busy, "first", gated("first")), kit.Package(t.busy, "second", copied("second"))
	cluster.MustCreate(ctx, t.idle, t.busy, literal, stored, failed, t.source, second)

	t.resting = []*fissionv1.Package{literal, stored, followed, failed}
	for _, pkg := range t.resting[:3] {
		t.archives[pkg.Name] = output(ctx, pkg)
	}
	Eventually(cluster.Current(ctx, failed)).Should(HaveField("Status.BuildStatus", fissionv1.BuildStatusFailed))
	for _, pkg := range append(t.resting, second) {
		Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(ConsistOf(HaveField("Status.Result", Not(BeEmpty()))))
	}

	cluster.MustCreate(ctx, first)
	cluster.Edit(ctx, second, func() { second.Spec.Source = kit.Literal(gated("second")) })
	t.running = []*fissionv1.Package{first, second}
	for _, pkg := range t.running {
		Eventually(cluster.Current(ctx, pkg)).Should(kit.BeBuilding())
		pod := podOf(ctx, pkg)
		Eventually(func() (string, error) { return cluster.Exec(ctx, pod, nil, "cat", "/tmp/runs-"+pkg.Name) }).Should(Equal("run\n"))
	}
	return t
}

func gated(name string) kit.Files { return kit.Files{"build.sh": fmt.Sprintf(gatedScript, name)} }

// podOf gives the pod in which a Package is being built.
func podOf(ctx context.Context, pkg *fissionv1.Package) *corev1.Pod {
	GinkgoHelper()
	record, _ := plan.RecordOf(pkg)
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: record.Pod.Namespace, Name: record.Pod.Name}}
	Expect(cluster.Refresh(ctx, pod)).To(Succeed())
	return pod
}

// expectUpgraded waits for the current release to lead, and shows that the tenant has lost nothing by it.
func (t *tenant) expectUpgraded(ctx context.Context) {
	GinkgoHelper()
	meanwhile := kit.Package(t.idle, "meanwhile", copied("meanwhile"))
	cluster.MustCreate(ctx, meanwhile)
	Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(And(HaveField("Status.Version", current.version), beActive()))

	By("replacing the idle builder and the storage pod")
	Eventually(agentImages(ctx, t.idle)).Should(And(Not(BeEmpty()), HaveEach(current.image)))
	cluster.AwaitRollout(ctx, &appsv1.Deployment{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)})
	Expect(cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector()).Spec.Containers[0].Image).To(Equal(current.image))
	Expect(output(ctx, meanwhile)).To(HaveKeyWithValue("hello.txt", "meanwhile"))

	By("collecting each running build from its old agent")
	for i, pkg := range t.running {
		pod := podOf(ctx, pkg)
		Expect(pod.Spec.InitContainers[0].Image).To(Equal(previous.image))
		Consistently(cluster.Current(ctx, pkg.DeepCopy())).Should(kit.BeBuilding())
		Expect(cluster.Exec(ctx, pod, nil, "touch", "/tmp/gate-"+pkg.Name)).To(BeEmpty())
		Expect(output(ctx, pkg)).To(Equal(kit.Files{"runs": "run\n"}))
		Eventually(cluster.Builds).WithArguments(ctx, pkg).
			Should(And(HaveLen(i+1), HaveEach(HaveField("Status.Result", v1alpha1.ResultSucceeded))))
	}
	Eventually(agentImages(ctx, t.busy)).Should(And(Not(BeEmpty()), HaveEach(current.image)))

	By("rebuilding nothing")
	t.expectKept(ctx)

	By("following Git as before")
	t.git.commit(ctx, copied("second commit"))
	followed := t.resting[2]
	Eventually(cluster.Current(ctx, followed)).Should(And(kit.BeBuilt(), Not(HaveField("Spec.Deployment", followed.Spec.Deployment))))
	t.archives[followed.Name] = output(ctx, followed)
	Expect(t.archives[followed.Name]).To(HaveKeyWithValue("hello.txt", "second commit"))

	By("letting no longer everyone reach the transfer Service")
	bindings := &rbacv1.RoleBindingList{}
	Expect(cluster.List(ctx, bindings, client.InNamespace(kit.OperatorNamespace))).To(Succeed())
	Expect(bindings.Items).To(HaveEach(HaveField("Subjects", Not(ContainElement(HaveField("Name", "system:authenticated"))))))
}

// expectKept shows that the Packages which were done are as they were, with their archives, their history and their GitSource.
func (t *tenant) expectKept(ctx context.Context) {
	GinkgoHelper()
	Expect(cluster.Refresh(ctx, t.source)).To(Succeed())
	for _, before := range t.resting {
		was, _ := plan.RecordOf(before)
		now := before.DeepCopy()
		Expect(cluster.Refresh(ctx, now)).To(Succeed())
		Expect(now).To(And(HaveField("UID", before.UID), HaveField("Spec", BeComparableTo(before.Spec)),
			HaveField("Status.BuildStatus", before.Status.BuildStatus), HaveField("Status.BuildLog", before.Status.BuildLog)), before.Name)
		Eventually(cluster.Builds).WithArguments(ctx, now).Should(HaveLen(int(was.Attempt)), before.Name)
		if archive, has := t.archives[before.Name]; has {
			Expect(output(ctx, now)).To(Equal(archive))
		}
	}
}
