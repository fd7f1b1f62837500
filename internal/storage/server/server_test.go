package server

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

const master = "the secret"

// call is a request written by hand, as a client other than ours might send it.
type call struct {
	method, id, namespace string
	body, size            string
	skew                  time.Duration
}

func uploadOf(namespace, text string) call {
	return call{
		method: http.MethodPost, namespace: namespace, size: strconv.Itoa(len(text)),
		body: "--b\r\nContent-Disposition: form-data; name=\"other\"\r\n\r\nfirst\r\n" +
			"--b\r\nContent-Disposition: form-data; name=\"uploadfile\"; filename=\"../a.zip\"\r\n\r\n" + text + "\r\n--b--\r\n",
	}
}

func (c call) request(ctx context.Context, base string) *http.Request {
	target := base + "/v1/archive"
	if c.id != "" {
		target += "?id=" + url.QueryEscape(c.id)
	}
	req, err := http.NewRequestWithContext(ctx, c.method, target, strings.NewReader(c.body))
	Expect(err).NotTo(HaveOccurred())
	req.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	req.Header.Set("X-File-Size", c.size)
	key, err := signing.DeriveKey([]byte(master), "storagesvc", c.namespace)
	Expect(err).NotTo(HaveOccurred())
	key.Sign(req, sha256.Sum256([]byte(c.body)), time.Now().Add(c.skew))
	return req
}

type answer struct {
	status int
	body   string
	header http.Header
}

func send(req *http.Request) answer {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{status: resp.StatusCode, body: string(body), header: resp.Header}
}

func (a answer) id() string {
	GinkgoHelper()
	Expect(a.status).To(Equal(http.StatusOK), a.body)
	var reply storage.UploadReply
	Expect(json.Unmarshal([]byte(a.body), &reply)).To(Succeed())
	return reply.ID
}

// startHalf sends the first half of an upload. The function that it returns sends the rest.
func startHalf(ctx context.Context, base string, upload call) (<-chan answer, func()) {
	req := upload.request(ctx, base)
	reader, writer := io.Pipe()
	DeferCleanup(writer.Close)
	req.Body, req.GetBody = reader, nil
	answers := make(chan answer, 1)
	go func() { answers <- send(req) }()
	half := len(upload.body) / 2
	Expect(io.WriteString(writer, upload.body[:half])).To(Equal(half))
	return answers, func() {
		Expect(io.WriteString(writer, upload.body[half:])).Error().NotTo(HaveOccurred())
		Expect(writer.Close()).To(Succeed())
	}
}

func filesIn(dir string) []string {
	files, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	Expect(err).NotTo(HaveOccurred())
	return files
}

var _ = Describe("the API", func() {
	var dir, base string
	do := func(ctx context.Context, c call) answer { return send(c.request(ctx, base)) }

	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		store, err := New(Config{
			Dir: dir, Masters: [][]byte{[]byte(master)}, MaxArchiveBytes: 1 << 20, StallTimeout: time.Second, Log: slog.New(slog.DiscardHandler),
		})
		Expect(err).NotTo(HaveOccurred())
		web := httptest.NewServer(store)
		DeferCleanup(web.Close)
		base = web.URL
	})

	It("confines a namespace key to its own and unscoped archives", func(ctx SpecContext) {
		ours, theirs, shared := do(ctx, uploadOf("a", "ours")).id(), do(ctx, uploadOf("b", "theirs")).id(), do(ctx, uploadOf("", "shared")).id()
		Expect(ours).To(HavePrefix("/fission/fission-functions/_tenant_/a/"))
		for _, method := range []string{"GET", "HEAD", "DELETE"} {
			Expect(do(ctx, call{method: method, namespace: "a", id: theirs}).status).To(Equal(404))
		}
		Expect(do(ctx, call{method: "GET", namespace: "a", id: strings.Replace(theirs, "/b/", "/a/../b/", 1)}).status).To(Equal(404))
		Expect(do(ctx, call{method: "GET", namespace: "a", id: shared}).body).To(Equal("shared"))
		Expect(do(ctx, call{method: "GET", namespace: "a"}).body).To(Equal(`["` + ours + `"]`))
		Expect(do(ctx, call{method: "GET", id: theirs}).body).To(Equal("theirs"))
		Expect(do(ctx, call{method: "HEAD", id: ours}).header.Get("X-FISSION-STORAGETYPE")).To(Equal("local"))
	})

	It("reaches no file outside its directory", func(ctx SpecContext) {
		outside := filepath.Join(dir, "outside")
		Expect(os.WriteFile(outside, nil, 0o600)).To(Succeed())
		for _, id := range []string{outside, "../outside", idPrefix + "../outside"} {
			Expect(do(ctx, call{method: "GET", id: id}).status).To(Equal(404))
			Expect(do(ctx, call{method: "DELETE", id: id}).status).To(Equal(400))
		}
		Expect(outside).To(BeAnExistingFile())
	})

	DescribeTable("statuses", func(ctx SpecContext, c call, want int) { Expect(do(ctx, c).status).To(Equal(want)) },
		Entry("HEAD without an id", call{method: "HEAD"}, 400),
		Entry("DELETE without an id", call{method: "DELETE"}, 400),
		Entry("DELETE of an unknown id", call{method: "DELETE", id: newName("").id()}, 400),
		Entry("PUT", call{method: "PUT"}, 405),
		Entry("a clock a little behind", call{method: "GET", skew: -40 * time.Second}, 200),
		Entry("a clock far behind", call{method: "GET", skew: -90 * time.Second}, 401),
		Entry("a clock far ahead", call{method: "GET", skew: 90 * time.Second}, 401),
	)

	DescribeTable("keeps nothing of a bad upload", func(ctx SpecContext, change func(*call), want int) {
		upload := uploadOf("a", "12345")
		change(&upload)
		Expect(do(ctx, upload).status).To(Equal(want))
		Expect(filesIn(dir)).To(BeEmpty())
	},
		Entry("no size", func(c *call) { c.size = "" }, 400),
		Entry("size too small", func(c *call) { c.size = "4" }, 400),
		Entry("size too large", func(c *call) { c.size = "6" }, 400),
		Entry("size over the cap", func(c *call) { c.size = "1048577" }, 413),
		Entry("form cut short", func(c *call) { c.body = strings.TrimSuffix(c.body, "\r\n--b--\r\n") }, 400),
		Entry("no file", func(c *call) { c.body = strings.Replace(c.body, "uploadfile", "else", 1) }, 400),
		Entry("not a namespace", func(c *call) { c.namespace = "../a" }, 400),
	)

	It("keeps nothing of a body that is not the one signed", func(ctx SpecContext) {
		req := uploadOf("a", "12345").request(ctx, base)
		req.Body = io.NopCloser(strings.NewReader(uploadOf("a", "54321").body))
		got := send(req)
		Expect(got.status).To(Equal(401))
		Expect(got.body).To(BeEmpty())
		Expect(filesIn(dir)).To(BeEmpty())
	})

	It("drops a client that stalls, and its file", func(ctx SpecContext) {
		answers, _ := startHalf(ctx, base, uploadOf("a", strings.Repeat("x", 1<<20)))
		var got answer
		Eventually(answers, time.Minute).Should(Receive(&got))
		Expect(got.status).To(Equal(400))
		Expect(filesIn(dir)).To(BeEmpty())
	})
})
