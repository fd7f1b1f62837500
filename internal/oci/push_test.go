package oci_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// declaring is a zip whose only entry holds content, and claims these sizes.
func declaring(content string, packed, unpacked uint64) []byte {
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	must(io.WriteString(must(writer.CreateRaw(&zip.FileHeader{Name: "a", CompressedSize64: packed, UncompressedSize64: unpacked})), content))
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

// crowded is a zip whose directory holds count headers, and declares one.
func crowded(count int) []byte {
	one := zipOf(file("a", ""))
	start, end := bytes.Index(one, []byte("PK\x01\x02")), bytes.Index(one, []byte("PK\x05\x06"))
	binary.LittleEndian.PutUint32(one[end+12:], uint32((end-start)*count))
	return bytes.Join([][]byte{one[:start], bytes.Repeat(one[start:end], count), one[end:]}, nil)
}

func noise(size int) string {
	content := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	return string(content)
}

var _ = Describe("Push", func() {
	var r *testRegistry
	BeforeEach(func() { r = newRegistry() })

	It("makes the image that function pods read", func(ctx context.Context) {
		long := "lib/" + strings.Repeat("é", 100)
		content := zipOf(file("lib.txt", "beside"), item{"run", "#!/bin/sh", fs.ModeSetuid | 0o755}, file(long, "deep"), folder("empty"))
		tag, digest, err := oci.Push(ctx, bytes.NewReader(content), int64(len(content)), r.repository(), r.access)
		Expect(err).NotTo(HaveOccurred())
		Expect(digest).To(MatchRegexp(`^sha256:%s[0-9a-f]{52}$`, tag))

		image := must(remote.Image(must(name.NewTag(r.repository()+":"+tag)), r.options()...))
		Expect(validate.Image(image)).To(Succeed())
		Expect(must(image.Digest()).String()).To(Equal(digest))
		Expect(image.Manifest()).To(And(
			HaveField("MediaType", types.OCIManifestSchema1), HaveField("Config.MediaType", types.OCIConfigJSON),
			HaveField("Layers", HaveExactElements(HaveField("MediaType", types.OCILayer)))))

		layer := must(io.ReadAll(must(must(image.Layers())[0].Uncompressed())))
		Expect(readTar(bytes.NewReader(layer))).To(Equal([]item{
			folder("empty"), folder("lib"), file(long, "deep"), file("lib.txt", "beside"), {"run", "#!/bin/sh", 0o755},
		}))
		for entries := tar.NewReader(bytes.NewReader(layer)); ; {
			header, err := entries.Next()
			if err != nil {
				break
			}
			Expect([]int64{header.ModTime.Unix(), int64(header.Uid), int64(header.Gid)}).To(HaveEach(int64(0)))
		}
		Expect(readTar(mutate.Extract(image))).To(HaveLen(5))
	})

	It("gives one digest to the same files, in any order", func(ctx context.Context) {
		first := must(r.push(ctx, zipOf(folder("a"), file("a/b", "1"), file("c", "2"))))
		Expect(r.push(ctx, zipOf(file("c", "2"), file("a/b", "1")))).To(Equal(first))
		Expect(r.push(ctx, zipOf(file("c", "3"), file("a/b", "1")))).NotTo(Equal(first))
	})

	It("takes what the agent packs", func(ctx context.Context) {
		output, large := GinkgoT().TempDir(), noise(200_000)
		Expect(os.WriteFile(filepath.Join(output, "large"), []byte(large), 0o700)).To(Succeed())
		Expect(os.Symlink("large", filepath.Join(output, "link"))).To(Succeed())
		var packed bytes.Buffer
		must(archive.Pack(ctx, output, &packed, archive.PackOptions{}))
		Expect(r.pull(ctx, must(r.push(ctx, packed.Bytes())), "", 0)).To(Equal([]item{{"large", large, 0o755}, {"link", large, 0o755}}))
	})

	DescribeTable("refuses a name", func(ctx context.Context, name string) {
		Expect(r.push(ctx, zipOf(file(name, "")))).Error().To(failAs(oci.ErrInvalid, "cannot hold the name"))
	},
		EntryDescription("%.30q"),
		Entry(nil, "/etc/x"), Entry(nil, "../x"), Entry(nil, "a/../../x"), Entry(nil, "./a"), Entry(nil, "a//b"), Entry(nil, ""),
		Entry(nil, "a\x00b"), Entry(nil, `..\x`), Entry(nil, `\x`), Entry(nil, "c:x"), Entry(nil, "a/.wh.b"),
		Entry(nil, strings.Repeat("a/", 2048)+"a"),
	)

	DescribeTable("refuses before any request", func(ctx context.Context, content func() []byte, kind error, text string) {
		Expect(r.push(ctx, content())).Error().To(failAs(kind, text))
		Expect(r.takeRequests()).To(BeEmpty())
	},
		Entry("what is no zip", func() []byte { return []byte("a jar, or so") }, oci.ErrInvalid, "not a sound zip"),
		Entry("an empty zip", func() []byte { return zipOf() }, oci.ErrInvalid, "empty"),
		Entry("a link", func() []byte { return zipOf(item{"a", "b", fs.ModeSymlink}) }, oci.ErrInvalid, "is a link"),
		Entry("a pipe", func() []byte { return zipOf(item{"a", "", fs.ModeNamedPipe}) }, oci.ErrInvalid, "special file"),
		Entry("a name twice", func() []byte { return zipOf(file("a", ""), file("a", "")) }, oci.ErrInvalid, "twice"),
		Entry("a file below a file", func() []byte { return zipOf(file("a", ""), file("a/b/c", "")) }, oci.ErrInvalid, "both"),
		Entry("a file over a folder", func() []byte { return zipOf(file("a/b", ""), file("a", "")) }, oci.ErrInvalid, "twice"),
		Entry("more than pods unpack", func() []byte { return declaring("x", 1, 2<<30+1) }, oci.ErrTooLarge, "2 GiB"),
		Entry("entries that overlap", func() []byte { return declaring("x", 1<<20, 1) }, oci.ErrInvalid, "overlap"),
		Entry("a directory without end", func() []byte { return crowded(510_000) }, oci.ErrTooLarge, "500000 files"),
		Entry("names that imply too many folders", func() []byte {
			var items []item
			for i := range 40 {
				items = append(items, file(fmt.Sprint(i, strings.Repeat("/a", 2000)), ""))
			}
			return zipOf(items...)
		}, oci.ErrTooLarge, "of their names"),
	)

	DescribeTable("publishes nothing of an entry", func(ctx context.Context, content func() []byte) {
		Expect(r.push(ctx, content())).Error().To(failAs(oci.ErrInvalid, "not a sound zip"))
		Expect(r.takeRequests()).NotTo(ContainElement(HavePrefix("PUT")))
	},
		Entry("that is longer than it says", func() []byte { return declaring("longer", 6, 2) }),
		Entry("that is shorter than it says", func() []byte { return declaring("x", 1, 2) }),
		Entry("that is damaged", func() []byte { return bytes.Replace(zipOf(file("a", "sound")), []byte("sound"), []byte("wrong"), 1) }),
	)

	DescribeTable("tells a registry that is full", func(ctx context.Context, status int, reply string, full bool) {
		r.answer("POST", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, reply, status) })
		_, err := r.push(ctx, zipOf(file("a", "1")))
		Expect(err).To(MatchError(ContainSubstring(fmt.Sprint(status))))
		Expect(errors.Is(err, oci.ErrFull)).To(Equal(full))
	},
		Entry("by its status", http.StatusInsufficientStorage, "", true),
		Entry("by its words", http.StatusForbidden, `{"errors": [{"code": "DENIED", "message": "over the project's quota"}]}`, true),
		Entry("from one that refuses", http.StatusForbidden, `{"errors": [{"code": "DENIED"}]}`, false),
	)

	DescribeTable("tells a registry's refusals apart, in mid-upload too", func(ctx context.Context, method string, status int, kind error) {
		r.answer(method, func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			w.WriteHeader(status)
		})
		Expect(r.push(ctx, zipOf(file("a", noise(200_000))))).Error().To(failAs(kind, fmt.Sprint(status)))
	},
		EntryDescription("%s gives %d: %v"),
		Entry(nil, "POST", http.StatusForbidden, oci.ErrUnauthorized),
		Entry(nil, "PATCH", http.StatusRequestEntityTooLarge, oci.ErrTooLarge),
		Entry(nil, "PATCH", http.StatusBadGateway, nil),
		Entry(nil, "PUT /v2/team/app/manifests", http.StatusServiceUnavailable, nil),
	)

	It("may be retried after a connection that breaks", func(ctx context.Context) {
		content := zipOf(file("a", noise(1<<20)))
		r.answer("PATCH", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		Expect(r.push(ctx, content)).Error().To(failAs(nil, "pushing to "+r.repository()))
		r.answer("PATCH", r.open.ServeHTTP)
		Expect(r.push(ctx, content)).To(HavePrefix("sha256:"))
	}, SpecTimeout(2*time.Minute))
})

var _ = DescribeTable("Attach stores provenance that a client finds", func(ctx context.Context, referrersAPI bool) {
	r := newRegistry(registry.WithReferrersSupport(referrersAPI))
	digest := must(r.push(ctx, zipOf(file("a", "1"))))
	started := time.Date(2026, 1, 2, 4, 4, 5, 0, time.FixedZone("", 3600))
	provenance := oci.Provenance{
		Package: "team/app", BuildID: "build-1", Command: `sh -c "make"`, BuilderImage: "reg.example/go@sha256:b1",
		SourceURI: "https://ada:" + password + "@files.example/app.zip?signature=" + password, SourceDigest: "51", ContentDigest: "sha256:c1",
		Commit: "ssh://git@git.example/app.git@abc123", OperatorVersion: "1.2.3", Started: started, Finished: started.Add(time.Minute),
	}
	Expect(oci.Attach(ctx, r.repository(), digest, provenance, r.access)).To(Succeed())
	Expect(oci.Attach(ctx, r.repository(), digest, provenance, r.access)).To(Succeed(), "a retry adds nothing")

	repo := must(name.NewRepository(r.repository()))
	referrers := func() []string {
		var statements []string
		for _, referrer := range must(must(remote.Referrers(repo.Digest(digest), r.options()...)).IndexManifest()).Manifests {
			Expect(referrer.ArtifactType).To(Equal("application/vnd.in-toto+json"))
			layers := must(must(remote.Image(repo.Digest(referrer.Digest.String()), r.options()...)).Layers())
			statements = append(statements, string(must(io.ReadAll(must(layers[0].Compressed())))))
		}
		return statements
	}
	Expect(referrers()).To(HaveExactElements(MatchJSON(fmt.Sprintf(`{
		"_type": "https://in-toto.io/Statement/v1", "subject": [{"name": %q, "digest": {"sha256": %q}}],
		"predicateType": "https://slsa.dev/provenance/v1",
		"predicate": {
			"buildDefinition": {
				"buildType": "https://buildermgr.dev/package-build/v1",
				"externalParameters": {"package": "team/app", "command": "sh -c \"make\""},
				"resolvedDependencies": [
					{"name": "source", "uri": "https://files.example/app.zip", "digest": {"sha256": "51"}},
					{"name": "source-content", "digest": {"sha256": "c1"}},
					{"name": "builder-image", "uri": "reg.example/go", "digest": {"sha256": "b1"}},
					{"name": "commit", "uri": "ssh://git.example/app.git", "digest": {"gitCommit": "abc123"}}]},
			"runDetails": {
				"builder": {"id": "https://buildermgr.dev/builder-manager", "version": {"builder-manager": "1.2.3"}},
				"metadata": {"invocationId": "build-1", "startedOn": "2026-01-02T03:04:05Z", "finishedOn": "2026-01-02T03:05:05Z"}}}}`,
		r.repository(), strings.TrimPrefix(digest, "sha256:")))))

	Expect(oci.Attach(ctx, r.repository(), digest, oci.Provenance{BuildID: "build-2", SourceURI: "literal bytes"}, r.access)).To(Succeed())
	Expect(referrers()).To(ConsistOf(ContainSubstring("build-1"), And(ContainSubstring("build-2"), Not(ContainSubstring("resolvedDep")))))
	Expect(oci.Attach(ctx, r.repository(), otherDigest, provenance, r.access)).To(failAs(oci.ErrNotFound, "404"))
},
	Entry("by the referrers API", true), Entry("by the fallback tag", false),
)

// BenchmarkPush shows that memory does not grow with the archive. Its registry discards layers.
func BenchmarkPush(b *testing.B) {
	RegisterTestingT(b)
	var pushed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		w.Header().Set("Location", "/upload")
		statuses := map[string]int{"GET": 200, "HEAD": 404, "POST": 202, "PATCH": 202, "PUT": 201}
		if request.Method == http.MethodHead && strings.Contains(request.URL.Path, "/blobs/") && pushed.Load() {
			return
		}
		pushed.Store(request.Method == http.MethodPut || pushed.Load())
		w.WriteHeader(statuses[request.Method])
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	access := oci.Access{InsecureHosts: []string{host}, Hosts: hostpolicy.Unrestricted()}
	for _, size := range []int{1 << 20, 64 << 20} {
		content := zipOf(file("a", noise(size)))
		b.Run(fmt.Sprint(size>>20, "MiB"), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				pushed.Store(false)
				Expect(oci.Push(b.Context(), bytes.NewReader(content), int64(len(content)), host+"/app", access)).Error().To(Succeed())
			}
		})
	}
}
