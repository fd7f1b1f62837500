package integration_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
)

// storageProxy passes requests on to storage, except those that a spec makes it spoil.
type storageProxy struct {
	*httptest.Server
	// spoil reports whether it has dealt with the request.
	spoil   atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	uploads atomic.Int32
}

func forwardTo(address string) *httputil.ReverseProxy {
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(address)))
	forward.ErrorLog = log.New(GinkgoWriter, "proxy: ", 0)
	return forward
}

func newStorageProxy(storageURL string) *storageProxy {
	p, forward := &storageProxy{}, forwardTo(storageURL)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isUpload(r) {
			p.uploads.Add(1)
		}
		if spoil := p.spoil.Load(); spoil == nil || !(*spoil)(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	DeferCleanup(p.Close)
	return p
}

func isUpload(r *http.Request) bool { return r.Method == http.MethodPost }

func anyRequest(*http.Request) bool { return true }

// answer gives the matching requests to the handler, until mend is called or the spec ends.
func (p *storageProxy) answer(matches func(*http.Request) bool, handler http.HandlerFunc) {
	p.spoil.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		if matches(r) {
			handler(w, r)
		}
		return matches(r)
	}))
	DeferCleanup(p.mend)
}

func (p *storageProxy) mend() { p.spoil.Store(nil) }

func refuse(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	http.Error(w, "closed for repairs", http.StatusServiceUnavailable)
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// onlyOnce refuses later requests, so that a retry does not have to be waited out too.
func onlyOnce(handler http.HandlerFunc) http.HandlerFunc {
	var used atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		if used.Swap(true) {
			refuse(w, r)
			return
		}
		handler(w, r)
	}
}
