//go:build e2e

package fission_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

// sources is the CLI's pattern for what app.write wrote.
const sources = "src/*"

// app is one user's Environment and working folder. All that has its name as a prefix is deleted with it.
type app struct {
	name, dir string
	// variables are added to the CLI's.
	variables []string
}

func newApp() *app {
	a := &app{name: "t" + strings.ToLower(rand.Text()[:6]), dir: GinkgoT().TempDir()}
	DeferCleanup(a.remove)
	return a
}

// newShellApp serves shell scripts, and builds with the source's own build.sh in one pod.
func newShellApp(ctx context.Context, flags ...string) *app {
	GinkgoHelper()
	a := newApp()
	a.createEnvironment(ctx, binary, append(flags, "--buildcmd", "sh build.sh", "--annotation", v1alpha1.MaxBuildersAnnotation+"=1")...)
	return a
}

func (a *app) remove(ctx context.Context) {
	for _, kind := range []string{"HTTPTrigger", "Function", "Package", "Environment"} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(fissionv1.GroupVersion.WithKind(kind + "List"))
		Expect(cluster.List(ctx, list, client.InNamespace(home))).To(Succeed())
		for _, object := range list.Items {
			if strings.HasPrefix(object.GetName(), a.name) {
				Expect(client.IgnoreNotFound(cluster.Delete(ctx, &object))).To(Succeed())
				awaitGone(ctx, &object)
			}
		}
	}
}

// fission runs the CLI once. Nothing is retried, so a conflict fails the spec.
func (a *app) fission(ctx context.Context, args ...string) string {
	GinkgoHelper()
	command := exec.CommandContext(ctx, fissionCLI, args...)
	command.Dir = a.dir
	command.Env = slices.Concat(os.Environ(), []string{"FISSION_DEFAULT_NAMESPACE=" + home}, a.variables)
	output, err := command.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "fission %s:\n%s", strings.Join(args, " "), output)
	return string(output)
}

func (a *app) createEnvironment(ctx context.Context, images language, flags ...string) {
	GinkgoHelper()
	a.fission(ctx, append([]string{
		"env", "create", "--name", a.name, "--image", images.runtime, "--builder", images.builder, "--poolsize", "1", "--graceperiod", "1",
	}, flags...)...)
}

func (a *app) environment(ctx context.Context) *fissionv1.Environment {
	GinkgoHelper()
	env := &fissionv1.Environment{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: a.name}}
	Expect(cluster.Refresh(ctx, env)).To(Succeed())
	return env
}

// write replaces the source folder.
func (a *app) write(files kit.Files) {
	GinkgoHelper()
	root := filepath.Join(a.dir, filepath.Dir(sources))
	Expect(os.RemoveAll(root)).To(Succeed())
	for name, content := range files {
		path := filepath.Join(root, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		Expect(os.WriteFile(path, []byte(content), 0o755)).To(Succeed())
	}
}

func (a *app) createPackage(ctx context.Context, suffix string, files kit.Files) *fissionv1.Package {
	GinkgoHelper()
	a.write(files)
	pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: a.name + "-" + suffix}}
	a.fission(ctx, "package", "create", "--name", pkg.Name, "--env", a.name, "--src", sources)
	return pkg
}

// build creates a Package and waits until the operator has built it.
func (a *app) build(ctx context.Context, suffix string, files kit.Files) *fissionv1.Package {
	GinkgoHelper()
	pkg := a.createPackage(ctx, suffix, files)
	awaitBuilt(ctx, pkg)
	return pkg
}

func (a *app) updatePackage(ctx context.Context, pkg *fissionv1.Package, files kit.Files) {
	GinkgoHelper()
	a.write(files)
	a.fission(ctx, "package", "update", "--name", pkg.Name, "--src", sources, "--force")
}

// builders lists the pods that either manager runs for the Environment.
func (a *app) builders(ctx context.Context) []corev1.Pod {
	GinkgoHelper()
	return cluster.Pods(ctx, "", a.builderLabels())
}

func (a *app) builderLabels() client.MatchingLabels {
	return client.MatchingLabels{workload.OwnerLabel: workload.OwnerValue, workload.EnvNameLabel: a.name}
}

// inBuilder runs a script in the builder container, once there is one builder and the script succeeds there.
func (a *app) inBuilder(ctx context.Context, script string) (output string) {
	GinkgoHelper()
	Eventually(func() (err error) {
		pods := a.builders(ctx)
		if len(pods) != 1 {
			return fmt.Errorf("%s has %d builder pods", a.name, len(pods))
		}
		pods[0].Spec.Containers = []corev1.Container{{Name: workload.BuilderContainer}} // Fission's come in any order
		output, err = cluster.Exec(ctx, &pods[0], nil, "sh", "-c", "mkdir -p "+lastingDir+" && "+script)
		return err
	}).Should(Succeed())
	return output
}

// runs lists the greetings whose build command has started in the current builder pod.
func (a *app) runs(ctx context.Context) []string {
	GinkgoHelper()
	return strings.Fields(a.inBuilder(ctx, "touch "+runsFile+" && cat "+runsFile))
}

// awaitBuilt gives up at once on a build that failed.
func awaitBuilt(ctx context.Context, pkg *fissionv1.Package) {
	GinkgoHelper()
	Eventually(func() (client.Object, error) {
		err := cluster.Refresh(ctx, pkg)
		if pkg.Status.BuildStatus == fissionv1.BuildStatusFailed {
			return nil, StopTrying(pkg.Name + " failed:\n" + pkg.Status.BuildLog)
		}
		return pkg, err
	}).Should(kit.BeBuilt())
}

// awaitStatus asks only for what both managers write.
func awaitStatus(ctx context.Context, pkg *fissionv1.Package, status fissionv1.BuildStatus) {
	GinkgoHelper()
	Eventually(func() (fissionv1.BuildStatus, error) {
		err := cluster.Refresh(ctx, pkg)
		return pkg.Status.BuildStatus, err
	}).Should(Equal(status), func() string { return pkg.Name + " has the log:\n" + pkg.Status.BuildLog })
}
