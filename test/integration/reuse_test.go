package integration_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("Reuse", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	It("gives a Package the archive of the same files, however they were zipped, also after a restart", func(ctx context.Context) {
		files := t.source("v1", `ln -s nowhere "$SRC_PKG/dangling"`)
		first := t.create(ctx, files)
		awaitVersion(ctx, first, "v1")
		history(ctx, first, v1alpha1.ResultSucceeded)
		stopManager(ctx)
		useDefaultManager(ctx)
		second := t.createFrom(ctx, store.Put(ctx, t.namespace, zipInOrder(files, "version", "build.sh")))
		awaitVersion(ctx, second, "v1")
		Expect(second.Spec.Deployment).To(Equal(first.Spec.Deployment))
		Expect(second.Status.BuildLog).To(ContainSubstring(first.Name))
		Expect(second).To(kit.HaveCondition(v1alpha1.ArchiveCompleteCondition, "False", v1alpha1.FilesOmittedReason, "dangling"))
		Expect(history(ctx, second, v1alpha1.ResultSucceeded)[0].Status.ReusedFrom).To(Equal(first.Name))
		Expect(t.runs()).To(HaveLen(1))

		By("forcing a build")
		cluster.Annotate(ctx, second, v1alpha1.RebuildAnnotation, "1")
		Expect(history(ctx, second, v1alpha1.ResultSucceeded, v1alpha1.ResultSucceeded)[1].Status.ReusedFrom).To(BeEmpty())
		Expect(t.runs()).To(HaveLen(2))
	})

	type change func(ctx context.Context, built, draft *fissionv1.Package)
	DescribeTable("runs the command", func(ctx context.Context, differ change) {
		built, draft := t.built(ctx, "v1"), t.draft(t.source("v1"))
		differ(ctx, built, draft)
		cluster.MustCreate(ctx, draft)
		awaitVersion(ctx, draft, "v1")
		Expect(history(ctx, draft, v1alpha1.ResultSucceeded)[0].Status.ReusedFrom).To(BeEmpty())
		Expect(t.runs()).To(HaveLen(2))
	},
		Entry("for another command", func(_ context.Context, _, draft *fissionv1.Package) { draft.Spec.BuildCommand = "sh -e build.sh" }),
		Entry("when it is turned off", func(_ context.Context, _, draft *fissionv1.Package) {
			kit.Annotated(draft, v1alpha1.ReuseAnnotation, "no")
		}),
		Entry("for an isolated build", func(_ context.Context, _, draft *fissionv1.Package) {
			kit.Annotated(draft, v1alpha1.IsolationAnnotation, "pod")
		}),
		Entry("in another namespace", func(ctx context.Context, _, draft *fissionv1.Package) {
			draft.Namespace, draft.Spec.Environment.Namespace = newTenant(ctx).withBuilder(ctx).namespace, ""
		}),
		Entry("with another builder", func(ctx context.Context, built, _ *fissionv1.Package) {
			cluster.Annotate(ctx, built, v1alpha1.AutoUpdateAnnotation, "false")
			cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image += "-patched" })
			await(ctx, built, kit.HaveCondition(v1alpha1.UpToDateCondition, "False", v1alpha1.OutdatedOnPurposeReason))
		}),
		Entry("when storage has lost the archive", func(ctx context.Context, built, _ *fissionv1.Package) {
			id, _ := storage.ReferencedID(built.Spec.Deployment.URL)
			Expect(store.Delete(ctx, id)).To(Succeed())
		}),
		Entry("when the archive is a day old", func(ctx context.Context, built, _ *fissionv1.Package) {
			stopManager(ctx)
			record := meta.FindStatusCondition(built.Status.Conditions, v1alpha1.RecordCondition)
			dayOld := `"built":"` + time.Now().Add(-24*time.Hour).Format(time.RFC3339) + `"`
			record.Message = regexp.MustCompile(`"built":"[^"]*"`).ReplaceAllString(record.Message, dayOld)
			Expect(cluster.Status().Update(ctx, built)).To(Succeed())
			useDefaultManager(ctx)
		}),
	)

	Context("on a builder with a volume", func() {
		var settings *corev1.ConfigMap
		mount := func(ctx context.Context, volume corev1.VolumeSource) {
			cluster.Edit(ctx, t.env, func() {
				t.env.Spec.Builder.PodSpec = kit.Raw(corev1.PodSpec{Containers: []corev1.Container{},
					Volumes: []corev1.Volume{{Name: "v", VolumeSource: volume}}})
			})
		}
		configMap := func(name string) corev1.VolumeSource {
			return corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
		}
		BeforeEach(func(ctx context.Context) {
			settings = &corev1.ConfigMap{ObjectMeta: named(t.namespace, "settings"), Data: map[string]string{"mirror": "one"}}
			cluster.MustCreate(ctx, settings)
			mount(ctx, configMap(settings.Name))
			t.built(ctx, "v1")
		})

		DescribeTable("a second Package", func(ctx context.Context, change func(context.Context), runs int) {
			change(ctx)
			t.built(ctx, "v1")
			Expect(t.runs()).To(HaveLen(runs))
		},
			Entry("takes the result if only a label changed", func(ctx context.Context) {
				cluster.Edit(ctx, settings, func() { settings.Labels = map[string]string{"a": "b"} })
			}, 1),
			Entry("is built if the ConfigMap was swapped", func(ctx context.Context) { mount(ctx, configMap("another")) }, 2),
			Entry("is built if the ConfigMap was edited", func(ctx context.Context) {
				cluster.Edit(ctx, settings, func() { settings.Data["mirror"] = "two" })
			}, 2),
			Entry("is built if it is a claim, whose files nobody follows", func(ctx context.Context) {
				mount(ctx, corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "tools"}})
				t.built(ctx, "v1")
			}, 3),
		)
	})

	Context("of a build in flight", func() {
		together := func(ctx context.Context, files kit.Files) []*fissionv1.Package {
			packages := []*fissionv1.Package{t.create(ctx, files)}
			Eventually(t.runs).Should(HaveLen(1))
			packages = append(packages, t.create(ctx, files), t.create(ctx, files))
			for _, pkg := range packages {
				history(ctx, pkg, v1alpha1.ResultRunning)
			}
			return packages
		}

		It("runs identical builds once", func(ctx context.Context) {
			packages := together(ctx, t.gated("v1"))
			t.open()
			for _, pkg := range packages {
				awaitVersion(ctx, pkg, "v1")
				Expect(pkg.Status.BuildLog).To(ContainSubstring("building v1"))
			}
			Expect(t.runs()).To(HaveLen(1))
		})

		It("gives the others their own try when the leading one fails", func(ctx context.Context) {
			packages := together(ctx, t.source("v1", fmt.Sprintf(
				"cd '%s'; until [ -e gate ]; do sleep 0.1; done; [ -e failed ] || { touch failed; echo network is unreachable; exit 7; }", t.dir)))
			t.open()
			await(ctx, packages[0], kit.HaveFailed(protocol.CommandFailed, "code 7"))
			awaitVersion(ctx, packages[1], "v1")
			awaitVersion(ctx, packages[2], "v1")
			Expect(t.runs()).To(HaveLen(2))
		})

		It("has another take over when the one that runs is deleted", func(ctx context.Context) {
			packages := together(ctx, t.gated("v1"))
			Expect(cluster.Delete(ctx, packages[0])).To(Succeed())
			Eventually(t.runs).Should(HaveLen(2))
			t.open()
			for _, pkg := range packages[1:] {
				awaitVersion(ctx, pkg, "v1")
			}
			Expect(t.runs()).To(HaveLen(2))
		})

		It("ends them all under a new leader", func(ctx context.Context) {
			packages := together(ctx, t.gated("v1"))
			killManager()
			useDefaultManager(ctx)
			t.open()
			for _, pkg := range slices.Backward(packages) {
				awaitVersion(ctx, pkg, "v1")
			}
		})
	})
})
