package oci_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

func TestOCI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Registries")
}

const user, password = "ada", "open-sesame"

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// failAs matches an error of that kind alone, or of no kind if it is nil, that says text and holds no password.
func failAs(kind error, text string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{MatchError(ContainSubstring(text)), Not(MatchError(ContainSubstring(password)))}
	for _, other := range []error{oci.ErrNotFound, oci.ErrUnauthorized, oci.ErrInvalid, oci.ErrTooLarge} {
		if errors.Is(other, kind) {
			matchers = append(matchers, MatchError(other))
		} else {
			matchers = append(matchers, Not(MatchError(other)))
		}
	}
	return And(matchers...)
}

// interceptor reports whether it has answered the request.
type interceptor func(http.ResponseWriter, *http.Request) bool

// testRegistry wants a password. access is all that it takes to use it.
type testRegistry struct {
	*httptest.Server
	host   string
	access oci.Access
	// open is the same registry with no password and no interceptor.
	open http.Handler

	mu        sync.Mutex
	intercept interceptor
	requests  []string
}

func startRegistry(start func(*httptest.Server), options ...registry.Option) *testRegistry {
	quiet := log.New(io.Discard, "", 0)
	r := &testRegistry{open: registry.New(append(options, registry.Logger(quiet))...)}
	r.Server = httptest.NewUnstartedServer(r)
	r.Config.ErrorLog = quiet
	start(r.Server)
	DeferCleanup(r.Close)
	r.host = r.Listener.Addr().String()
	r.access = oci.Access{
		DockerConfigs: [][]byte{dockerConfig(r.host, password)},
		Hosts:         hostpolicy.Policy{Allow: must(hostpolicy.ParseRules("127.0.0.1"))},
	}
	if r.TLS != nil {
		r.access.CABundle = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw})
	}
	return r
}

func newRegistry(options ...registry.Option) *testRegistry {
	return startRegistry((*httptest.Server).StartTLS, options...)
}

func dockerConfig(key, password string) []byte {
	return fmt.Appendf(nil, `{"auths":{%q:{"username":%q,"password":%q}}}`, key, user, password)
}

func (r *testRegistry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.Path)
	intercept := r.intercept
	r.mu.Unlock()
	if intercept != nil && intercept(w, request) {
		return
	}
	if givenUser, givenPassword, _ := request.BasicAuth(); givenUser != user || givenPassword != password {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	r.open.ServeHTTP(w, request)
}

// answer gives handler the requests whose "METHOD /path" holds text.
func (r *testRegistry) answer(text string, handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
		matches := strings.Contains(request.Method+" "+request.URL.Path, text)
		if matches {
			handler(w, request)
		}
		return matches
	}
}

// takeRequests returns those since the last call.
func (r *testRegistry) takeRequests() (requests []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests, r.requests = r.requests, nil
	return requests
}

func (r *testRegistry) options() []remote.Option {
	return []remote.Option{remote.WithTransport(r.Client().Transport), remote.WithAuth(&authn.Basic{Username: user, Password: password})}
}

// put stores an image or an index as app:v1, and returns its digest.
func (r *testRegistry) put(artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
},
) string {
	GinkgoHelper()
	Expect(remote.Push(must(name.NewTag(r.image())), artifact, r.options()...)).To(Succeed())
	r.takeRequests()
	return must(artifact.Digest()).String()
}

func (r *testRegistry) repository() string { return r.host + "/team/app" }
func (r *testRegistry) image() string      { return r.repository() + ":v1" }

func (r *testRegistry) push(ctx context.Context, archive []byte) (digest string, err error) {
	_, digest, err = oci.Push(ctx, bytes.NewReader(archive), int64(len(archive)), r.repository(), r.access)
	return digest, err
}

// item is an entry of a zip or a tar. A link's content is its target.
type item struct {
	name, content string
	mode          fs.FileMode
}

// hardLink is a mode that only a tar can hold.
const hardLink = fs.ModeIrregular

func file(name, content string) item { return item{name, content, 0o644} }
func folder(name string) item        { return item{name + "/", "", fs.ModeDir | 0o755} }

func zipOf(items ...item) []byte {
	GinkgoHelper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for _, it := range items {
		header := &zip.FileHeader{Name: it.name}
		header.SetMode(it.mode)
		must(io.WriteString(must(archive.CreateHeader(header)), it.content))
	}
	Expect(archive.Close()).To(Succeed())
	return buffer.Bytes()
}

var tarTypes = map[fs.FileMode]byte{
	0: tar.TypeReg, fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink, hardLink: tar.TypeLink, fs.ModeNamedPipe: tar.TypeFifo,
}

func tarOf(items ...item) []byte {
	GinkgoHelper()
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, it := range items {
		header := &tar.Header{Name: it.name, Mode: int64(it.mode.Perm()), Typeflag: tarTypes[it.mode.Type()], Size: int64(len(it.content))}
		if !it.mode.IsRegular() {
			header.Linkname, header.Size = it.content, 0
		}
		Expect(archive.WriteHeader(header)).To(Succeed())
		must(io.WriteString(archive, it.content[:header.Size]))
	}
	Expect(archive.Close()).To(Succeed())
	return buffer.Bytes()
}

func imageOf(layers ...[]byte) v1.Image {
	GinkgoHelper()
	image := empty.Image
	for _, content := range layers {
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		image = must(mutate.AppendLayers(image, must(tarball.LayerFromOpener(open))))
	}
	return image
}

// readTar stops at the end marker, as an unpacker does.
func readTar(stream io.Reader) (items []item, err error) {
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		it := item{header.Name, string(content) + header.Linkname, header.FileInfo().Mode()}
		if header.Typeflag == tar.TypeLink {
			it.mode |= hardLink
		}
		items = append(items, it)
	}
}
