package integration_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

const istioAnnotation = "sidecar.istio.io/inject"

// get gives the status code, a space and the body.
func get(ctx context.Context, url, token string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// The manager signs its own certificate.
	web := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	response, err := web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body), err
}

func tokenOf(ctx context.Context, namespace, name string) string {
	GinkgoHelper()
	account, request := &corev1.ServiceAccount{ObjectMeta: named(namespace, name)}, &authenticationv1.TokenRequest{}
	cluster.MustCreate(ctx, account)
	Expect(cluster.SubResource("token").Create(ctx, account, request)).To(Succeed())
	return request.Status.Token
}

var _ = Describe("The manager", func() {
	It("answers its probes, and shows metrics only to those who may read them", func(ctx context.Context) {
		t := readyTenant(ctx)
		Expect(get(ctx, manager.ProbeURL+"/healthz", "")).To(Equal("200 ok"))
		Eventually(get).WithArguments(ctx, manager.ProbeURL+"/readyz", "").Should(Equal("200 ok")) // some watches start late, and must sync

		metrics := manager.MetricsURL + "/metrics"
		Eventually(get).WithArguments(ctx, metrics, "").Should(HavePrefix("401 "))
		Expect(get(ctx, metrics, tokenOf(ctx, t.namespace, "stranger"))).To(HavePrefix("403 "))
		Expect(scrape(ctx, t.namespace)).To(ContainSubstring("controller_runtime_reconcile_total"))
	})

	DescribeTable("does not start with a bad value, and names it", func(ctx context.Context, name, value string) {
		_, err := machine.StartManager(ctx, variables{name: value})
		Expect(err).To(MatchError(And(ContainSubstring("exit status 1"), ContainSubstring(name+": "))))
	},
		Entry(nil, "BUILDERMGR_PACKAGE_CONCURRENCY", "0"),
		Entry(nil, "BUILDER_IMAGE_PULL_POLICY", "Sometimes"),
		Entry(nil, "LEADER_ELECTION_ENABLED", "maybe"),
		Entry(nil, "ENABLE_ISTIO", "maybe"),
		Entry(nil, "FINALIZER_ENABLED", "maybe"),
		Entry(nil, "FISSION_BUILDER_NAMESPACE", "Fission_Builder"),
		Entry(nil, "DISABLE_OWNER_REFERENCES", "maybe"),
		Entry(nil, "WATCH_NAMESPACE", "one,t/wo"),
	)

	It("by default owns its builders, with no finalizer, and leaves Istio alone", func(ctx context.Context) {
		useDefaultManager(ctx)
		t := newTenant(ctx)
		t.env.Spec.AllowAccessToExternalNetwork = true
		deployment, service := builderOf(ctx, t.withBuilder(ctx).env)
		Expect([][]metav1.OwnerReference{deployment.OwnerReferences, service.OwnerReferences}).
			To(HaveEach(ConsistOf(HaveField("UID", t.env.UID))))
		Expect(t.env.Finalizers).To(BeEmpty())
		Expect(deployment.Spec.Template.Annotations).NotTo(HaveKey(istioAnnotation))
		Expect(deployment.Spec.Template.Spec.Containers[0].ImagePullPolicy).To(Equal(corev1.PullIfNotPresent))
	})

	It("obeys BUILDER_IMAGE_PULL_POLICY, ENABLE_ISTIO and DISABLE_OWNER_REFERENCES, and then needs its finalizer", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDER_IMAGE_PULL_POLICY": "Always", "ENABLE_ISTIO": "true", "DISABLE_OWNER_REFERENCES": "true"})
		t := newTenant(ctx)
		t.env.Spec.AllowAccessToExternalNetwork = true
		deployment, service := builderOf(ctx, t.withBuilder(ctx).env)
		Expect(deployment.Spec.Template.Annotations).To(HaveKeyWithValue(istioAnnotation, "false"))
		Expect(deployment.Spec.Template.Spec.Containers[0].ImagePullPolicy).To(Equal(corev1.PullAlways))
		Expect(append(deployment.OwnerReferences, service.OwnerReferences...)).To(BeEmpty())
		Expect(t.env.Finalizers).To(ConsistOf(v1alpha1.BuilderFinalizer))
		Expect(cluster.Delete(ctx, t.env)).To(Succeed())
		awaitGone(ctx, t.env, deployment, service)
	})

	It("with FINALIZER_ENABLED false adds none, and sweeps at its start what a deleted Environment left", func(ctx context.Context) {
		useManager(ctx, variables{"FINALIZER_ENABLED": "false", "DISABLE_OWNER_REFERENCES": "true"})
		t := newTenant(ctx).withBuilder(ctx)
		deployment, service := builderOf(ctx, t.env)
		Expect(t.env.Finalizers).To(BeEmpty())
		stopManager(ctx)
		Expect(cluster.Delete(ctx, t.env)).To(Succeed())
		useDefaultManager(ctx)
		awaitGone(ctx, deployment, service)
	})

	It("serves only WATCH_NAMESPACE, and builds for the default namespace in FISSION_BUILDER_NAMESPACE", func(ctx context.Context) {
		home, watched, ignored := tenantIn(metav1.NamespaceDefault), newTenant(ctx), newTenant(ctx)
		builders := newTenant(ctx).namespace
		useManager(ctx, variables{"WATCH_NAMESPACE": "default, " + watched.namespace, "FISSION_BUILDER_NAMESPACE": builders})
		cluster.MustCreate(ctx, ignored.env)
		ignored.create(ctx, ignored.source("v1"))
		watched.withBuilder(ctx).built(ctx, "v1")
		home.withBuilder(ctx).built(ctx, "v1")
		Expect(ignored.writes()).To(BeEmpty())

		inPlace, _ := builderOf(ctx, watched.env)
		Expect(inPlace.Namespace).To(Equal(watched.namespace))
		deployment, service := builderOf(ctx, home.env)
		Expect(deployment.Namespace).To(Equal(builders))
		Expect(home.env.Finalizers).To(ConsistOf(v1alpha1.BuilderFinalizer))
		Expect(cluster.Delete(ctx, home.env)).To(Succeed())
		awaitGone(ctx, home.env, deployment, service)
	})

	It("runs no more builds than BUILDERMGR_PACKAGE_CONCURRENCY, and no waiting Package holds up another", func(ctx context.Context) {
		useManager(ctx, variables{"BUILDERMGR_PACKAGE_CONCURRENCY": "2"})
		t := newTenant(ctx).withBuilder(ctx)
		t.building(ctx, "first")
		t.building(ctx, "second")
		const moreThanWorkers = 20
		var waiting []*fissionv1.Package
		for i := range moreThanWorkers {
			waiting = append(waiting, t.create(ctx, t.source(fmt.Sprint("next", i))))
		}
		for _, pkg := range waiting {
			await(ctx, pkg, kit.WaitFor(v1alpha1.QueuedReason, "BUILDERMGR_PACKAGE_CONCURRENCY is 2"))
		}
		Expect(t.runs()).To(HaveLen(2))
		t.open()
		for _, pkg := range waiting {
			await(ctx, pkg, kit.BeBuilt())
		}
	})

	It("with LEADER_ELECTION_ENABLED hands a running build to the replica that stood by", func(ctx context.Context) {
		lease := &coordinationv1.Lease{ObjectMeta: named(embedded.Namespace, "builder-manager")}
		useDefaultManager(ctx)
		cluster.DeleteAndWait(ctx, lease) // another spec may have held an election
		t := newTenant(ctx).withBuilder(ctx)
		Expect(cluster.Refresh(ctx, lease)).To(MatchError(ContainSubstring("not found")), "a manager without the setting holds no election")
		settings := variables{"LEADER_ELECTION_ENABLED": "true", "BUILDERMGR_STORAGE_URL": proxy.URL}
		useManager(ctx, settings)
		second, err := machine.StartManager(ctx, settings)
		Expect(err).NotTo(HaveOccurred(), "a replica is ready without leading")
		DeferCleanup(second.Stop)
		pkg := t.building(ctx, "v1")
		Expect(second.Log()).NotTo(ContainSubstring(pkg.Name))

		stopManager(ctx)
		t.open()
		awaitVersion(ctx, pkg, "v1")
		Expect(t.runs()).To(HaveLen(1))
		await(ctx, lease, HaveField("Spec.LeaseTransitions", HaveValue(BeEquivalentTo(1))))
	})
})

// scrape reads the metrics as a new account of the namespace, which it gives the role for that.
func scrape(ctx context.Context, namespace string) (metrics string) {
	GinkgoHelper()
	cluster.MustCreate(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: named("", namespace), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "metrics-reader"},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: "scraper"}},
	})
	Eventually(get).WithArguments(ctx, manager.MetricsURL+"/metrics", tokenOf(ctx, namespace, "scraper")).
		Should(Satisfy(func(answer string) bool { metrics = answer; return strings.HasPrefix(answer, "200 ") }))
	return metrics
}
