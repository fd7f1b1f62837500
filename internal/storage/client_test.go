package storage_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/server"
	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

var (
	master = []byte("the current secret")
	quiet  = slog.New(slog.DiscardHandler)
)

func newClient(base string, secret []byte) *storage.Client {
	client, err := storage.NewClient(base, secret)
	Expect(err).NotTo(HaveOccurred())
	return client
}

func newStore(maxBytes int64, masters ...[]byte) http.HandlerFunc {
	store, err := server.New(server.Config{Dir: GinkgoT().TempDir(), Masters: masters, MaxArchiveBytes: maxBytes, Log: quiet})
	Expect(err).NotTo(HaveOccurred())
	return store.ServeHTTP
}

func serve(handler http.HandlerFunc) string {
	web := httptest.NewServer(handler)
	DeferCleanup(web.Close)
	return web.URL
}

func put(ctx context.Context, client *storage.Client, namespace, text string) string {
	GinkgoHelper()
	url, err := client.Upload(ctx, namespace, "", strings.NewReader(text), int64(len(text)))
	Expect(err).NotTo(HaveOccurred())
	id, ok := client.ID(url)
	Expect(ok).To(BeTrue())
	Expect(url).To(Equal(client.BaseURL() + "/v1/archive?id=" + strings.ReplaceAll(id, "/", "%2F")))
	return id
}

func get(ctx context.Context, client *storage.Client, namespace, id string) (string, error) {
	body, err := client.Download(ctx, namespace, id)
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	text, err := io.ReadAll(body)
	return string(text), err
}

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

var _ = Describe("Client", func() {
	DescribeTable("stores, finds, lists and deletes", func(ctx SpecContext, text string, masters [][]byte, secret []byte) {
		client := newClient(serve(newStore(0, masters...)), secret)
		Expect(client.Health(ctx)).To(Succeed())
		id := put(ctx, client, "team-a", text)
		Expect(get(ctx, client, "team-a", id)).To(Equal(text))
		Expect(client.Exists(ctx, "team-a", id)).To(BeTrue())
		Expect(client.List(ctx)).To(ConsistOf(id))

		Expect(client.Delete(ctx, id)).To(Succeed())
		Expect(client.Delete(ctx, id)).To(MatchError(storage.ErrNotFound))
		Expect(client.Exists(ctx, "team-a", id)).To(BeFalse())
		_, err := get(ctx, client, "team-a", id)
		Expect(err).To(MatchError(storage.ErrNotFound))
	},
		Entry("signed", "text\r\n--\r\n", [][]byte{master}, master),
		Entry("unsigned", "text", nil, nil),
		Entry("an empty archive", "", [][]byte{master}, master),
		Entry("with the old secret during a rotation", "text", [][]byte{[]byte("new"), master}, master),
	)

	It("reports a retired or missing secret", func(ctx SpecContext) {
		base := serve(newStore(0, master))
		for _, client := range []*storage.Client{newClient(base, []byte("retired")), newClient(base, nil)} {
			Expect(client.Health(ctx)).To(MatchError(storage.ErrUnauthorized))
			_, err := client.Upload(ctx, "team-a", "", zeros{}, 8<<20)
			Expect(err).To(MatchError(storage.ErrUnauthorized))
		}
	})

	It("does not take any web server for healthy storage", func(ctx SpecContext) {
		Expect(newClient(serve(http.NotFound), master).Health(ctx)).To(MatchError(ContainSubstring("404")))
		agreeable := serve(func(http.ResponseWriter, *http.Request) {})
		Expect(newClient(agreeable, master).Health(ctx)).To(MatchError(ContainSubstring("check the URL")))
	})

	It("refuses another namespace's archive even if the server would give it", func(ctx SpecContext) {
		client := newClient(serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "text") }), nil)
		for _, id := range []string{"/f/_tenant_/b/x", "/f/_tenant_/a/../b/x", "_tenant_//b/x", "_tenant_/./b/x", "_tenant_/ab/x", "../x", ""} {
			_, err := get(ctx, client, "a", id)
			Expect(err).To(MatchError(storage.ErrNotFound), id)
			Expect(client.Exists(ctx, "a", id)).To(BeFalse(), id)
		}
		Expect(get(ctx, client, "a", "/f/_tenant_/a/x")).To(Equal("text"))
		Expect(get(ctx, client, "a", "/f/x")).To(Equal("text"))
	})

	It("remembers that a server knows no namespace keys", func(ctx SpecContext) {
		store := newStore(0, master)
		var tries atomic.Int32
		client := newClient(serve(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(signing.HeaderNamespace) != "" {
				tries.Add(1)
				r.Header.Del(signing.HeaderNamespace)
			}
			store(w, r)
		}), master)
		Expect(get(ctx, client, "team-a", put(ctx, client, "team-a", "text"))).To(Equal("text"))
		Expect(tries.Load()).To(BeEquivalentTo(1))
	})

	It("takes an archive of exactly the cap, and names size, cap and setting above it", func(ctx SpecContext) {
		client := newClient(serve(newStore(1<<20, master)), master)
		id := put(ctx, client, "a", strings.Repeat("x", 1<<20))
		_, err := client.Upload(ctx, "a", "", zeros{}, 1<<20+1)
		Expect(err).To(MatchError(storage.ErrTooLarge))
		Expect(err).To(MatchError(MatchRegexp(`1048577 bytes.*1048576 bytes.*STORAGE_MAX_ARCHIVE_SIZE_MIB`)))
		Expect(client.List(ctx)).To(ConsistOf(id))
	})

	It("refuses content that is shorter than its size", func(ctx SpecContext) {
		_, err := newClient(serve(newStore(0)), nil).Upload(ctx, "a", "", strings.NewReader("abc"), 4)
		Expect(err).To(MatchError(ContainSubstring("last of its 4 bytes")))
	})

	It("moves a large archive both ways in little memory, server included", func(ctx SpecContext) {
		const size = 128 << 20
		client := newClient(serve(newStore(0, master)), master)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		url, err := client.Upload(ctx, "a", "", zeros{}, size)
		Expect(err).NotTo(HaveOccurred())
		id, _ := client.ID(url)
		body, err := client.Download(ctx, "a", id)
		Expect(err).NotTo(HaveOccurred())
		Expect(io.Copy(io.Discard, body)).To(BeEquivalentTo(size))
		Expect(body.Close()).To(Succeed())
		runtime.ReadMemStats(&after)
		Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", size/8))
	})
})
