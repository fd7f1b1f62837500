package storagepod_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
)

var _ = Describe("the built-in storage", func() {
	var spec *storagepod.Spec
	BeforeEach(func() {
		spec = &storagepod.Spec{Namespace: "operators", Image: "operator:1", Keys: map[string][]byte{storagepod.OwnKey: []byte("key")}}
	})
	pod := func() corev1.PodSpec { return spec.Deployment().Spec.Template.Spec }

	It("keeps the address that is stored in Packages", func() {
		Expect(storagepod.URL("operators")).To(Equal("http://builder-manager-storage.operators.svc"))
		Expect(spec.Service().Name).To(Equal("builder-manager-storage"))
		Expect(spec.Service().Spec.Ports).To(ConsistOf(HaveField("Port", int32(80))))
	})

	It("runs one pod at a time on its claim, with no API token", func() {
		Expect(spec.Deployment().Spec.Strategy.Type).To(BeEquivalentTo("Recreate"))
		Expect(pod().Volumes).To(ConsistOf(HaveField("PersistentVolumeClaim.ClaimName", spec.Claim().Name)))
		Expect(pod().AutomountServiceAccountToken).To(HaveValue(BeFalse()))
		Expect(spec.Claim().Spec.Resources.Requests.Storage().String()).To(Equal("10Gi"))
	})

	It("follows the volume's settings", func() {
		spec.Volume.Size, spec.Volume.StorageClassName = new(resource.MustParse("1Ti")), new("fast")
		Expect(spec.Claim().Spec.Resources.Requests.Storage().String()).To(Equal("1Ti"))
		Expect(spec.Claim().Spec.StorageClassName).To(HaveValue(Equal("fast")))
		spec.Volume.Ephemeral = true
		Expect(pod().Volumes).To(ConsistOf(HaveField("EmptyDir", Not(BeNil()))))
	})

	DescribeTable("lays the admin's resources over the defaults", func(asked, want string) {
		Expect(yaml.Unmarshal([]byte(asked), &spec.Volume.Resources)).To(Succeed())
		Expect(yaml.Marshal(pod().Containers[0].Resources)).To(MatchYAML(want))
	},
		Entry("a limit that a quota demands", "{limits: {cpu: 500m}}",
			"{requests: {cpu: 10m, memory: 32Mi}, limits: {cpu: 500m, memory: 256Mi}}"),
		Entry("a request above the default limit", "{requests: {memory: 1Gi}}", "{requests: {cpu: 10m, memory: 1Gi}, limits: {memory: 1Gi}}"),
		Entry("a limit below the default request", "{limits: {memory: 24Mi}}", "{requests: {cpu: 10m, memory: 24Mi}, limits: {memory: 24Mi}}"),
	)

	It("checks signatures unless it is told not to", func() {
		Expect(pod().Containers[0].Args).NotTo(ContainElement("--unsigned"))
		spec.Unsigned = true
		Expect(pod().Containers[0].Args).To(ContainElement("--unsigned"))
	})

	It("leaves the group to OpenShift", func() {
		Expect(pod().SecurityContext.FSGroup).To(HaveValue(BeEquivalentTo(65532)))
		spec.Policy.AssignsUsers = true
		Expect(pod().SecurityContext.FSGroup).To(BeNil())
	})

	It("shows itself to Fission's CLI only when asked, and keeps its selector", func() {
		Expect(spec.Service().Labels).NotTo(HaveKey("application"))
		spec.ForCLI = true
		Expect(spec.Service().Labels).To(HaveKeyWithValue("application", "fission-storage"))
		Expect(spec.Deployment().Spec.Selector.MatchLabels).To(Equal(storagepod.Selector()))
	})

	It("restarts for a new key, and only then", func() {
		before := spec.Deployment()
		Expect(workload.IsOutdated(before, spec.Deployment())).To(BeFalse())
		spec.Keys[storagepod.FissionKey] = []byte("rotated")
		Expect(workload.IsOutdated(before, spec.Deployment())).To(BeTrue())
	})
})
