package released_test

import (
	"compress/gzip"
	"context"
	"encoding/xml"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/server"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/released"
)

// serveBucket answers the two S3 requests that read a bucket. The e2e suite opens the same objects in a real one.
func serveBucket(bucket fs.FS, w http.ResponseWriter, r *http.Request) {
	type object struct {
		Key          string
		Size         int64
		LastModified time.Time
	}
	written := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	if key := strings.TrimPrefix(r.URL.Path, "/archives/"); key != "" {
		w.Header().Set("Last-Modified", written.Format(http.TimeFormat))
		http.ServeFileFS(w, r, bucket, key)
		return
	}
	var list struct {
		XMLName  xml.Name `xml:"ListBucketResult"`
		Contents []object
	}
	keys, _ := fs.Glob(bucket, r.URL.Query().Get("prefix")+"*")
	for _, key := range keys {
		list.Contents = append(list.Contents, object{key, 1, written})
	}
	_ = xml.NewEncoder(w).Encode(list)
}

// newCluster is the identity of the storage that opens the saved data.
const newCluster = "new"

// openStorage serves a release's "volume" or "bucket".
func openStorage(release released.Release, place string) *storage.Client {
	GinkgoHelper()
	config := server.Config{
		Dir: GinkgoT().TempDir(), Cluster: newCluster, Masters: [][]byte{[]byte("key")}, Log: slog.New(slog.DiscardHandler),
	}
	if folder := release.Folder(place); place == "bucket" {
		s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveBucket(folder, w, r) }))
		DeferCleanup(s3.Close)
		GinkgoT().Setenv("AWS_ACCESS_KEY_ID", "id")
		GinkgoT().Setenv("AWS_SECRET_ACCESS_KEY", "key")
		config.Bucket = &server.Bucket{Endpoint: s3.URL, Region: "here", Name: "archives", Prefix: "cluster"}
	} else {
		Expect(os.CopyFS(config.Dir, folder)).To(Succeed())
	}
	handler, err := server.New(config)
	Expect(err).NotTo(HaveOccurred())
	web := httptest.NewServer(handler)
	DeferCleanup(web.Close)
	return gittest.Must(storage.NewClient(web.URL, config.Masters[0]))
}

func idOf(url string) string {
	id, _ := storage.ReferencedID(url)
	return id
}

func beWrittenBy(cluster string) OmegaMatcher {
	return Satisfy(func(id string) bool { return storage.WrittenBy(cluster, id) })
}

var _ = DescribeTableSubtree("The saved", func(place string) {
	DescribeTable("serves every Package's archives", func(ctx context.Context, release released.Release, held, inUse int) {
		client := openStorage(release, place)
		Expect(client.List(ctx)).To(And(HaveLen(held), Not(ContainElement(beWrittenBy(newCluster)))))
		read := 0
		for _, pkg := range released.Objects[fissionv1.Package](release, "packages") {
			for _, stored := range []fissionv1.Archive{pkg.Spec.Deployment, pkg.Spec.Source} {
				if pkg.Spec.Deployment = stored; stored.URL != "" {
					Expect(kit.Storage{Client: client}.Deployed(ctx, &pkg)).NotTo(BeEmpty())
					read++
				}
			}
		}
		Expect(read).To(Equal(inUse))
	},
		Entry("of 0.1.0", released.V010, 11, 10), Entry("of 0.2.0", released.V020, 17, 14),
	)

	It("of 0.2.0 still tells the pruner whose each archive is", func(ctx context.Context) {
		Expect(openStorage(released.V020, place).List(ctx)).To(HaveEach(beWrittenBy(released.V020.Cluster())))
		pkg := packageNamed(released.V020, "from-git")
		Expect(storage.SeriesOf(idOf(pkg.Spec.Source.URL))).To(Equal(storage.SourcesOf(pkg.Name)))
		Expect(storage.SeriesOf(idOf(pkg.Spec.Deployment.URL))).To(Equal(storage.DeploymentsOf(pkg.Name)))
	})

	It("of 0.2.0 has a long log whole", func(ctx context.Context) {
		var run v1alpha1.PackageBuild
		Expect(released.Objects[v1alpha1.PackageBuild](released.V020, "packagebuilds")).
			To(ContainElement(HaveField("Spec.Package", "long-log"), &run))
		id := idOf(run.Status.LogURL)
		Expect(storage.SeriesOf(id)).To(Equal(storage.LogsOf(run.Spec.Package)))
		body := gittest.Must(openStorage(released.V020, place).Download(ctx, released.Namespace, id))
		defer body.Close()
		Expect(io.ReadAll(gittest.Must(gzip.NewReader(body)))).To(MatchRegexp(`(?ms)^1\n2\n.*^3000$`))
	})
},
	Entry("volume", "volume"), Entry("bucket", "bucket"),
)
