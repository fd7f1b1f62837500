package informers_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

func cached(text string) *fissionv1.Package {
	pkg := &fissionv1.Package{}
	Expect(json.Unmarshal([]byte(text), pkg)).To(Succeed())
	Expect(informers.Main(&config.Config{}, &informers.Stores{}).DefaultTransform(pkg)).To(BeIdenticalTo(pkg))
	return pkg
}

var _ = Describe("the cache", func() {
	It("keeps of a Package only what is decided on, however often it is trimmed", func() {
		pkg := cached(`{
			"metadata": {
				"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}", "buildermgr.dev/rebuild": "1"},
				"managedFields": [{"manager": "kubectl", "fieldsV1": {"f:spec": {}}}]
			},
			"spec": {"source": {"type": "literal", "literal": "aGVsbG8="}},
			"status": {"buildlog": "long", "contentHash": "old"}
		}`)
		Expect(pkg.Annotations).To(Equal(map[string]string{"buildermgr.dev/rebuild": "1"}))
		Expect(pkg.ManagedFields).To(BeEmpty())
		Expect(pkg.Spec.Source).To(Equal(fissionv1.Archive{
			Type: "literal", DroppedLiteralSum: "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824",
		}))
		Expect(pkg.Status).To(Equal(fissionv1.PackageStatus{
			ContentHash: "sha256:f7fba76e44186bccb2471674a516a184465cf44a7ee91af9cd888e9ca1a5c302",
		}))
		again := pkg.DeepCopy()
		informers.TrimPackage(again)
		Expect(again).To(Equal(pkg))
	})

	DescribeTable("keeps a literal source only where a build is about to need it",
		func(age time.Duration, size int, status string, kept bool) {
			literal := bytes.Repeat([]byte("x"), size)
			pkg := cached(fmt.Sprintf(`{"metadata": {"creationTimestamp": %q}, "spec": {"source": {"literal": %q}}, "status": %s}`,
				time.Now().Add(-age).Format(time.RFC3339), base64.StdEncoding.EncodeToString(literal), status))
			Expect(bytes.Equal(pkg.Spec.Source.Literal, literal)).To(Equal(kept))
			Expect(pkg.Spec.Source.LiteralSum()).To(Equal(fmt.Sprintf("%x", sha256.Sum256(literal))))
			Expect(informers.Main(&config.Config{}, &informers.Stores{}).DefaultTransform(pkg.DeepCopy())).To(Equal(pkg))
		},
		Entry("new and small", time.Second, 16<<10, `{}`, true),
		Entry("new, with the CRD's default", time.Second, 1, `{"buildstatus": "pending"}`, true),
		Entry("large", time.Second, 16<<10+1, `{}`, false),
		Entry("in a backlog", time.Minute, 1, `{}`, false),
		Entry("written once", time.Second, 1, `{"buildstatus": "pending", "conditions": [{"type": "Build"}]}`, false),
		Entry("built by Fission", time.Second, 1, `{"buildstatus": "succeeded"}`, false),
	)

	DescribeTable("still tells who wrote spec.deployment",
		func(manager, owned, deployment string, ours bool) {
			Expect(informers.DeploymentIsOurs(cached(`{"metadata": {"managedFields": [{"manager": "` + manager + `",
				"fieldsV1": {"f:spec": {"f:deployment": {"` + owned + `": {}}}}}]}, "spec": {"deployment": ` + deployment + `}}`))).To(Equal(ours))
		},
		Entry("the operator", "builder-manager", "f:url", `{"url": "http://a"}`, true),
		Entry("a user", "kubectl", "f:url", `{"url": "http://a"}`, false),
		Entry("a user, who left the operator's type", "builder-manager", "f:type", `{"url": "http://a"}`, false),
		Entry("a user, with a literal beside the operator's URL", "builder-manager", "f:url", `{"url": "http://a", "literal": "AA=="}`, false),
		Entry("a user, with an image beside the operator's URL", "builder-manager", "f:url", `{"url": "http://a", "oci": {"image": "i"}}`, false),
	)

	It("holds the watched namespaces, and builders also from the builder namespace", func() {
		options := informers.Main(&config.Config{WatchNamespaces: []string{"default"}, BuilderNamespace: "builders"}, &informers.Stores{})
		Expect(slices.Collect(maps.Keys(options.DefaultNamespaces))).To(ConsistOf("default"))
		Expect(options.ByObject).To(HaveLen(5))
		for object, kind := range options.ByObject {
			if _, isHistory := object.(*v1alpha1.PackageBuild); isHistory {
				Expect(kind.Label.String()).To(Equal("buildermgr.dev/running=true"))
				continue
			}
			Expect(slices.Collect(maps.Keys(kind.Namespaces))).To(ConsistOf("default", "builders"))
			Expect(kind.Label.String()).To(Equal("owner=buildermgr"))
		}
		Expect(informers.Main(&config.Config{BuilderNamespace: "builders"}, &informers.Stores{}).ByObject).
			To(HaveEach(HaveField("Namespaces", BeNil())))
	})
})
