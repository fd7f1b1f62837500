package integration_test

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
)

// serve gives a source URL that carries a password and a signature.
func serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	DeferCleanup(server.Close)
	return strings.Replace(server.URL, "//", "//user:hushhush@", 1) + "/source.zip?signature=hushhush"
}

func file(content []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func zipInOrder(files kit.Files, names ...string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, name := range names {
		entry, err := archive.Create(name)
		Expect(err).NotTo(HaveOccurred())
		Expect(io.WriteString(entry, files[name])).To(Equal(len(files[name])))
	}
	Expect(archive.Close()).To(Succeed())
	return buffer.Bytes()
}

var _ = Describe("A source", func() {
	var t *tenant
	BeforeEach(func(ctx context.Context) { t = readyTenant(ctx) })

	expectNoCredentials := func(ctx context.Context, pkg *fissionv1.Package) {
		GinkgoHelper()
		events := &eventsv1.EventList{}
		Expect(cluster.List(ctx, events, client.InNamespace(t.namespace))).To(Succeed())
		Expect(json.Marshal([]any{pkg.Status, cluster.Builds(ctx, pkg), events})).NotTo(ContainSubstring("hushhush"))
		Expect(machine.PodLog(cluster.ReadyPod(ctx, t.namespace, nil))).NotTo(ContainSubstring("hushhush"))
		Expect(manager.Log()).NotTo(ContainSubstring("hushhush"))
	}

	It("is fetched from a URL, with its credentials and without our storage signature", func(ctx context.Context) {
		content := kit.Zip(t.source("v1"))
		var seen atomic.Pointer[http.Request]
		address := serve(func(w http.ResponseWriter, r *http.Request) {
			seen.Store(r.Clone(ctx))
			file(content)(w, r)
		})
		pkg := t.createFrom(ctx, fissionv1.URLArchive(address, checksum(content)))
		awaitVersion(ctx, pkg, "v1")
		_, password, _ := seen.Load().BasicAuth()
		Expect([]string{password, seen.Load().URL.Query().Get("signature")}).To(HaveEach("hushhush"))
		Expect(seen.Load().Header).NotTo(HaveKey(HavePrefix("X-Fission")))
		history(ctx, pkg, succeeded)
		expectNoCredentials(ctx, pkg)
	})

	DescribeTable("at a bad URL fails at once, with the cause and no credentials",
		func(ctx context.Context, handler http.HandlerFunc, sum string, reason protocol.Reason, text string) {
			pkg := t.createFrom(ctx, fissionv1.URLArchive(serve(handler), sum))
			await(ctx, pkg, kit.HaveFailed(reason, text))
			history(ctx, pkg, failed)
			expectNoCredentials(ctx, pkg)
		},
		Entry("404", http.HandlerFunc(http.NotFound), "", protocol.SourceNotFound, "404"),
		Entry("a login page", file([]byte("<!DOCTYPE html><html><body>Sign in</body></html>")), "", protocol.SourceInvalid, "HTML"),
		Entry("a wrong checksum", file([]byte("new")), checksum([]byte("old")), protocol.ChecksumMismatch, checksum([]byte("new"))),
	)

	It("is fetched again after its host was briefly in trouble", func(ctx context.Context) {
		content := kit.Zip(t.source("v1"))
		var calls atomic.Int32
		pkg := t.createFrom(ctx, fissionv1.URLArchive(serve(func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) == 1 {
				refuse(w, r)
				return
			}
			file(content)(w, r)
		}), ""))
		awaitVersion(ctx, pkg, "v1")
		Expect(t.runs()).To(HaveLen(1))
	})

	It("is read from storage", func(ctx context.Context) {
		awaitVersion(ctx, t.createFrom(ctx, store.Put(ctx, t.namespace, kit.Zip(t.source("v1")))), "v1")
	})

	It("is not read from another namespace's part of storage", func(ctx context.Context) {
		pkg := t.createFrom(ctx, store.Put(ctx, "neighbour", kit.Zip(t.source("v1"))))
		await(ctx, pkg, kit.HaveFailed(protocol.SourceNotFound, t.namespace))
		Expect(t.runs()).To(BeEmpty())
	})

	It("zipped in another order builds nothing and rolls no Function", func(ctx context.Context) {
		pkg := t.built(ctx, "v1")
		fn := kit.Function(pkg, "hello")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, beServed(pkg))
		archive, stamp := pkg.Spec.Deployment, fn.Spec.Package.Ref.Stamp

		reordered := zipInOrder(t.source("v1"), "version", "build.sh")
		Expect(reordered).NotTo(Equal(pkg.Spec.Source.Literal))
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source.Literal = reordered })
		await(ctx, pkg, kit.BeBuilt())
		Expect(pkg.Spec.Deployment).To(Equal(archive))
		Expect(t.runs()).To(HaveLen(1))
		awaitFunctions(ctx, pkg)
		stays(ctx, fn, haveStamp(stamp), beServed(pkg))
	})
})
