//go:build e2e

package e2e_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A Package", Label("package"), Ordered, ContinueOnFailure, func() {
	const succeeded, commandFailed = fissionv1.BuildSucceededReason, string(protocol.CommandFailed)
	var (
		env    *fissionv1.Environment
		served string
	)
	source := scriptFiles("echo hello from the build")

	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		cluster.Annotate(ctx, env, v1alpha1.MaxBuildersAnnotation, "1") // so that builderPod is the one that built
		cluster.Annotate(ctx, env, v1alpha1.ReuseAnnotation, "false")   // the specs build one source in several forms
		served = serveFiles(ctx, env.Namespace, map[string][]byte{"source.zip": kit.Zip(source), "source.tar.gz": kit.TarGzip("", source)})
	})
	withSource := func(name string, archive fissionv1.Archive) *fissionv1.Package {
		pkg := kit.Package(env, name, nil)
		pkg.Spec.Source = archive
		return pkg
	}

	DescribeTable("is built from", func(ctx context.Context, name string, archive func(context.Context) fissionv1.Archive) {
		pkg := mustBuild(ctx, withSource(name, archive(ctx)))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("hello from the build\n"))
		Expect(pkg.Spec.Deployment.URL).To(HavePrefix(storagepod.URL(kit.OperatorNamespace)))
		Expect(deployedFiles(ctx, pkg)).To(Equal(source))
	},
		Entry("a literal", "literal", func(context.Context) fissionv1.Archive { return kit.Literal(source) }),
		Entry("a zip at a URL", "zip", func(context.Context) fissionv1.Archive {
			return fissionv1.URLArchive(served+"/source.zip", fmt.Sprintf("%x", sha256.Sum256(kit.Zip(source))))
		}),
		Entry("a tar.gz at a URL", "tar", func(context.Context) fissionv1.Archive {
			return fissionv1.Archive{Type: "url", URL: served + "/source.tar.gz"}
		}),
		Entry("storage", "stored", func(ctx context.Context) fissionv1.Archive {
			return cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Put(ctx, env.Namespace, kit.Zip(source))
		}),
	)

	It("fails when its source is missing or has another checksum", func(ctx context.Context) {
		missing := withSource("missing", fissionv1.Archive{Type: "url", URL: served + "/missing.zip"})
		altered := withSource("altered", fissionv1.URLArchive(served+"/source.zip", strings.Repeat("0", 64)))
		cluster.MustCreate(ctx, missing, altered)
		Eventually(cluster.Current(ctx, missing)).Should(kit.HaveFailed(protocol.SourceNotFound, "404"))
		Eventually(cluster.Current(ctx, altered)).Should(kit.HaveFailed(protocol.ChecksumMismatch))
	})

	It("starts as none with a deployment, and as failed with nothing", func(ctx context.Context) {
		supplied, empty := withSource("supplied", fissionv1.Archive{}), withSource("empty", fissionv1.Archive{})
		supplied.Spec.Deployment = kit.Literal(source)
		cluster.MustCreate(ctx, supplied, empty)
		Eventually(cluster.Current(ctx, supplied)).Should(HaveField("Status.BuildStatus", fissionv1.BuildStatusNone))
		Eventually(cluster.Current(ctx, empty)).Should(kit.HaveFailed(v1alpha1.NothingToBuildReason))
	})

	It("is pending until its Environment exists, and holds up no other", func(ctx context.Context) {
		late := kit.Environment(env.Namespace, "late", busybox)
		var waiting []*fissionv1.Package
		for i := range 20 {
			waiting = append(waiting, scripted(late, fmt.Sprint("waiting-", i), ""))
			cluster.MustCreate(ctx, waiting[i])
		}
		mustBuild(ctx, scripted(env, "overtaking", ""))
		for _, pkg := range waiting {
			Eventually(cluster.Current(ctx, pkg)).Should(kit.WaitFor(v1alpha1.EnvironmentNotFoundReason, `"late"`))
		}
		cluster.MustCreate(ctx, late)
		awaitBuilt(ctx, waiting...)
	})

	It("is refused an Environment of another namespace", func(ctx context.Context) {
		pkg := scripted(env, "stranger", "")
		pkg.Namespace = cluster.NewNamespace(ctx, nil)
		cluster.MustCreate(ctx, pkg)
		Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(v1alpha1.CrossNamespaceEnvironmentReason, env.Namespace))
	})

	It("builds again on pending, on the rebuild annotation and on a new source, and records each run", func(ctx context.Context) {
		pkg := mustBuild(ctx, scripted(env, "again", "echo run"))
		first := pkg.Spec.Deployment
		cluster.WritePending(ctx, pkg)
		awaitHistory(ctx, pkg, succeeded, succeeded)
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		awaitHistory(ctx, pkg, succeeded, succeeded, succeeded)
		Expect(cluster.Current(ctx, pkg)()).To(HaveField("Spec.Deployment", first), "the same source gives the same bytes")
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(source) })
		builds := awaitHistory(ctx, pkg, succeeded, succeeded, succeeded, succeeded)
		awaitBuilt(ctx, pkg)
		Expect(deployedFiles(ctx, pkg)).To(Equal(source))

		pod := builderPod(ctx, env)
		Expect(timesPrinted(ctx, pod, pkg, "run")).To(Equal(3))
		Expect(builds).To(HaveExactElements(
			HaveField("Spec.Trigger", v1alpha1.TriggerCreated), HaveField("Spec.Trigger", v1alpha1.TriggerRequest),
			HaveField("Spec.Trigger", v1alpha1.TriggerRequest), HaveField("Spec.Trigger", v1alpha1.TriggerSource)))
		Expect(builds[3].Status).To(And(
			HaveField("Pod", pod.Namespace+"/"+pod.Name), HaveField("BuilderImage", ContainSubstring("sha256:")),
			HaveField("ArchiveSHA256", pkg.Spec.Deployment.Checksum.Sum), HaveField("LogTail", ContainSubstring("hello from the build"))))
	})

	It("fails once, with its message and exit code, until it is triggered again", func(ctx context.Context) {
		pkg := scripted(env, "failing", "[ -e /tmp/mended ] || { echo no such module >&2; exit 3; }")
		fn := kit.Function(pkg, "failing")
		cluster.MustCreate(ctx, pkg, fn)
		Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(protocol.CommandFailed, "code 3", "no such module"))
		Expect(pkg.Status.BuildLog).To(ContainSubstring("no such module\n"))
		Eventually(cluster.Current(ctx, fn)).
			Should(kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionFalse, fissionv1.PackageBuildFailedReason, "no such module"))
		pod := builderPod(ctx, env)
		shellIn(ctx, pod, "touch /tmp/mended")
		Consistently(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(protocol.CommandFailed))
		Expect(timesPrinted(ctx, pod, pkg, "no such module")).To(Equal(1))

		cluster.WritePending(ctx, pkg)
		Expect(awaitHistory(ctx, pkg, commandFailed, succeeded)[0].Status.ExitCode).To(HaveValue(Equal(3)))
	})

	It("makes every Function that references it ready for kubectl wait, and stamps it", func(ctx context.Context) {
		pkg := scripted(env, "served", "")
		early, late := kit.Function(pkg, "early"), kit.Function(pkg, "late")
		cluster.MustCreate(ctx, early, pkg)
		runKubectl(ctx, "wait", "-n", env.Namespace, "--for=condition=Ready", "--timeout=4m", "function/early")
		cluster.MustCreate(ctx, late)
		runKubectl(ctx, "wait", "-n", env.Namespace, "--for=condition=PackageReady", "--timeout=4m", "function/late")

		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(source) })
		awaitBuilt(ctx, pkg)
		for _, fn := range []*fissionv1.Function{early, late} {
			Eventually(cluster.Current(ctx, fn)).Should(And(
				HaveField("Spec.Package.Ref.Stamp", pkg.ResourceVersion),
				kit.HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, fissionv1.PackageReadyReason),
				kit.HaveCondition(fissionv1.PackageReadyCondition, metav1.ConditionTrue, fissionv1.PackageReadyReason,
					pkg.Spec.Deployment.Checksum.Sum)))
		}
	})

	It("shows useful columns in kubectl get, as does every other kind", func(ctx context.Context) {
		pkg := mustBuild(ctx, scripted(env, "shown", ""))
		cluster.MustCreate(ctx, kit.Function(pkg, "shown"))
		build := awaitHistory(ctx, pkg, succeeded)[0]
		for object, columns := range map[string]string{
			"environment/shell": "NAME BUILDER READY REASON AGE shell " + regexp.QuoteMeta(busybox) + " True BuilderReady",
			"package/shown":     "NAME ENVIRONMENT STATUS REASON UP-TO-DATE AGE shown shell succeeded BuildSucceeded True",
			"function/shown":    "NAME PACKAGE READY REASON AGE shown shown True PackageReady",
			"packagebuild/" + build.Name: `NAME PACKAGE ATTEMPT TRIGGER RESULT REASON DURATION AGE ` +
				`\S+ shown 1 Created Succeeded BuildSucceeded \d\S*s`,
			"buildermanager/cluster": `NAME READY REASON STORAGE VERSION AGE cluster True Active Builtin \S+`,
		} {
			Eventually(func() string {
				return strings.Join(strings.Fields(runKubectl(ctx, "get", "-n", env.Namespace, object)), " ")
			}).
				Should(MatchRegexp(`^%s \w+$`, columns))
		}
	})

	It("has its lines in the pod's log while it builds", func(ctx context.Context) {
		pkg := gated(env, "talking", "echo first; echo second >&2")
		cluster.MustCreate(ctx, pkg)
		pod := awaitGate(ctx, pkg)
		Expect(runKubectl(ctx, "logs", "-n", pod.Namespace, pod.Name)).To(ContainSubstring("[talking] first\n[talking] second\n"))
		Expect(cluster.Current(ctx, pkg)()).To(HaveField("Status.BuildStatus", fissionv1.BuildStatusRunning))
		openGate(ctx, pod, pkg)
		awaitBuilt(ctx, pkg)
	})

	It("keeps the start and the end of 4 MB of output", func(ctx context.Context) {
		pkg := mustBuild(ctx, scripted(env, "chatty", `echo the start; head -c 4000000 /dev/zero | tr '\0' x >&2; echo; echo the end`))
		Expect(pkg.Status.BuildLog).To(And(ContainSubstring("the start\n"), ContainSubstring("the end\n")))
		Expect(len(pkg.Status.BuildLog)).To(BeNumerically("<=", 64<<10))
	})
})

// serveFiles gives the base URL of a web server in the namespace.
func serveFiles(ctx context.Context, namespace string, files map[string][]byte) string {
	GinkgoHelper()
	cluster.MustCreate(ctx, &corev1.ConfigMap{ObjectMeta: objectIn(namespace, "files"), BinaryData: files})
	return cluster.ServePod(ctx, objectIn(namespace, "files"), 8080, corev1.PodSpec{
		Volumes: []corev1.Volume{configMapVolume("files")},
		Containers: []corev1.Container{{
			Name: "httpd", Image: busybox, Command: []string{"httpd", "-f", "-p", "8080", "-h", "/files"},
			VolumeMounts: []corev1.VolumeMount{{Name: "files", MountPath: "/files"}},
		}},
	})
}
