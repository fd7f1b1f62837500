//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strconv"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/knative/strategy"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// functionWorld is what the specs of Knative functions share: a Git server, a mirror of dependencies, and a namespace.
type functionWorld struct {
	*giteaServer
	caller
	// toolchain is the Go image, under a name that both the manager and the nodes reach.
	toolchain string
}

func (w *functionWorld) start(ctx context.Context, buildVariables map[string]string) {
	GinkgoHelper()
	w.caller.start(ctx)
	w.giteaServer = startGitea(ctx)
	variables := fixtures.MirrorEnv(startMirror(ctx, w.namespace))
	maps.Copy(variables, buildVariables)
	w.toolchain = pushImage(ctx, "function-toolchain", gittest.Must(fixtures.FunctionToolchain()))
	w.configure(ctx, func(spec *v1alpha1.FunctionsSpec) { spec.GoImage, spec.Env = w.toolchain, variables })
	DeferCleanup(w.configure, func(spec *v1alpha1.FunctionsSpec) { *spec = v1alpha1.FunctionsSpec{} })
	cluster.MustCreate(ctx, &corev1.Secret{ObjectMeta: objectIn(w.namespace, "git"), StringData: gitKeys{"token": w.token, "ca.crt": w.ca}})
}

func (*functionWorld) configure(ctx context.Context, change func(*v1alpha1.FunctionsSpec)) {
	manager := kit.BuilderManager()
	cluster.Edit(ctx, manager, func() { change(&manager.Spec.Functions) })
	Eventually(cluster.Current(ctx, manager)).Should(HaveField("Status.ObservedGeneration", manager.Generation))
}

// pushImage puts an image into the suite's registry, and returns the name by which pods reach it.
func pushImage(ctx context.Context, repository string, image v1.Image) string {
	GinkgoHelper()
	tag := gittest.Must(ociimage.ParseTag(fmt.Sprintf("%s/%s:%.12s", kit.Registry(), repository, gittest.Must(image.Digest()).Hex), false))
	gittest.Must(ociimage.Push(ctx, tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain)))
	return seenFromPods(tag.String())
}

// goFunction is the source of the fixtures' function.
func goFunction(name, greeting, builder string, build ...string) gittest.Files {
	files := gittest.Files(kit.FilesUnder("../../" + fixtures.FunctionDir))
	files["handle.go"] = strings.Replace(files["handle.go"], `"hello"`, strconv.Quote(greeting), 1)
	files["func.yaml"] = functest.FuncYAML(name, "go", builder, build...)
	return files
}

// manage creates the Function of a private repository.
func (w *functionWorld) manage(ctx context.Context, name string, repo giteaRepo,
	edits ...func(*functionsv1.Function)) *functionsv1.Function {
	GinkgoHelper()
	fn := functest.Function(w.namespace, name, repo.https())
	fn.Spec.Repository.AuthSecretRef = &functionsv1.SecretReference{Name: "git"}
	for _, edit := range edits {
		edit(fn)
	}
	cluster.MustCreate(ctx, fn)
	return fn
}

// call is a command that sends a function a CloudEvent, which is a plain request too.
func (w *functionWorld) call(name string) string {
	return "timeout 30 wget -q -O- --header Ce-Id:1 --header Ce-Source:test --header Ce-Type:test --header Ce-Specversion:1.0 " +
		"--post-data {} " +
		"http://" + name + "." + w.namespace + ".svc.cluster.local"
}

// answer is for Eventually.
func (w *functionWorld) answer(ctx context.Context, name string) func() (string, error) {
	return w.outputOf(ctx, w.call(name))
}

func (w *functionWorld) answersDuring(ctx context.Context, name string, work func()) map[string]int {
	GinkgoHelper()
	return w.outputsDuring(ctx, w.call(name), work)
}

// awaitOnePod waits until the pods of the old image have gone.
func (w *functionWorld) awaitOnePod(ctx context.Context, name string) {
	GinkgoHelper()
	Eventually(func() ([]corev1.Pod, error) {
		pods := &corev1.PodList{}
		err := cluster.List(ctx, pods, client.InNamespace(w.namespace), client.MatchingLabels{"function.knative.dev/name": name})
		return pods.Items, err
	}).Should(HaveLen(1))
}

// awaitUpdate fails at once if the update ends in another way.
func awaitUpdate(ctx context.Context, fn *functionsv1.Function, wanted ...types.GomegaMatcher) {
	GinkgoHelper()
	before := update.RecordOf(fn)
	Eventually(func(g Gomega) {
		g.Expect(cluster.Refresh(ctx, fn)).To(Succeed())
		now := update.RecordOf(fn)
		failed := now.Update.Is(update.Failed) && (now.Runs > before.Runs || before.Update.IsActive())
		if matches, _ := And(wanted...).Match(fn); failed && !matches && now.Update.Reason != functionsv1.RolledBackReason {
			StopTrying(now.Update.Message + "\n" + meta.FindStatusCondition(fn.Status.Conditions, functionsv1.LogCondition).Message).Now()
		}
		g.Expect(fn).To(And(wanted...), "%+v", meta.FindStatusCondition(fn.Status.Conditions, functionsv1.UpdateCondition))
	}).Should(Succeed())
}

func beUpdatedTo(version string) types.GomegaMatcher {
	return And(HaveField("Status.Middleware.Current", version), Satisfy(update.Answers),
		kit.HaveCondition(functionsv1.UpdateCondition, metav1.ConditionTrue, functionsv1.UpdatedReason),
		kit.HaveCondition(functionsv1.ReadyCondition, metav1.ConditionTrue, functionsv1.ReconcileSucceededReason))
}

// derived is an image with one more layer, and a changed configuration.
func derived(base v1.Image, files ociimage.Files, change func(*v1.Config)) v1.Image {
	image := gittest.Must(mutate.AppendLayers(base, gittest.Must(files.Layer())))
	config := gittest.Must(image.ConfigFile()).Config.DeepCopy()
	change(config)
	return gittest.Must(mutate.Config(image, *config))
}

func script(text string) ociimage.Entry {
	return ociimage.Entry{Mode: 0o755, Data: []byte("#!/bin/sh\nset -eu\n" + text + "\n")}
}

// packBuilder has the real lifecycle, and the one buildpack whose files are given.
func packBuilder(ctx context.Context, id, version string, files ociimage.Files) string {
	GinkgoHelper()
	run := pushImage(ctx, "pack-run", derived(gittest.Must(fixtures.Image(fixtures.Busybox)), ociimage.Files{"/run-image": {Mode: 0o644}},
		func(config *v1.Config) { config.User, config.Cmd = "1001:1000", nil }))
	all := ociimage.Files{
		"/cnb/lifecycle/lifecycle": {Mode: 0o755, Source: "../../bin/lifecycle"}, "/cnb/lifecycle/creator": {Link: "lifecycle"},
		"/cnb/lifecycle/launcher": {Mode: 0o755, Source: "../../bin/launcher"},
		"/cnb/order.toml":         {Mode: 0o644, Data: fmt.Appendf(nil, "[[order]]\n[[order.group]]\nid = %q\nversion = %q\n", id, version)},
	}
	for name, entry := range files {
		all[path.Join("/cnb/buildpacks", strings.ReplaceAll(id, "/", "_"), version, name)] = entry
	}
	return pushImage(ctx, "pack-builder", derived(gittest.Must(fixtures.FunctionToolchain()), all, func(config *v1.Config) {
		config.User, config.Env = "1001:1000", append(config.Env, "CNB_USER_ID=1001", "CNB_GROUP_ID=1000", "CNB_STACK_ID=*")
		config.Labels = map[string]string{"io.buildpacks.builder.metadata": fmt.Sprintf(`{"stack": {"runImage": {"image": %q}}}`, run)}
	}))
}

// s2iBuilder runs as a user who may write below /opt/app-root, and has the given scripts.
func s2iBuilder(ctx context.Context, base v1.Image, files ociimage.Files, variables ...string) string {
	for _, folder := range []string{"/opt/app-root", "/opt/app-root/src"} {
		files[folder] = ociimage.Entry{Mode: fs.ModeDir | 0o777}
	}
	return pushImage(ctx, "s2i-builder", derived(base, files, func(config *v1.Config) {
		config.User, config.WorkingDir = "1001", "/opt/app-root/src"
		assemble.SetEnv(config, append(variables, "HOME=/opt/app-root/src")...)
		config.Labels = map[string]string{strategy.ScriptsLabel: "image:///usr/libexec/s2i"}
	}))
}
