package informers_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// cacheOf decodes the fields into the object and trims it. Each BIG stands for a megabyte of text, and each MANY for a long list.
func cacheOf(object client.Object, fields string) (size int) {
	GinkgoHelper()
	var conditions []string
	for i := range 5000 {
		conditions = append(conditions, fmt.Sprintf(`{"type": "T%d", "name": "n"}`, i))
	}
	text := strings.NewReplacer("BIG", strings.Repeat("x", 1<<20), "MANY", strings.Join(conditions, ",")).Replace("{" + fields + "}")
	Expect(json.Unmarshal([]byte(text), object)).To(Succeed())
	object.SetName("odd")
	for range 2 {
		Expect(informers.Main(&config.Config{}, &informers.Stores{}).DefaultTransform(object)).To(BeIdenticalTo(object))
	}
	kept, err := json.Marshal(object)
	Expect(err).NotTo(HaveOccurred())
	Expect(object.GetName()).To(Equal("odd"))
	return len(kept)
}

var _ = DescribeTable("The cache bounds each field of a Package", func(fields, named string) {
	pkg := &fissionv1.Package{}
	Expect(cacheOf(pkg, fields)).To(BeNumerically("<", 1<<10))
	Expect(pkg.Spec.Oversize).To(And(HavePrefix(named), WithTransform(func(text string) bool { return text == "" }, Equal(named == ""))))
},
	Entry(nil, `"spec": {"buildcmd": "BIG"}`, "spec.buildcmd has 1048576 bytes"),
	Entry(nil, `"spec": {"environment": {"namespace": "BIG"}}`, "spec.environment"),
	Entry(nil, `"spec": {"source": {"url": "BIG"}}`, "spec.source"),
	Entry(nil, `"spec": {"source": {"checksum": {"sum": "BIG"}}}`, "spec.source"),
	Entry(nil, `"spec": {"source": {"oci": {"imagePullSecrets": [MANY]}}}`, "spec.source"),
	Entry(nil, `"spec": {"deployment": {"oci": {"subPath": "BIG"}}}`, ""),
	Entry(nil, `"metadata": {"annotations": {"buildermgr.dev/rebuild": "BIG"}}`, "The text of its buildermgr.dev annotations"),
	Entry(nil, `"metadata": {"labels": {"a": "BIG"}, "finalizers": ["BIG"], "ownerReferences": [{"name": "BIG", "controller": true}]}`, ""),
	Entry(nil, `"status": {"conditions": [MANY], "contentHash": "BIG", "buildlog": "BIG"}`, ""),
	Entry(nil, `"status": {"conditions": [{"type": "Build", "message": "BIG"}]}`, ""),
)

var _ = DescribeTable("The cache keeps only the identity of any other object that is too large or malformed",
	func(object client.Object, fields, why string) {
		Expect(cacheOf(object, fields)).To(BeNumerically("<", 1<<10))
		Expect(informers.WhyUnreadable(object)).To(ContainSubstring(why))
	},
	Entry(nil, &fissionv1.Environment{}, `"spec": {"builder": {"podspec": {"hostname": "BIG"}}}`, "128 KiB"),
	Entry(nil, &fissionv1.Environment{}, `"spec": {"version": 1e30}`, "decoded"),
	Entry(nil, &fissionv1.Package{}, `"spec": {"source": {"literal": "not base64"}}`, "decoded"),
	Entry(nil, &fissionv1.Function{}, `"status": {"conditions": [MANY]}`, "128 KiB"),
	Entry(nil, &fissionv1.Function{}, `"spec": {"package": []}`, "decoded"),
	Entry(nil, &v1alpha1.GitSource{}, `"status": {"revision": "BIG"}`, "128 KiB"),
	Entry(nil, &v1alpha1.GitSource{}, `"status": {"lastPushTime": "2026-01-01T00:00:00Z"}`, "decoded"),
	Entry(nil, &v1alpha1.PackageBuild{}, `"status": {"logTail": "BIG"}`, "128 KiB"),
	Entry(nil, &v1alpha1.PackageBuild{}, `"status": {"startTime": "2026-01-01T00:00:00:500Z"}`, "decoded"),
	Entry(nil, &v1alpha1.ArchiveTransfer{}, `"spec": {"uploadBytes": 1e30}`, "decoded"),
	Entry(nil, &v1alpha1.BuilderManager{}, `"spec": {"storage": {"size": "1.2.3"}}`, "decoded"),
	Entry(nil, &corev1.Pod{}, `"spec": {"containers": [{"args": ["BIG"]}]}`, "256 KiB"),
	Entry(nil, &appsv1.Deployment{}, `"metadata": {"finalizers": ["BIG"]}`, "256 KiB"),
)

var _ = It("The cache keeps a Namespace's policy, however large the rest is", func() {
	namespace := &metav1.PartialObjectMetadata{}
	cacheOf(namespace, `"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted", "a": "BIG"}, "annotations": {"a": "BIG"}}`)
	Expect(namespace.Labels).To(Equal(map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}))
})
