package controllers_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	fakediscovery "k8s.io/client-go/discovery/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/settings/live"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The BuilderManager reconciler", func() {
	var (
		w       *world
		r       *controllers.BuilderManagerReconciler
		manager *v1alpha1.BuilderManager
		broken  atomic.Bool
		wakings int
	)
	BeforeEach(func(ctx context.Context) {
		w, manager, wakings = newWorld(ctx), kit.BuilderManager(), 0
		broken.Store(false)
		service := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if broken.Load() {
				reply.WriteHeader(http.StatusServiceUnavailable)
			} else if request.Method == http.MethodHead {
				reply.WriteHeader(http.StatusBadRequest)
			}
		}))
		DeferCleanup(service.Close)
		w.config.Storage.URL, w.config.Storage.Builtin = service.URL, false
		w.platform.Set(platform.State{})
		r = &controllers.BuilderManagerReconciler{
			API: objects.API{Client: w.api, Live: w.api}, Stores: &informers.Stores{}, Config: w.config, Platform: w.platform, Events: w.events,
			Saved: saved.Place{Namespace: w.config.Namespace, Writer: w.api, Reader: w.api}, Archives: &controllers.ArchiveKeeper{},
			Settings: &live.Settings{
				Reader: w.api, Namespace: w.config.Namespace, Environ: []string{"POD_NAMESPACE=operators", "RELATED_IMAGE_OPERATOR=operator:1"},
			},
			WatchKnative: func(platform.Functions) error { return nil },
			Changed: []func(context.Context, platform.State, platform.State){func(_ context.Context, old, state platform.State) {
				if state.RoleDiffers(old) || state.StorageDiffers(old) {
					wakings++
				}
			}},
		}
		served := []*metav1.APIResourceList{{GroupVersion: "fission.io/v1", APIResources: []metav1.APIResource{
			{Name: "environments"}, {Name: "environments/status"}, {Name: "packages"}, {Name: "packages/status"},
		}}}
		r.Connect(&fakediscovery.FakeDiscovery{Fake: &clienttesting.Fake{Resources: served}})
		Expect(w.pass(ctx, r, manager)).To(Equal([]string{"create BuilderManager", "status BuilderManager"}))
	})

	It("makes the operator active, and then rests", func(ctx context.Context) {
		Expect(reasonOf(manager.Status.Conditions, v1alpha1.ReadyCondition)).To(Equal(v1alpha1.ActiveReason))
		Expect(w.platform.State().Active).To(BeTrue())
		Expect(w.pass(ctx, r, manager)).To(BeEmpty())
		Expect(wakings).To(Equal(1))
	})

	It("wakes nobody and writes nothing for one failed probe of storage", func(ctx context.Context) {
		broken.Store(true)
		Expect(w.pass(ctx, r, manager)).To(BeEmpty())
		broken.Store(false)
		Expect(w.pass(ctx, r, manager)).To(BeEmpty())
		Expect(wakings).To(Equal(1))
	})

	It("brings a deleted BuilderManager back with its settings", func(ctx context.Context) {
		manager.Spec.AutoUpdate = new(false)
		Expect(w.Update(ctx, manager)).To(Succeed())
		w.pass(ctx, r, manager)
		Expect(w.Delete(ctx, manager)).To(Succeed())
		manager = kit.BuilderManager()
		Expect(w.pass(ctx, r, manager)).To(ContainElement("create BuilderManager"))
		Expect(manager.Spec.AutoUpdate).To(HaveValue(BeFalse()))
	})
})
