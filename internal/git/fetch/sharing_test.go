package fetch

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("Sharing", func() {
	It("serves 100 sources with one poll and one clone", func(ctx context.Context) {
		commit, since := repo.Commit(files{"a/f": "", "b/f": ""}), time.Now()
		var group errgroup.Group
		for i := range 100 {
			request := requestFor(commit, []string{"a", "b"}[i%2])
			group.Go(func() error {
				if _, err := fetcher.List(ctx, fmt.Sprint(i%3), request.Remote, since); err != nil {
					return err
				}
				_, err := describeArchive(ctx, request)
				return err
			})
		}
		Expect(group.Wait()).To(Succeed())
		Expect([]int64{server.Listings.Load(), server.Clones.Load()}).To(Equal([]int64{2, 1}), "a clone lists the refs too")
	})

	It("polls again for who asks after a push", func(ctx context.Context) {
		repo.Commit(nil)
		first := gittest.Must(fetcher.List(ctx, "", server.Remote("app", nil), time.Now()))
		pushed := repo.Commit(nil)
		second := gittest.Must(fetcher.List(ctx, "", server.Remote("app", nil), time.Now()))
		Expect(second.Refs.Resolve(gitremote.Selector{})).To(HaveField("Commit", plumbing.NewHash(pushed)))
		Expect(second.Jitter).NotTo(Equal(first.Jitter))
	})

	It("shares nothing with other credentials", func(ctx context.Context) {
		server.SetFront(gittest.Require("Bearer right"))
		request := requestFor(repo.Commit(files{"f": ""}), "")
		for _, token := range []string{"right", "wrong"} {
			request.Remote = server.Remote("app", keys{"bearerToken": token})
			request.Remote.AllowHTTPCredentials = true
			outcome := map[string]OmegaMatcher{"right": Succeed(), "wrong": failWith(v1alpha1.AuthenticationFailedReason, "refused")}[token]
			_, listErr := fetcher.List(ctx, "", request.Remote, time.Time{})
			_, cloneErr := unpack(ctx, request)
			Expect([]error{listErr, cloneErr}).To(HaveEach(outcome))
		}
	})

	It("sends nothing to a host that answered 429, for as long as it asked", func(ctx context.Context) {
		request := requestFor(repo.Commit(nil), "")
		server.SetFront(gittest.Answer(http.StatusTooManyRequests, "Retry-After", "600"))
		for _, name := range []string{"app", "other"} {
			_, err := fetcher.List(ctx, "", server.Remote(name, nil), time.Now())
			Expect(err).To(failWith(v1alpha1.RateLimitedReason, "429"))
			Expect(gitremote.Explain(err).RetryAt).To(BeTemporally("~", time.Now().Add(10*time.Minute), 2*time.Minute))
		}
		Expect(unpack(ctx, request)).Error().To(failWith(v1alpha1.RateLimitedReason, "429"))
		Expect(server.Listings.Load()).To(BeEquivalentTo(1))
	})

	It("doubles the pause when the host does not say how long, until it answers", func() {
		remote := server.Remote("app", nil)
		for _, want := range []time.Duration{2 * time.Second, 4 * time.Second, 8 * time.Second} {
			Expect(fetcher.unlessPaused(remote, func() error { return cause.Errorf(v1alpha1.RateLimitedReason, "") })).NotTo(Succeed())
			Expect(fetcher.pauses[remote.ServerKey()].length).To(Equal(want))
			fetcher.pauses[remote.ServerKey()].refusal.RetryAt = time.Time{}
		}
		Expect(fetcher.unlessPaused(remote, func() error { return nil })).To(Succeed())
		Expect(fetcher.pauses).To(BeEmpty())
	})

	It("keeps no more clones than may run, and leaves turns for other tenants", func(ctx context.Context) {
		settings.Git.Concurrency = 2
		fetcher = New(ctx, settings)
		slow, entered, release := requestFor(repo.Commit(files{"f": ""}), ""), make(chan struct{}, 2), make(chan struct{})
		var group errgroup.Group
		for range 2 {
			group.Go(func() error {
				return fetcher.Checkout(ctx, slow, func(Archive) error { entered <- struct{}{}; <-release; return nil })
			})
		}
		Eventually(entered).WithTimeout(time.Minute).Should(HaveLen(1))
		for range 3 {
			request := requestFor(repo.Commit(nil), "")
			request.Tenant = "other"
			Expect(unpack(ctx, request)).To(HaveKey("f"))
		}
		Expect(entered).To(HaveLen(1))
		close(release)
		Expect(group.Wait()).To(Succeed())
		fetcher.mu.Lock()
		defer fetcher.mu.Unlock()
		Expect(fetcher.clones).To(HaveLen(2))
	})
})
