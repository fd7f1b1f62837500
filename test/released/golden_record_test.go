package released_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/released"
)

var _ = Describe("Golden values of records", Label("golden"), func() {
	It("match for a Package", func() {
		pkg := parseYAML[fissionv1.Package](`
metadata:
  namespace: team
  name: app
  uid: uid
  annotations:
    buildermgr.dev/source-root: src/
    buildermgr.dev/work-dir: api
    buildermgr.dev/build-env: secret/index, configmap/settings
    buildermgr.dev/build-files: secret/maven:~/.m2
    buildermgr.dev/rebuild: first
spec:
  environment: {namespace: team, name: python}
  source: {type: url, url: "https://example.com/app.zip?a&b", checksum: {type: sha256, sum: ` + computeSHA256(nil)[len("sha256:"):] + `}}
  buildcmd: " make all "`)
		record := plan.Decide(plan.Observation{
			Now: time.UnixMilli(1_800_000_000_120), Package: pkg,
			Environment: parseYAML[fissionv1.Environment](`spec: {version: 3, keeparchive: true, builder: {image: "python:3.13"}}`),
			Placement:   &plan.Placement{Obstacle: cause.New(v1alpha1.QueuedReason, "Waiting.")},
		}).Record
		Expect(record.Phase).To(Equal(plan.Queued))
		record.Attempt = 2
		record.Started = time.UnixMilli(1_800_000_000_120)
		image := &fissionv1.OCIArchive{Image: "example.com/app:1", Digest: computeSHA256(nil), SubPath: "src"}
		expectGolden("package", map[string]string{
			"source key":        record.Key.Source,
			"command key":       record.Key.Command,
			"inherited key":     record.Key.Inherited,
			"build id":          record.BuildID(pkg.UID),
			"reuse key":         plan.Recipe(record.Key, build.Builder{Image: "python@" + computeSHA256(nil)}, "shape"),
			"rebuild token":     record.RebuildToken,
			"forwarded rebuild": gitsource.Forwarded(pkg)[v1alpha1.RebuildAnnotation],
			"content hash":      pkg.Spec.ContentHash(),
			"url location":      plan.LocationOf(pkg.Spec.Source),
			"literal location":  plan.LocationOf(fissionv1.Archive{Literal: []byte("hello")}),
			"oci location":      plan.LocationOf(fissionv1.Archive{OCI: image}),
		})
	})

	It("match for the build of a Knative function", func() {
		fn := named[functionsv1.Function](released.V020, "knative-functions", "updated")
		record := update.RecordOf(fn)
		expectGolden("knative function", map[string]string{"build id": record.BuildID(fn.UID)})
	})

	It("match for storage", func() {
		spec := storagepod.Spec{Keys: map[string][]byte{storagepod.OwnKey: []byte("own"), storagepod.FissionKey: []byte("fission")}}
		expectGolden("storage", map[string]string{
			"source series":     string(storage.SourcesOf("app")),
			"deployment series": string(storage.DeploymentsOf("app")),
			"log series":        string(storage.LogsOf("app")),
			"bucket location":   storage.Location("https://s3.example.com/", "archives", "/cluster/"),
			"keys annotation":   spec.Deployment().Spec.Template.Annotations[v1alpha1.Prefix+"keys"],
			"transfer token":    transfer.Digest("token"),
		})
	})
})
