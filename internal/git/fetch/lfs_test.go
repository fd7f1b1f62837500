package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
	"github.com/buildermgr/builder-manager/test/gittest"
)

var _ = Describe("Files in Git LFS", func() {
	const attributes = "* filter=lfs diff=lfs merge=lfs -text\n"
	var large *gittest.LFS
	BeforeEach(func() {
		large = &gittest.LFS{Store: server.URL}
		server.SetFront(large.Front)
	})
	commit := func(content files) Request {
		content["fn/.gitattributes"], content[".sourceignore"] = attributes, ".gitattributes"
		return requestFor(repo.Commit(content), "fn")
	}

	It("replace their pointers, and are asked for a hundred at a time", func(ctx context.Context) {
		committed, want := files{"other/unused": gittest.LFSPointer}, files{}
		for i := range 150 {
			name := fmt.Sprintf("%03d", i)
			want[name] = fmt.Sprint("content ", i%120)
			committed["fn/"+name] = large.Add(want[name])
		}
		Expect(unpack(ctx, commit(committed))).To(Equal(want))
		Expect(large.Batches.Load()).To(BeEquivalentTo(2))
	})

	It("are not downloaded for a folder that has not changed", func(ctx context.Context) {
		request := commit(files{"fn/model": large.Add("weights")})
		request.Unwanted = gittest.Must(fetcher.Content(ctx, request))
		Expect(describeArchive(ctx, request)).To(HaveField("File", BeNil()))
		Expect(large.Batches.Load()).To(BeZero())
	})

	It("stay pointers where no .gitattributes uses LFS, as for git clone", func(ctx context.Context) {
		Expect(unpack(ctx, requestFor(repo.Commit(files{"sample": gittest.LFSPointer}), ""))).To(Equal(files{"sample": gittest.LFSPointer}))
	})

	It("come from a submodule's own server, or the one in .lfsconfig", func(ctx context.Context) {
		other := gittest.ServeHTTP((*httptest.Server).Start)
		elsewhere := &gittest.LFS{Store: other.URL}
		other.SetFront(elsewhere.Front)
		repo.AddSubmodule("fn/lib", other.URL+"/lib", other.Repo("lib").Commit(files{".gitattributes": attributes, "f": elsewhere.Add("theirs")}))
		Expect(unpack(ctx, commit(files{"fn/f": large.Add("ours")}))).To(Equal(files{"f": "ours", "lib/f": "theirs"}))
		moved := commit(files{"fn/f": elsewhere.Add("moved"), ".lfsconfig": "[lfs]\n\turl = " + other.URL + "/shared/lfs\n"})
		Expect(unpack(ctx, moved)).To(HaveKeyWithValue("f", "moved"))
	})

	It("get the credentials at their server, and not at its store of objects", func(ctx context.Context) {
		store := gittest.ServeHTTP((*httptest.Server).Start)
		store.SetFront(large.Front)
		server.SetFront(func(w http.ResponseWriter, r *http.Request) bool {
			return gittest.Require("Bearer t")(w, r) || large.Front(w, r)
		})
		request := commit(files{"fn/f": large.Add("private")})
		request.Remote.AllowHTTPCredentials = true
		request.Remote.Credentials = gittest.Must(gitremote.ReadCredentials("127.0.0.1", map[string][]byte{"bearerToken": []byte("t")}))
		Expect(unpack(ctx, request)).To(Equal(files{"f": "private"}))
		large.Store = store.URL
		Expect(unpack(ctx, request)).To(Equal(files{"f": "private"}))
		Expect([]int64{store.Listings.Load(), store.Authorized.Load()}).To(Equal([]int64{1, 0}))
	})

	content := strings.Repeat("x", 5000)
	lfsAnswers := func(status int) func() {
		return func() {
			server.SetFront(func(w http.ResponseWriter, r *http.Request) bool {
				return strings.Contains(r.URL.Path, "/lfs/") && gittest.Answer(status, "Server", "")(w, r)
			})
		}
	}
	DescribeTable("fail by name", func(ctx context.Context, spoil func(), reason, text string) {
		pointer := large.Add(content)
		spoil()
		Expect(unpack(ctx, commit(files{"fn/model": pointer}))).Error().To(failWith(reason, text))
	},
		Entry("if not pushed", func() { large.Objects.Clear() }, v1alpha1.LFSFailedReason, `File "model": It cannot be fetched from Git LFS`),
		Entry("with other bytes", func() { large.Objects.Store(gittest.OID(content), "y") }, v1alpha1.LFSFailedReason, "other bytes"),
		Entry("with LFS turned off", lfsAnswers(http.StatusNotFound), v1alpha1.LFSFailedReason, "HTTP 404"),
		Entry("at a busy server", lfsAnswers(http.StatusTooManyRequests), v1alpha1.RateLimitedReason, "429"),
		Entry("at a refused host", func() {
			settings.Hosts.Deny = gittest.Must(hostpolicy.ParseRules("localhost"))
			fetcher, large.Store = New(GinkgoT().Context(), settings), strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
		}, v1alpha1.HostRefusedReason, "localhost"),
		Entry("with a password in .lfsconfig", func() { repo.Commit(files{".lfsconfig": "[lfs]\nurl = http://me:pw@" + server.Host}) },
			v1alpha1.LFSFailedReason, "no password"),
		Entry("past the clone's limit", func() { settings.Git.MaxCloneBytes = 4000 }, v1alpha1.RepositoryTooLargeReason, "Git LFS have more"),
		Entry("past the folder's", func() { settings.Limits.UnpackedBytes = 4000 }, v1alpha1.RepositoryTooLargeReason, "MAX_UNPACKED_SIZE"),
	)
})

func FuzzParsePointer(f *testing.F) {
	f.Add(gittest.LFSPointer)
	f.Fuzz(func(t *testing.T, text string) {
		if object, isPointer := parsePointer([]byte(text)); isPointer && (object.Size < 0 || len(object.OID) != 64) {
			t.Fatalf("got %+v", object)
		}
	})
}
