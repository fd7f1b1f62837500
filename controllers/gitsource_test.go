package controllers_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
	"github.com/buildermgr/builder-manager/internal/git/report"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The GitSource reconciler", func() {
	var (
		w      *world
		r      *controllers.GitSourceReconciler
		source *v1alpha1.GitSource
		pkg    *fissionv1.Package
		crd    *apiextensionsv1.CustomResourceDefinition
	)
	BeforeEach(func(ctx context.Context) {
		w, pkg = newWorld(ctx), kit.Package(kit.Environment(namespace, "python", "python"), "hello", nil)
		r = &controllers.GitSourceReconciler{
			Client: w.api, Live: w.api, Platform: w.platform, Events: w.events, Tracker: &follow.Tracker{}, Reporter: &report.Reporter{},
			BuilderOf: func(types.NamespacedName) build.Builder { return build.Builder{} },
		}
		// It is suspended, so that no repository is asked.
		source = &v1alpha1.GitSource{ObjectMeta: *pkg.ObjectMeta.DeepCopy(), Spec: v1alpha1.GitSourceSpec{Environment: "python", Suspend: true}}
		crd = &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: "gitsources.buildermgr.dev"}}
		Expect(apiextensionsv1.AddToScheme(w.Scheme())).To(Succeed())
		w.create(ctx, source, crd)
	})
	claim := func(ctx context.Context) {
		GinkgoHelper()
		w.create(ctx, kit.Annotated(pkg, v1alpha1.GitSourceAnnotation, gitsource.Claim{}.String()))
		Expect(w.pass(ctx, r, source)).To(Equal([]string{"patch Package", "status GitSource"}))
		Expect(w.pass(ctx, r, source)).To(BeEmpty())
	}

	It("leaves somebody else's Package of its name alone, also when it is deleted", func(ctx context.Context) {
		w.create(ctx, pkg)
		Expect(w.pass(ctx, r, source)).To(Equal([]string{"status GitSource"}))
		Expect(source.Status.Conditions).To(ContainElement(HaveField("Reason", v1alpha1.PackageConflictReason)))
		Expect(w.Delete(ctx, source)).To(Succeed())
		Expect(w.pass(ctx, r, source)).To(BeEmpty())
	})

	It("takes its Package along when a user deletes it", func(ctx context.Context) {
		claim(ctx)
		Expect(w.Delete(ctx, source)).To(Succeed())
		Expect(w.pass(ctx, r, source)).To(Equal([]string{"delete Package"}))
	})

	It("leaves its Package when it goes with its CRD", func(ctx context.Context) {
		claim(ctx)
		Expect(w.Delete(ctx, crd)).To(Succeed())
		Expect(w.Delete(ctx, source)).To(Succeed())
		Expect(w.pass(ctx, r, source)).To(BeEmpty())
	})

	It("writes nothing while the operator stands by", func(ctx context.Context) {
		w.change(func(state *platform.State) { state.Active = false })
		Expect(w.pass(ctx, r, source)).To(BeEmpty())
	})
})
