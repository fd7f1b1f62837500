package kit

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// OperatorNamespace is where `make deploy` puts the operator.
const OperatorNamespace = "builder-manager-system"

// ManagerLabels select the manager's pods.
var ManagerLabels = map[string]string{"app.kubernetes.io/name": "builder-manager", "control-plane": "controller-manager"}

// Registry is where the suite may push images that the cluster can pull.
func Registry() string {
	GinkgoHelper()
	registry := os.Getenv("REGISTRY")
	Expect(registry).NotTo(BeEmpty(), "this suite needs a registry in REGISTRY")
	return registry
}

// BuilderManager names the cluster's only one, for Current and Edit.
func BuilderManager() *v1alpha1.BuilderManager {
	return &v1alpha1.BuilderManager{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BuilderManagerName}}
}

// ManagerDeployment names the one that `make deploy` creates.
func ManagerDeployment() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: OperatorNamespace, Name: "builder-manager-controller-manager"}}
}

// Reconfigure restarts the manager with more variables, and puts it back when the spec or container ends.
func (c *Cluster) Reconfigure(ctx context.Context, variables map[string]string) {
	GinkgoHelper()
	c.EditManager(ctx, func(pod *corev1.PodSpec) {
		for name, value := range variables {
			manager := &pod.Containers[0]
			manager.Env = slices.DeleteFunc(manager.Env, func(v corev1.EnvVar) bool { return v.Name == name })
			manager.Env = append(manager.Env, corev1.EnvVar{Name: name, Value: value})
		}
	})
}

// EditManager restarts the manager with a changed pod, and puts it back when the spec or container ends.
func (c *Cluster) EditManager(ctx context.Context, change func(*corev1.PodSpec)) {
	GinkgoHelper()
	deployment := ManagerDeployment()
	var before *corev1.PodSpec
	c.Edit(ctx, deployment, func() {
		before = deployment.Spec.Template.Spec.DeepCopy()
		change(&deployment.Spec.Template.Spec)
	})
	DeferCleanup(func(ctx context.Context) {
		c.Edit(ctx, deployment, func() { deployment.Spec.Template.Spec = *before })
		c.AwaitManager(ctx)
	})
	c.AwaitManager(ctx)
}

// AwaitManager waits until the manager's rollout is over and one of its pods leads, and returns that pod.
func (c *Cluster) AwaitManager(ctx context.Context) (leader *corev1.Pod) {
	GinkgoHelper()
	deployment := ManagerDeployment()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: OperatorNamespace, Name: "builder-manager"}}
	Eventually(func(g Gomega) {
		g.Expect(c.Refresh(ctx, deployment)).To(Succeed())
		want, status := *deployment.Spec.Replicas, deployment.Status
		g.Expect(status.ObservedGeneration).To(Equal(deployment.Generation))
		g.Expect([]int32{status.Replicas, status.UpdatedReplicas, status.ReadyReplicas}).To(HaveEach(want))
		g.Expect(c.Refresh(ctx, lease)).To(Succeed())
		g.Expect(c.Pods(ctx, OperatorNamespace, ManagerLabels)).To(ContainElement(Satisfy(func(pod corev1.Pod) bool {
			leader = &pod
			return lease.Spec.HolderIdentity != nil && strings.HasPrefix(*lease.Spec.HolderIdentity, pod.Name+"_")
		})), "the leader")
	}).Should(Succeed())
	return leader
}

// Storage is a client for a storage service, and the base address by which the cluster knows it.
type Storage struct {
	*storage.Client
	ClusterURL string
}

// BuiltinStorage reaches the current pod of the operator's own storage, until the spec or container ends.
func (c *Cluster) BuiltinStorage(ctx context.Context, operatorNamespace string) Storage {
	GinkgoHelper()
	return c.StorageIn(ctx, c.ReadyPod(ctx, operatorNamespace, storagepod.Selector()))
}

// StorageIn reaches one pod of the built-in storage.
func (c *Cluster) StorageIn(ctx context.Context, pod *corev1.Pod) Storage {
	GinkgoHelper()
	address := c.Forward(pod, 8000)
	secret := &corev1.Secret{ObjectMeta: storagepod.Meta(pod.Namespace)}
	Expect(c.Refresh(ctx, secret)).To(Succeed())
	client, err := storage.NewClient("http://"+address, secret.Data[storagepod.OwnKey])
	Expect(err).NotTo(HaveOccurred())
	return Storage{client, storagepod.URL(pod.Namespace)}
}

// Put uploads a source archive for a namespace's Packages.
func (s Storage) Put(ctx context.Context, namespace string, content []byte) fissionv1.Archive {
	GinkgoHelper()
	address, err := s.Upload(ctx, namespace, "", bytes.NewReader(content), int64(len(content)))
	Expect(err).NotTo(HaveOccurred())
	parsed, err := url.Parse(address)
	Expect(err).NotTo(HaveOccurred())
	return fissionv1.URLArchive(s.ClusterURL+parsed.RequestURI(), fmt.Sprintf("%x", sha256.Sum256(content)))
}

// Deployed downloads a Package's deployment archive, and checks it against the checksum in the spec.
func (s Storage) Deployed(ctx context.Context, pkg *fissionv1.Package) []byte {
	GinkgoHelper()
	id, ok := storage.ReferencedID(pkg.Spec.Deployment.URL)
	Expect(ok).To(BeTrue(), "%s has the deployment %+v", pkg.Name, pkg.Spec.Deployment)
	body, err := s.Download(ctx, pkg.Namespace, id)
	Expect(err).NotTo(HaveOccurred())
	defer body.Close()
	content, err := io.ReadAll(body)
	Expect(err).NotTo(HaveOccurred())
	Expect(pkg.Spec.Deployment.Checksum).To(Equal(fissionv1.Checksum{Type: "sha256", Sum: fmt.Sprintf("%x", sha256.Sum256(content))}))
	return content
}
