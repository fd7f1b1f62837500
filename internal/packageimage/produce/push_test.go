package produce

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8sruntime "k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/registrytest"
)

func TestProduce(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Produce")
}

const (
	testCommit       = "https://git.example/app.git@7b813ce5"
	testBuilderImage = "builder.example/python@sha256:b1"
	testSourceDigest = "sha256:c1"
)

// fixture is a Producer with a registry, a base with 8 platforms and a built Package.
type fixture struct {
	*Producer
	registry *registrytest.Registry
	api      client.Client
	goal     packageimage.Goal
	// omitsHistory makes pushBase push variants without history.
	omitsHistory bool
}

func newFixture(ctx context.Context) *fixture {
	GinkgoHelper()
	scheme := k8sruntime.NewScheme()
	Expect(corev1.AddToScheme(scheme)).To(Succeed())
	Expect(fissionv1.AddToScheme(scheme)).To(Succeed())
	f := &fixture{registry: registrytest.Start(), api: fake.NewClientBuilder().WithScheme(scheme).Build()}
	logins := login.Reader{Live: f.api, Config: f.registry.NewConfig()}
	f.Producer = &Producer{Bases: &Bases{BaseReader: &BaseReader{Logins: logins}}, Logins: logins, Config: logins.Config}
	f.installAgent("version 1")
	f.goal = packageimage.Goal{
		Spec:    v1alpha1.PackageImageSpec{Package: "app", Repository: f.registry.NewRepository("app")},
		Package: &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "app"}},
		Logins:  packageimage.BaseQuery{Namespace: "team", Name: f.registry.NewRepository("base") + ":latest"},
	}
	Expect(f.api.Create(ctx, f.goal.Package)).To(Succeed())
	f.setArchive(ctx, createArchive("serve", nil))
	f.pushBase(ctx, "3.13.0")
	return f
}

func (f *fixture) installAgent(content string) {
	GinkgoHelper()
	f.Agent = filepath.Join(GinkgoT().TempDir(), "agent")
	Expect(os.WriteFile(f.Agent, []byte(content), 0o700)).To(Succeed())
}

// setArchive makes archive the result of the Package's only build.
func (f *fixture) setArchive(ctx context.Context, archive []byte) {
	GinkgoHelper()
	f.setDeployment(ctx, fissionv1.Archive{Literal: archive})
}

func (f *fixture) setDeployment(ctx context.Context, deployment fissionv1.Archive) {
	GinkgoHelper()
	pkg := f.goal.Package
	pkg.Spec.Deployment = deployment
	record := plan.Record{Version: 1, Phase: plan.Succeeded, Published: &plan.Published{
		Archive: deployment, Commit: testCommit, Content: testSourceDigest, Since: 1,
		Builder: build.Builder{Image: testBuilderImage, Language: "Python 3.13"},
	}}
	pkg.Status.Conditions = []metav1.Condition{{Type: v1alpha1.RecordCondition, Message: string(gittest.Must(json.Marshal(record)))}}
	Expect(f.api.Update(ctx, pkg)).To(Succeed())
	f.goal.Archive = packageimage.ArchiveID(deployment)
}

// pushBase moves the base's tag to a new index, and sets goal.Base from a check of it.
func (f *fixture) pushBase(ctx context.Context, pythonVersion string) {
	GinkgoHelper()
	var variants []v1.Image
	for _, architecture := range []string{"386", "arm", "mips64le", "ppc64le", "riscv64", "s390x", "arm64", "amd64"} {
		config := v1.Config{Env: []string{"PYTHON_VERSION=" + pythonVersion}, Cmd: []string{"runtime"}}
		variant := gittest.Must(ociimage.New(v1.Platform{OS: "linux", Architecture: architecture}, config,
			functest.Layer("/etc", map[string]string{"release": pythonVersion})))
		if f.omitsHistory {
			file := gittest.Must(variant.ConfigFile()).DeepCopy()
			file.History = nil
			variant = gittest.Must(mutate.ConfigFile(variant, file))
		}
		variants = append(variants, variant)
	}
	f.registry.Push(ctx, f.goal.Logins.Name, gittest.Must(ociimage.Combine(variants...)))
	f.registry.ClearRequests()
	f.goal.Base = gittest.Must(f.Bases.check(ctx, f.goal.Logins, f.goal.Base))
}

func (f *fixture) tryProduce(ctx context.Context) (packageimage.Product, error) {
	return f.produce(ctx, client.ObjectKeyFromObject(f.goal.Package), f.goal, false)
}

func (f *fixture) getProduceError(ctx context.Context) error {
	_, err := f.tryProduce(ctx)
	return err
}

// mustProduce also makes the product the one that the next goal is based on.
func (f *fixture) mustProduce(ctx context.Context) packageimage.Product {
	GinkgoHelper()
	product := gittest.Must(f.tryProduce(ctx))
	f.goal.Content = &product.Content
	f.goal.Previous = product.Image
	return product
}

// createArchive returns a zip whose Procfile has command, with one dependency. manifest may be nil.
func createArchive(command string, manifest *artifact.Manifest) []byte {
	GinkgoHelper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	gittest.Must(gittest.Must(writer.Create("Procfile")).Write([]byte("web: " + command)))
	gittest.Must(writer.Create("node_modules/a.js"))
	if manifest != nil {
		manifest.Version = artifact.ManifestVersion
		Expect(writer.SetComment(gittest.Must(manifest.FormatComment()))).To(Succeed())
	}
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

var _ = Describe("produce", func() {
	var f *fixture
	BeforeEach(func(ctx context.Context) { f = newFixture(ctx) })

	It("reads the index and one of its 8 manifests, once for all checks and pushes", func(ctx context.Context) {
		Expect(f.goal.Base.Language).To(Equal("Python 3.13"))
		Expect(f.mustProduce(ctx).Architecture).To(Equal(runtime.GOARCH))
		f.goal.Spec.Command = []string{"other"}
		f.mustProduce(ctx)
		Expect(f.Bases.check(ctx, f.goal.Logins, v1alpha1.BaseImage{})).To(Equal(f.goal.Base))
		Expect(f.registry.ListRequests("GET /v2/base.*/manifests/")).To(HaveLen(2))
	})

	DescribeTable("passes on Retry-After", func(ctx context.Context, pattern, reason string) {
		f.registry.Intercept(pattern, func(w http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodHead && strings.Contains(request.URL.Path, "/blobs/") { // the repositories share all blobs
				http.NotFound(w, request)
				return
			}
			registrytest.RespondWith(http.StatusTooManyRequests, "600")(w, request)
		})
		failure := pushFailure(f.goal.Spec.Repository, f.getProduceError(ctx))
		Expect(failure.Reason).To(Equal(reason))
		Expect(publish.GetRetryDelay(1, failure)).To(BeNumerically("~", 10*time.Minute, time.Minute))
	},
		Entry("from the base", "/v2/base", v1alpha1.BaseUnreadableReason),
		Entry("from the base's layers", "HEAD .*/blobs/|GET /v2/base.*/blobs/", v1alpha1.PushFailedReason),
		Entry("from the repository", "/v2/app", v1alpha1.PushFailedReason),
	)

	It("names the commit and the builder of an archive that the record no longer has", func(ctx context.Context) {
		first := f.mustProduce(ctx)
		archive := f.goal.Archive
		f.setArchive(ctx, createArchive("newer", nil))
		f.goal.Archive = archive
		f.pushBase(ctx, "3.13.1")
		rebased := f.mustProduce(ctx)
		Expect(rebased.Content).To(Equal(first.Content))
		Expect(f.registry.ReadProvenance(ctx, rebased.Image)).To(ConsistOf(And(
			HaveField("Archive", archive), HaveField("BaseImage", f.goal.Base.Name+"@"+f.goal.Base.Digest),
			HaveField("Commit", testCommit), HaveField("BuilderImage", testBuilderImage), HaveField("ContentDigest", testSourceDigest))))
	})

	It("makes lost layers from the earlier archive, and never from the current one", func(ctx context.Context) {
		files := createArchive("earlier", nil)
		repository := f.registry.NewRepository("archives")
		tag, digest, err := oci.Push(ctx, bytes.NewReader(files), int64(len(files)), repository, f.registry.Access())
		Expect(err).NotTo(HaveOccurred())
		earlier := fissionv1.Archive{OCI: &fissionv1.OCIArchive{Image: repository + ":" + tag, Digest: digest}}
		f.setDeployment(ctx, earlier)
		first := f.mustProduce(ctx)

		f.setArchive(ctx, createArchive("newer", nil))
		f.goal.Archive = packageimage.ArchiveID(earlier)
		f.registry.Delete(ctx, first.Image)
		f.registry.Intercept("HEAD /v2/app.*/blobs/", http.NotFound)
		Expect(f.getProduceError(ctx)).To(HaveField("Reason", v1alpha1.ArchiveUnreadableReason))

		record, _ := plan.RecordOf(f.goal.Package)
		record.Earlier = []plan.Earlier{{Archive: earlier, Since: 1}}
		f.goal.Package.Status.Conditions[0].Message = string(gittest.Must(json.Marshal(record)))
		Expect(f.tryProduce(ctx)).To(Equal(first))
	})

	It("pushes a deleted image again under its digest, and takes a new launcher only for a rebase", func(ctx context.Context) {
		f.goal.Spec.Entrypoint = "main"
		first := f.mustProduce(ctx)
		f.installAgent("version 2")
		f.registry.Delete(ctx, first.Image)
		f.registry.ClearRequests()
		Expect(f.imageExists(ctx, f.goal.Logins, first.Image)).To(BeFalse())
		Expect(f.registry.ListRequests("manifests")).To(ConsistOf(HavePrefix("HEAD")))
		Expect(f.mustProduce(ctx)).To(Equal(first))
		Expect(f.imageExists(ctx, f.goal.Logins, first.Image)).To(BeTrue())

		f.pushBase(ctx, "3.13.1")
		rebased := f.mustProduce(ctx)
		Expect(rebased.Content.Layers[0]).NotTo(Equal(first.Content.Layers[0]))
		f.goal.Content = nil
		Expect(f.tryProduce(ctx)).To(Equal(rebased), "the image that the new operator makes from the archive")
	})

	DescribeTable("pushes nothing onto a base of another language version", func(ctx context.Context, archive []byte, expected string) {
		f.setArchive(ctx, archive)
		f.pushBase(ctx, "3.14.0")
		product, err := f.tryProduce(ctx)
		Expect(err).To(And(HaveField("Reason", v1alpha1.LanguageMismatchReason),
			MatchError(ContainSubstring(expected)), MatchError(ContainSubstring("Python 3.14"))))
		Expect(product.Content.Language).To(Equal(expected))
		Expect(f.registry.ListRequests("/v2/app")).To(BeEmpty())
	},
		Entry("by the manifest", createArchive("serve", &artifact.Manifest{Language: "Python 3.12"}), "Python 3.12"),
		Entry("by the builder, for an archive with no manifest", createArchive("serve", nil), "Python 3.13"),
	)

	It("takes the base's variant for the manifest's platform", func(ctx context.Context) {
		f.setArchive(ctx, createArchive("serve", &artifact.Manifest{Platforms: []string{"linux/s390x"}}))
		Expect(f.mustProduce(ctx).Architecture).To(Equal("s390x"))
	})

	It("has no named file in the temporary directory while it pushes", func(ctx context.Context) {
		tempDir := GinkgoT().TempDir()
		GinkgoT().Setenv("TMPDIR", tempDir)
		listings := make(chan []os.DirEntry, 100)
		f.registry.Intercept("POST", func(w http.ResponseWriter, _ *http.Request) {
			entries, _ := os.ReadDir(tempDir)
			listings <- entries
			w.WriteHeader(http.StatusForbidden)
		})
		Expect(f.getProduceError(ctx)).To(MatchError(oci.ErrUnauthorized))
		Expect(listings).To(Receive(BeEmpty()))
	})
})

var _ = It("RemoveStaleWorkDirs removes only the work directories that nothing has locked", func() {
	tempDir := GinkgoT().TempDir()
	GinkgoT().Setenv("TMPDIR", tempDir)
	active := gittest.Must(createWorkDir())
	defer active.remove()
	stale := gittest.Must(createWorkDir())
	Expect(os.MkdirAll(filepath.Join(stale.path, "files", "lib"), 0o700)).To(Succeed())
	Expect(stale.lock.Close()).To(Succeed())
	unrelated := filepath.Join(tempDir, "unrelated")
	Expect(os.Mkdir(unrelated, 0o700)).To(Succeed())

	Expect(RemoveStaleWorkDirs()).To(Succeed())
	Expect(filepath.Glob(filepath.Join(tempDir, "*"))).To(ConsistOf(active.path, unrelated))
})

var _ = Describe("describe", func() {
	var f *fixture
	BeforeEach(func(ctx context.Context) { f = newFixture(ctx) })

	// downgradeProvenance replaces the image's statement with one in the format of 0.2.0.
	downgradeProvenance := func(ctx context.Context, image string) {
		GinkgoHelper()
		provenance := f.registry.ReadProvenance(ctx, image)[0]
		provenance.InternalParameters = nil
		repository, digest, _ := strings.Cut(image, "@")
		f.registry.Push(ctx, repository+":"+strings.Replace(digest, ":", "-", 1), mutate.IndexMediaType(empty.Index, types.OCIImageIndex))
		Expect(oci.Attach(ctx, repository, digest, provenance, f.registry.Access())).To(Succeed())
	}

	for _, version := range []string{"0.2.0", "this release"} {
		DescribeTable("reads back an image of "+version, func(ctx context.Context, entrypoint string, command []string, omitsHistory bool) {
			f.omitsHistory = omitsHistory
			f.pushBase(ctx, "3.13.1")
			f.goal.Spec.Entrypoint = entrypoint
			f.goal.Spec.Command = command
			product := f.mustProduce(ctx)
			if version == "0.2.0" {
				downgradeProvenance(ctx, product.Image)
				if entrypoint != "" || command != nil {
					product.Content.Command = nil
				}
			}
			Expect(f.describe(ctx, f.goal.Logins, f.goal.Spec, product.Image)).To(Equal(&v1alpha1.ImageRelease{
				Image: product.Image, Archive: f.goal.Archive, Source: testSourceDigest, Command: command, Entrypoint: entrypoint,
				Base: f.goal.Base, Architecture: runtime.GOARCH, Content: product.Content,
			}))

			By("reproducing it from what an edited spec gives")
			f.goal.Spec.Entrypoint = "edited"
			f.goal.Spec.Command = []string{"edited"}
			release := gittest.Must(f.describe(ctx, f.goal.Logins, f.goal.Spec, product.Image))
			f.goal.Spec.Entrypoint = release.Entrypoint
			f.goal.Spec.Command = release.Command
			f.goal.Content = &release.Content
			Expect(f.mustProduce(ctx).Image).To(Equal(product.Image))
		},
			Entry("with the archive's command", "", nil, false),
			Entry("with spec.command", "", []string{"run", "it"}, false),
			Entry("with an entrypoint", "main", nil, false),
			Entry("with both", "main", []string{"run"}, false),
			Entry("on a base without history", "main", nil, true),
		)
	}

	It("needs neither the base nor the Package", func(ctx context.Context) {
		f.goal.Spec.Entrypoint = "main"
		product := f.mustProduce(ctx)
		Expect(f.api.Delete(ctx, f.goal.Package)).To(Succeed())
		f.registry.Intercept("/v2/base", http.NotFound)
		Expect(f.describe(ctx, f.goal.Logins, f.goal.Spec, product.Image)).To(And(
			HaveField("Archive", f.goal.Archive), HaveField("Content", product.Content), HaveField("Command", BeEmpty())))
	})

	It("returns nil for a foreign or deleted image, and an error for an outage", func(ctx context.Context) {
		repository := f.goal.Spec.Repository
		foreign := repository + "@" + f.registry.Push(ctx, repository+":foreign", functest.Image(runtime.GOARCH, nil))
		image := f.mustProduce(ctx).Image
		for _, pattern := range []string{"HEAD|GET /v2/app", "referrers"} {
			f.registry.Intercept(pattern, registrytest.RespondWith(http.StatusBadGateway, ""))
			Expect(f.describe(ctx, f.goal.Logins, f.goal.Spec, image)).Error().To(MatchError(ContainSubstring("502")))
		}
		f.registry.StopIntercepting()
		f.registry.Delete(ctx, image)
		for _, name := range []string{foreign, image, repository + ":foreign", "nginx", repository + "@sha256:malformed"} {
			Expect(f.describe(ctx, f.goal.Logins, f.goal.Spec, name)).To(BeNil(), name)
		}
	})
})
