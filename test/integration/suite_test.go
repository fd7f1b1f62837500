// Package integration_test drives the real manager, storage and agent on the embedded cluster.
package integration_test

import (
	"context"
	"maps"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestIntegration(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	SetDefaultConsistentlyDuration(time.Second / 2)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	EnforceDefaultTimeoutsWhenUsingContexts()
	RunSpecs(t, "Integration")
}

// variables are a manager's settings.
type variables = map[string]string

var (
	machine *embedded.Cluster
	cluster *kit.Cluster
	// The manager and the specs both reach storage through the proxy.
	proxy *storageProxy
	store kit.Storage

	manager          *embedded.Manager
	managerVariables variables
)

var _ = BeforeSuite(func(ctx context.Context) {
	log.SetLogger(GinkgoLogr)
	programs, err := embedded.Prepare(ctx, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	machine, err = embedded.Start(ctx, embedded.Options{Programs: programs, StorageVariables: variables{storage.MaxSizeVariable: "1"}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(machine.Stop)
	cluster, proxy = kit.ConnectTo(machine.Config), newStorageProxy(machine.StorageURL)
	client, err := storage.NewClient(proxy.URL, []byte(machine.StorageSecret))
	Expect(err).NotTo(HaveOccurred())
	store = kit.Storage{Client: client, ClusterURL: proxy.URL}
})

var _ = AfterSuite(func(ctx context.Context) {
	if machine == nil {
		return
	}
	stopManager(ctx)
	var refused []string
	for _, request := range requests() {
		if request.ResponseStatus.Code == http.StatusForbidden && request.Annotations["authorization.k8s.io/decision"] == "forbid" {
			refused = append(refused, request.Verb+" "+request.RequestURI)
		}
	}
	Expect(refused).To(BeEmpty(), "the manager needs rights that config/rbac does not give")
})

var _ = JustAfterEach(func() {
	if manager == nil {
		return
	}
	if log := manager.Log(); CurrentSpecReport().Failed() {
		GinkgoWriter.Println("The manager's log ends with:\n" + log[max(0, len(log)-4000):])
	}
	Expect(manager.Ended()).To(BeFalse(), "the manager has crashed")
})

// useManager makes sure that a manager with just these settings runs. Specs that need the same ones share it.
func useManager(ctx context.Context, settings variables) {
	GinkgoHelper()
	if manager != nil && !manager.Ended() && maps.Equal(settings, managerVariables) {
		return
	}
	stopManager(ctx)
	all := variables{"BUILDERMGR_STORAGE_URL": proxy.URL}
	maps.Copy(all, settings)
	started, err := machine.StartManager(ctx, all)
	Expect(err).NotTo(HaveOccurred())
	manager, managerVariables = started, settings
	// A manager is ready before it has created this, and the spec that runs first may edit it at once.
	Eventually(cluster.Refresh).WithArguments(ctx, kit.BuilderManager()).Should(Succeed())
}

func useDefaultManager(ctx context.Context) {
	GinkgoHelper()
	useManager(ctx, nil)
}

func stopManager(ctx context.Context) {
	GinkgoHelper()
	if old := manager; old != nil {
		manager = nil
		Expect(old.Stop(ctx)).To(Succeed())
	}
}

func killManager() {
	manager.Kill()
	manager = nil
}

func requests() []auditv1.Event {
	GinkgoHelper()
	events, err := machine.ManagerRequests()
	Expect(err).NotTo(HaveOccurred())
	return events
}
