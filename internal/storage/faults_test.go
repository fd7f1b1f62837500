package storage_test

import (
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/network"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// stalling returns a client of a server that does its first part and then nothing more.
func stalling(first http.HandlerFunc) *storage.Client {
	done := make(chan struct{})
	client := newClient(serve(func(w http.ResponseWriter, r *http.Request) {
		first(w, r)
		<-done
	}), nil)
	DeferCleanup(func() { close(done) })
	client.StallTimeout = 100 * time.Millisecond
	return client
}

func sendNow(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

var _ = Describe("Client with a faulty server", func() {
	It("gives up on one that never answers", func(ctx SpecContext) {
		client := stalling(func(http.ResponseWriter, *http.Request) {})
		Expect(client.Health(ctx)).To(MatchError(network.ErrStalled))
		for _, size := range []int64{1, 1 << 30} {
			_, err := client.Upload(ctx, "a", "", zeros{}, size)
			Expect(err).To(MatchError(network.ErrStalled))
		}
	}, SpecTimeout(time.Minute))

	It("gives up on one that stops in the middle of a download", func(ctx SpecContext) {
		_, err := get(ctx, stalling(func(w http.ResponseWriter, _ *http.Request) { sendNow(w, "half") }), "a", "x")
		Expect(err).To(MatchError(network.ErrStalled))
	}, SpecTimeout(time.Minute))

	It("stays with transfers that take longer than the stall timeout but move", func(ctx SpecContext) {
		const steps = 30
		client := newClient(serve(func(w http.ResponseWriter, r *http.Request) {
			for range steps {
				time.Sleep(50 * time.Millisecond)
				if r.Method == http.MethodGet {
					sendNow(w, "x")
				}
				_, _ = io.CopyN(io.Discard, r.Body, 2<<20)
			}
			_, _ = io.Copy(io.Discard, r.Body)
			sendNow(w, `{"id":"x"}`)
		}), nil)
		client.StallTimeout = time.Second
		Expect(get(ctx, client, "a", "x")).To(HavePrefix(strings.Repeat("x", steps)))
		Expect(client.Upload(ctx, "a", "", zeros{}, 80<<20)).To(HaveSuffix("id=x"))
	})

	It("hears a 413 from one that hangs up during the upload", func(ctx SpecContext) {
		client := newClient(serve(func(w http.ResponseWriter, _ *http.Request) {
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, "HTTP/1.1 413 Request Entity Too Large\r\nContent-Length: 0\r\n\r\n")
				_ = conn.Close()
			}
		}), nil)
		for range 20 {
			_, err := client.Upload(ctx, "a", "", zeros{}, 300<<20)
			Expect(err).To(MatchError(storage.ErrTooLarge))
			Expect(err).To(MatchError(MatchRegexp(`300\.0 MiB.*256 MiB.*STORAGE_MAX_ARCHIVE_SIZE_MIB`)))
		}
	})

	It("follows no redirect", func(ctx SpecContext) {
		client := newClient(serve(http.RedirectHandler(serve(newStore(0))+"/v1/archive", http.StatusTemporaryRedirect).ServeHTTP), master)
		_, err := client.List(ctx)
		Expect(err).To(MatchError(ContainSubstring("307")))
	})

	It("quotes only the start of an error", func(ctx SpecContext) {
		_, err := newClient(serve(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "broken\n"+strings.Repeat("x", 1<<20), http.StatusBadGateway)
		}), nil).List(ctx)
		Expect(err).To(MatchError(MatchRegexp(`502 Bad Gateway: "broken\\nx{1,600}"$`)))
	})

	It("takes a reply without an id for a failed upload", func(ctx SpecContext) {
		client := newClient(serve(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }), nil)
		_, err := client.Upload(ctx, "a", "", zeros{}, 1)
		Expect(err).To(MatchError(ContainSubstring("no id")))
	})
})
