package integration_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/live"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A setting on the BuilderManager", Label("settings"), func() {
	applied := kit.HaveCondition(v1alpha1.SettingsAppliedCondition, metav1.ConditionTrue, v1alpha1.ActiveReason)
	refused := func(texts ...string) types.GomegaMatcher {
		return kit.HaveCondition(v1alpha1.SettingsAppliedCondition, metav1.ConditionFalse, v1alpha1.InvalidSettingsReason, texts...)
	}
	set := func(ctx context.Context, settings v1alpha1.Settings, outcome types.GomegaMatcher) {
		GinkgoHelper()
		install := kit.BuilderManager()
		cluster.Edit(ctx, install, func() { install.Spec.Settings = settings })
		await(ctx, install, HaveField("Status.ObservedGeneration", install.Generation), outcome)
	}
	limitsEntriesTo := func(ctx context.Context, t *tenant, limit int) {
		GinkgoHelper()
		files := t.source("many")
		for i := range 12 {
			files[fmt.Sprint(i)] = ""
		}
		await(ctx, t.create(ctx, files), HaveField("Status.BuildLog", ContainSubstring(" %d ", limit)), haveStatus(fissionv1.BuildStatusFailed))
	}
	restarts := func() int { return strings.Count(manager.Log(), "Restarting") }
	BeforeEach(func(ctx context.Context) {
		stopManager(ctx)
		useManager(ctx, variables{"BUILDERMGR_MAX_ENTRIES": "9"})
		awaitInstall(ctx, beActive())
		DeferCleanup(set, v1alpha1.Settings{}, applied)
	})

	It("wins over its variable until it is removed, and a running build goes on through the change", func(ctx context.Context) {
		t := newTenant(ctx).withBuilder(ctx)
		running := t.building(ctx, "v1")
		set(ctx, v1alpha1.Settings{MaxEntries: new(int32(7)), BuildTimeout: new(intstr.FromInt32(600))}, applied)
		t.open()
		awaitVersion(ctx, running, "v1")
		Expect(t.runs()).To(HaveLen(1))
		limitsEntriesTo(ctx, t, 7)

		set(ctx, v1alpha1.Settings{}, applied)
		limitsEntriesTo(ctx, t, 9)
		Expect(restarts()).To(Equal(2))
	})

	It("is named if it is wrong, while the last valid ones hold, also for the next manager", func(ctx context.Context) {
		t := newTenant(ctx).withBuilder(ctx)
		set(ctx, v1alpha1.Settings{MaxEntries: new(int32(7))}, applied)
		set(ctx, v1alpha1.Settings{HTTPSProxy: "http://user:hunter2@proxy"}, refused("spec.settings.httpsProxy", live.SecretName))
		set(ctx, v1alpha1.Settings{RegistryEnabled: new(true), MaxArchiveSize: new(intstr.FromString("512m"))},
			refused(`spec.settings.maxArchiveSize: "512m"`, "spec.settings.registryRepositoryPrefix: must be set"))
		Expect(restarts()).To(Equal(1))

		stopManager(ctx)
		useDefaultManager(ctx)
		awaitInstall(ctx, kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, v1alpha1.InvalidSettingsReason))
		limitsEntriesTo(ctx, t, 7)
		Expect(restarts()).To(BeZero())
	})

	It("reaches a replica that does not lead", func(ctx context.Context) {
		elects := variables{"LEADER_ELECTION_ENABLED": "true", "BUILDERMGR_STORAGE_URL": proxy.URL}
		useManager(ctx, elects)
		awaitInstall(ctx, beActive())
		standby, err := machine.StartManager(ctx, elects)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(standby.Stop)
		set(ctx, v1alpha1.Settings{Concurrency: new(int32(2))}, applied)
		Eventually(standby.Log).Should(MatchRegexp(`(?s)"Restarting.*"Starting"`))
	})

	It("gives the manager a host policy, and a proxy whose login comes from the Secret", func(ctx context.Context) {
		logins := make(chan string, 100)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			logins <- r.Header.Get("Proxy-Authorization")
			w.WriteHeader(http.StatusNotFound)
		}))
		DeferCleanup(server.Close)
		secret := &corev1.Secret{ObjectMeta: named(embedded.Namespace, live.SecretName), StringData: map[string]string{
			"HTTP_PROXY": "http://a:b@" + server.Listener.Addr().String() + "\r\n", "PROXY": "misspelt",
		}}
		cluster.MustCreate(ctx, secret)
		DeferCleanup(cluster.DeleteAndWait, secret)
		// This machine, by the one address for which Go does not leave the proxy out.
		const host = "0.0.0.0"
		set(ctx, v1alpha1.Settings{AllowedHosts: []string{"git.example.com", host}}, refused("ignored: PROXY."))

		t := newTenant(ctx).withBuilder(ctx)
		source := &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "proxied")}
		source.Spec.Repository.URL, source.Spec.Environment = "http://"+host+":1/repo.git", t.env.Name
		cluster.MustCreate(ctx, source)
		DeferCleanup(cluster.DeleteAndWait, source)
		Eventually(logins).Should(Receive(Equal("Basic YTpi")))
	})
})
