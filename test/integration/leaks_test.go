package integration_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = DescribeTable("The password of the manager's proxy", Label("leaks"), func(ctx context.Context, share, seen string) {
	useManager(ctx, variables{"HTTPS_PROXY": "http://ann:hushhush@127.0.0.1:1", "BUILDERMGR_SHARE_PROXY_LOGIN": share})
	t := newTenant(ctx).withBuilder(ctx)
	pkg := t.create(ctx, t.source("v1", `echo "via $HTTPS_PROXY"; printf %s "$https_proxy" > proxy`))
	awaitVersion(ctx, pkg, "v1")
	Expect(kit.Unzip(store.Deployed(ctx, pkg))).To(HaveKeyWithValue("proxy", seen))
	podLog, err := machine.PodLog(cluster.ReadyPod(ctx, t.namespace, nil))
	Expect([]string{pkg.Status.BuildLog, podLog}, err).To(HaveEach(And(ContainSubstring("via http://"), Not(ContainSubstring("hushhush")))))
},
	Entry("is kept from builds", "", "http://127.0.0.1:1"),
	Entry("is masked where the admin shares it", "true", "http://ann:hushhush@127.0.0.1:1"),
)

var _ = Describe("Delivery to a registry, with no fallback,", Label("leaks"), Ordered, func() {
	var (
		t    *tenant
		pkg  *fissionv1.Package
		away atomic.Bool
	)
	BeforeAll(func(ctx context.Context) {
		images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if away.Load() {
				refuse(w, r)
				return
			}
			images.ServeHTTP(w, r)
		}))
		DeferCleanup(server.Close)
		host := server.Listener.Addr().String()
		useManager(ctx, variables{
			"PACKAGE_REGISTRY_ENABLED": "true", "PACKAGE_REGISTRY_REPOSITORY_PREFIX": host + "/functions", "PACKAGE_REGISTRY_INSECURE_HOSTS": host,
			"PACKAGE_REGISTRY_FALLBACK_TO_STORAGE": "false", "BUILDERMGR_ALLOWED_HOSTS": "127.0.0.1",
		})
		t = newTenant(ctx).withBuilder(ctx)
	})

	It("outlasts a registry that is away for 10 s, without building again", func(ctx context.Context) {
		away.Store(true)
		pkg = t.create(ctx, t.source("v1"))
		retrying := kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionUnknown, v1alpha1.PushFailedReason, "being retried")
		await(ctx, pkg, retrying)
		Consistently(cluster.Current(ctx, pkg), "10s").Should(retrying)
		away.Store(false)
		await(ctx, pkg, kit.BeBuilt())
		Expect(t.runs()).To(HaveLen(1))
	})

	It("gives an image to its own namespace as a source, and to no other", func(ctx context.Context) {
		source := fissionv1.Archive{OCI: pkg.Spec.Deployment.OCI}
		await(ctx, t.createFrom(ctx, source), kit.BeBuilt())
		await(ctx, newTenant(ctx).withBuilder(ctx).createFrom(ctx, source), kit.HaveFailed(v1alpha1.SourceForbiddenReason, t.namespace))
	})

	It("knows a restored Package's image for its own, and builds it again", func(ctx context.Context) {
		deleteAndRestore(ctx, pkg)
		Expect(history(ctx, pkg, succeeded)[0].Spec.Trigger).To(Equal(v1alpha1.TriggerRestored))
	})
})
