package integration_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ktypes "k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

const builderImage = "example.com/builder:1"

// tenant is a namespace, and a folder in which its builds leave traces.
type tenant struct {
	namespace, dir string
	env            *fissionv1.Environment
}

// newTenant does not create its Environment yet.
func newTenant(ctx context.Context) *tenant {
	GinkgoHelper()
	return tenantIn(cluster.NewNamespace(ctx, nil))
}

func tenantIn(namespace string) *tenant {
	t := &tenant{namespace: namespace, dir: GinkgoT().TempDir(), env: kit.Environment(namespace, "shell", builderImage)}
	DeferCleanup(t.empty)
	return t
}

// readyTenant has a ready Environment, under the default manager.
func readyTenant(ctx context.Context) *tenant {
	GinkgoHelper()
	useDefaultManager(ctx)
	return newTenant(ctx).withBuilder(ctx)
}

func (t *tenant) withBuilder(ctx context.Context) *tenant {
	GinkgoHelper()
	cluster.MustCreate(ctx, t.env)
	await(ctx, t.env, kit.BeReady())
	return t
}

// empty does the work of the namespace controller, which the embedded cluster lacks.
func (t *tenant) empty(ctx context.Context) {
	for _, kind := range []client.Object{
		&v1alpha1.GitSource{}, &fissionv1.Package{}, &fissionv1.Environment{}, &fissionv1.Function{}, &v1alpha1.PackageBuild{},
		&appsv1.Deployment{}, &corev1.Pod{},
	} {
		Expect(client.IgnoreNotFound(cluster.DeleteAllOf(ctx, kind, client.InNamespace(t.namespace)))).To(Succeed())
	}
}

// source is a build that notes its run, and whose archive holds the version. With script, it then runs that.
func (t *tenant) source(version string, script ...string) kit.Files {
	note := fmt.Sprintf("echo $$ >'%[1]s/pid-%[2]s'\necho %[2]s >>'%[1]s/runs'\necho building %[2]s\n", t.dir, version)
	return kit.Files{"version": version, "build.sh": note + strings.Join(script, "\n") + "\n" + kit.CopyScript}
}

// gated is a source whose build lasts until open is called.
func (t *tenant) gated(version string) kit.Files {
	return t.source(version, fmt.Sprintf("until [ -e '%s/gate' ]; do sleep 0.1; done", t.dir))
}

func (t *tenant) open() {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(t.dir, "gate"), nil, 0o600)).To(Succeed())
}

// runs lists the versions whose command has started, once for each start.
func (t *tenant) runs() []string {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(t.dir, "runs"))
	if !errors.Is(err, fs.ErrNotExist) {
		Expect(err).NotTo(HaveOccurred())
	}
	return strings.Fields(string(content))
}

func (t *tenant) create(ctx context.Context, files kit.Files) *fissionv1.Package {
	GinkgoHelper()
	return t.createFrom(ctx, kit.Literal(files))
}

func (t *tenant) createFrom(ctx context.Context, source fissionv1.Archive) *fissionv1.Package {
	GinkgoHelper()
	pkg := t.draft(nil)
	pkg.Spec.Source = source
	cluster.MustCreate(ctx, pkg)
	return pkg
}

func (t *tenant) draft(files kit.Files) *fissionv1.Package {
	return kit.Package(t.env, "hello-"+strings.ToLower(rand.Text()[:5]), files)
}

func (t *tenant) built(ctx context.Context, version string) *fissionv1.Package {
	GinkgoHelper()
	pkg := t.create(ctx, t.source(version))
	awaitVersion(ctx, pkg, version)
	return pkg
}

// building is a Package whose command waits at the gate.
func (t *tenant) building(ctx context.Context, version string) *fissionv1.Package {
	GinkgoHelper()
	pkg := t.create(ctx, t.gated(version))
	Eventually(t.runs).Should(ContainElement(version))
	await(ctx, pkg, kit.BeBuilding())
	return pkg
}

// awaitStopped waits for the end of the command that built a version.
func (t *tenant) awaitStopped(version string) {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(t.dir, "pid-"+version))
	Expect(err).NotTo(HaveOccurred())
	pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
	Expect(err).NotTo(HaveOccurred())
	Eventually(func() error { return syscall.Kill(pid, 0) }).Should(MatchError(syscall.ESRCH), "the build's process")
}

// writes lists the manager's writes in the namespace, such as "patch packages/status".
func (t *tenant) writes() (writes []string) {
	for _, request := range requests() {
		target := request.ObjectRef
		if target != nil && target.Namespace == t.namespace && !slices.Contains([]string{"get", "list", "watch"}, request.Verb) {
			writes = append(writes, request.Verb+" "+path.Join(target.Resource, target.Subresource))
		}
	}
	return writes
}

func (t *tenant) writesTo(resource string) []string {
	return slices.DeleteFunc(t.writes(), func(write string) bool { return !strings.Contains(write, " "+resource) })
}

func await(ctx context.Context, object client.Object, matchers ...types.GomegaMatcher) {
	GinkgoHelper()
	Eventually(cluster.Current(ctx, object)).Should(And(matchers...))
}

func stays(ctx context.Context, object client.Object, matchers ...types.GomegaMatcher) {
	GinkgoHelper()
	Consistently(cluster.Current(ctx, object)).Should(And(matchers...))
}

// awaitVersion waits for the build of the current spec, and looks into its archive.
func awaitVersion(ctx context.Context, pkg *fissionv1.Package, version string) {
	GinkgoHelper()
	await(ctx, pkg, kit.BeBuilt())
	Expect(kit.Unzip(store.Deployed(ctx, pkg))).To(HaveKeyWithValue("version", version))
}

// history waits until the Package's builds have just these results.
func history(ctx context.Context, pkg *fissionv1.Package, results ...v1alpha1.Result) (builds []v1alpha1.PackageBuild) {
	GinkgoHelper()
	Eventually(func() (seen []v1alpha1.Result) {
		builds = cluster.Builds(ctx, pkg)
		for _, build := range builds {
			// The result can be there a moment before the details.
			if build.Status.Result == running || build.Status.Timings.Total != "" {
				seen = append(seen, build.Status.Result)
			}
		}
		return seen
	}).Should(And(Equal(results), Satisfy(func(seen []v1alpha1.Result) bool { return len(seen) == len(builds) })))
	return builds
}

func setSource(ctx context.Context, pkg *fissionv1.Package, files kit.Files) {
	GinkgoHelper()
	cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(files) })
}

func setDeployment(ctx context.Context, pkg *fissionv1.Package, archive fissionv1.Archive) {
	GinkgoHelper()
	cluster.Edit(ctx, pkg, func() { pkg.Spec.Deployment = archive })
}

func merge(patch string) client.Patch { return client.RawPatch(ktypes.MergePatchType, []byte(patch)) }

func jsonPatch(patch string) client.Patch {
	return client.RawPatch(ktypes.JSONPatchType, []byte(patch))
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

func haveStatus(status fissionv1.BuildStatus) types.GomegaMatcher {
	return HaveField("Status.BuildStatus", status)
}

func beSupplied() types.GomegaMatcher {
	return And(haveStatus(fissionv1.BuildStatusNone),
		kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, fissionv1.NoBuildRequiredReason))
}

// beServed matches a Function that has been told of its Package's current archive.
func beServed(pkg *fissionv1.Package) types.GomegaMatcher {
	return And(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, fissionv1.PackageReadyReason),
		kit.HaveCondition(fissionv1.PackageReadyCondition, metav1.ConditionTrue, fissionv1.PackageReadyReason, pkg.Spec.Deployment.Checksum.Sum))
}

func haveStamp(stamp string) types.GomegaMatcher { return HaveField("Spec.Package.Ref.Stamp", stamp) }
