package integration_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// heldWatch is a stream of events that passes nothing on while its lock is held.
type heldWatch struct {
	io.ReadCloser
	lock *sync.RWMutex
}

func (w heldWatch) Read(buffer []byte) (int, error) {
	n, err := w.ReadCloser.Read(buffer)
	w.lock.RLock()
	defer w.lock.RUnlock()
	return n, err
}

// useManagerWithSlowWatch starts a manager that hears nothing of one resource from hold until release, or the spec's end.
func useManagerWithSlowWatch(ctx context.Context, resource string) (hold func() (release func())) {
	GinkgoHelper()
	lock := &sync.RWMutex{}
	forward := forwardTo(machine.Config.Host)
	forward.Transport = must(rest.TransportFor(machine.Config))
	forward.ModifyResponse = func(response *http.Response) error {
		if asked := response.Request.URL; path.Base(asked.Path) == resource && asked.Query().Has("watch") {
			response.Body = heldWatch{response.Body, lock}
		}
		return nil
	}
	server := httptest.NewServer(forward)
	DeferCleanup(server.Close)
	DeferCleanup(stopManager)

	kubeconfig := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}}, CurrentContext: "proxy",
	}, kubeconfig)).To(Succeed())
	useManager(ctx, variables{"KUBECONFIG": kubeconfig})
	return func() func() {
		lock.Lock()
		release := sync.OnceFunc(lock.Unlock)
		DeferCleanup(release)
		return release
	}
}

// Each kind has a watch of its own, so a Package can reach the manager before an earlier edit of its Environment does.
var _ = Describe("A Package that overtakes an edit of its Environment", func() {
	var (
		t       *tenant
		release func()
	)
	BeforeEach(func(ctx context.Context) {
		holdWatch := useManagerWithSlowWatch(ctx, "environments")
		t = newTenant(ctx).withBuilder(ctx)
		t.built(ctx, "v1")
		release = holdWatch()
	})

	DescribeTable("waits for the edit, and takes no result from before it", func(ctx context.Context, edit func()) {
		cluster.Edit(ctx, t.env, edit)
		pkg := t.create(ctx, t.source("v1"))
		await(ctx, pkg, HaveField("Status.Conditions", Not(BeEmpty())))
		stays(ctx, pkg, kit.WaitFor(v1alpha1.BuilderStartingReason, t.env.Name))

		release()
		awaitVersion(ctx, pkg, "v1")
		Expect(t.runs()).To(HaveLen(2))
	},
		Entry("if it is of the spec", func() { t.env.Spec.ImagePullSecret = "login" }),
		Entry("if it is of an option", func() { kit.Annotated(t.env, v1alpha1.IsolationAnnotation, "pod") }),
	)

	It("does not wait for an edit that means nothing to a build", func(ctx context.Context) {
		cluster.Annotate(ctx, t.env, "example.com/owner", "team")
		t.built(ctx, "v2")
	})
})
