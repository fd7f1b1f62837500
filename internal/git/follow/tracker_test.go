package follow

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitfetch "github.com/buildermgr/builder-manager/internal/git/fetch"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/storage"
	storageserver "github.com/buildermgr/builder-manager/internal/storage/server"
	"github.com/buildermgr/builder-manager/test/gittest"
)

func TestFollow(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Following Git sources")
}

func newSource(url string) *v1alpha1.GitSource {
	return &v1alpha1.GitSource{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "app", UID: "uid", Generation: 1},
		Spec:       v1alpha1.GitSourceSpec{Repository: v1alpha1.GitRepository{URL: url, Path: "a"}, Environment: "shell", Interval: "1h"},
	}
}

var _ = Describe("A Tracker", func() {
	var (
		tracker *Tracker
		server  *gittest.Server
		store   *storage.Client
		repo    gittest.Repo
		source  *v1alpha1.GitSource
	)
	restart := func() {
		settings := config.Defaults()
		settings.Hosts = gittest.Loopback()
		tracker = &Tracker{
			Config: &settings, Fetcher: gitfetch.New(GinkgoT().Context(), &settings), Platform: &platform.Platform{},
			Progressed: func(types.NamespacedName) {},
		}
		tracker.Platform.Set(platform.State{Active: true, Storage: store})
	}
	settled := func(ctx context.Context) (view View) {
		GinkgoHelper()
		Eventually(func() time.Duration { view = tracker.Follow(ctx, source, false); return view.NextIn }).ShouldNot(BeZero())
		return view
	}
	checkNow := func(ctx context.Context) View {
		GinkgoHelper()
		source.Annotations = map[string]string{v1alpha1.CheckNowAnnotation: rand.Text()}
		return settled(ctx)
	}
	BeforeEach(func() {
		service := httptest.NewServer(gittest.Must(storageserver.New(storageserver.Config{Dir: GinkgoT().TempDir(), MaxArchiveBytes: 1 << 20})))
		DeferCleanup(service.Close)
		store, server = gittest.Must(storage.NewClient(service.URL, nil)), gittest.ServeHTTP((*httptest.Server).Start)
		repo, source = server.Repo("app"), newSource(server.URL+"/app")
		repo.Commit(gittest.Files{"a/f": "1"})
		restart()
	})

	It("stores a new archive only for a changed folder, or a lost one", func(ctx context.Context) {
		first := settled(ctx)
		Expect(first.Source.Origin).To(Equal(server.URL + "/app@" + first.Commit))
		elsewhere := repo.Commit(gittest.Files{"b/f": ""})
		Expect(checkNow(ctx)).To(And(HaveField("Commit", elsewhere), HaveField("Source", first.Source)))
		id, _ := store.ID(first.Source.URL)
		Expect(store.Delete(ctx, id)).To(Succeed())
		Expect(checkNow(ctx).Source).To(And(HaveField("URL", Not(Equal(first.Source.URL))), HaveField("SHA256", first.Source.SHA256)))
		repo.Commit(gittest.Files{"a/f": "2"})
		source.Status.LastPushTime = new(metav1.NowMicro())
		Expect(settled(ctx).Source.Content).NotTo(Equal(first.Source.Content))
	})

	It("clones nothing after a restart, and keeps the archive while the server is away", func(ctx context.Context) {
		first := settled(ctx)
		source.Status = v1alpha1.GitSourceStatus{Branch: first.Branch, Commit: first.Commit, Source: first.Source}
		restart()
		Expect(settled(ctx).Fetched).To(Equal(first.Fetched))
		Expect(server.Clones.Load()).To(BeEquivalentTo(1))
		server.SetFront(gittest.Answer(http.StatusTooManyRequests, "Retry-After", "600"))
		Expect(checkNow(ctx)).To(And(HaveField("Fetched", first.Fetched), HaveField("Failure.Message", ContainSubstring("the default branch")),
			HaveField("NextIn", BeNumerically(">", 8*time.Minute))))
	})

	It("does not clone a hopeless commit on every poll", func(ctx context.Context) {
		source.Spec.Repository.Path = "absent"
		Expect(settled(ctx).Failure.Reason).To(Equal(v1alpha1.PathNotFoundReason))
		tracker.Fetcher = gitfetch.New(ctx, tracker.Config) // without the clone
		tracker.Follow(ctx, source, true)
		Expect(settled(ctx).Failure.Reason).To(Equal(v1alpha1.PathNotFoundReason))
		Expect(server.Clones.Load()).To(BeEquivalentTo(1))
	})

	It("clones nothing while there is no storage", func(ctx context.Context) {
		tracker.Platform.Set(platform.State{Active: true})
		Expect(settled(ctx).Failure.Reason).To(Equal(v1alpha1.StorageNotReadyReason))
		Expect(server.Clones.Load()).To(BeZero())
	})

	It("shows a clone that is under way, and drops it for a changed spec", func(ctx context.Context) {
		release := make(chan struct{})
		defer close(release)
		server.SetFront(func(_ http.ResponseWriter, request *http.Request) bool {
			if request.Method == http.MethodPost {
				<-release
			}
			return false
		})
		Eventually(tracker.Follow).WithArguments(ctx, source, false).Should(HaveField("Fetching", repo.Git("rev-parse", "HEAD")))
		source.Spec.Repository.Branch = "other"
		Expect(settled(ctx)).To(And(HaveField("Fetching", ""), HaveField("Failure.Reason", v1alpha1.BranchNotFoundReason)))
	})

	DescribeTable("sends a Secret nowhere", func(ctx context.Context, name, hosts string, kind corev1.SecretType, text string) {
		tracker.Secrets = Secrets{HoldsKey: func(name string) bool { return name == "keys" },
			Live: fake.NewClientBuilder().WithObjects(&corev1.Secret{
				ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: name, Annotations: map[string]string{v1alpha1.GitHostsAnnotation: hosts}},
				Type:       kind, Data: map[string][]byte{"password": []byte("pw")},
			}).Build()}
		source.Spec.Repository.AuthSecretRef, source.Spec.Repository.InsecureAllowHTTPCredentials = &v1alpha1.SecretReference{Name: name}, true
		Expect(settled(ctx).Failure).To(And(HaveField("Reason", v1alpha1.SecretNotUsableReason), HaveField("Message", ContainSubstring(text))))
		Expect(server.Listings.Load()).To(BeZero())
	},
		Entry("that lists another host", "login", "example.com", corev1.SecretTypeOpaque, "git-hosts=127.0.0.1"),
		Entry("that holds signing keys", "keys", "127.0.0.1", corev1.SecretTypeOpaque, "signing key"),
		Entry("that holds an API token", "login", "127.0.0.1", corev1.SecretTypeServiceAccountToken, "API token"),
	)
})

var _ = DescribeTable("The next check", func(reason string, failures int, want time.Duration) {
	now := time.Now()
	last := result{failure: *cause.Errorf(reason, ""), failures: failures, polled: now, ended: now, jitter: 0.5}
	Expect(last.next(time.Minute).Sub(now)).To(Equal(want + want/20))
},
	Entry(nil, "", 0, time.Minute), Entry(nil, v1alpha1.BranchNotFoundReason, 9, time.Minute),
	Entry(nil, v1alpha1.ServerUnavailableReason, 1, 5*time.Second), Entry(nil, v1alpha1.ServerUnavailableReason, 3, 20*time.Second),
	Entry(nil, v1alpha1.AuthenticationFailedReason, 1000, 5*time.Minute),
)
