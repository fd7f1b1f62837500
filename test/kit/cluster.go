// Package kit holds what the suites that talk to an API server have in common.
// Its functions fail the running Ginkgo spec instead of returning errors, unless they return one for Eventually.
package kit

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/controllers"
)

// Cluster reads and writes with no cache.
type Cluster struct {
	client.WithWatch
	Config *rest.Config
	Core   kubernetes.Interface
}

// Connect uses the current kubeconfig.
func Connect() *Cluster {
	GinkgoHelper()
	restConfig, err := config.GetConfig()
	Expect(err).NotTo(HaveOccurred(), "this suite needs a cluster in KUBECONFIG")
	return ConnectTo(restConfig)
}

// ConnectTo uses the given API server.
func ConnectTo(restConfig *rest.Config) *Cluster {
	GinkgoHelper()
	log.SetLogger(GinkgoLogr)
	scheme, err := controllers.NewScheme()
	Expect(err).NotTo(HaveOccurred())
	typed, err := client.NewWithWatch(restConfig, client.Options{Scheme: scheme})
	Expect(err).NotTo(HaveOccurred())
	core, err := kubernetes.NewForConfig(restConfig)
	Expect(err).NotTo(HaveOccurred())
	return &Cluster{WithWatch: typed, Config: restConfig, Core: core}
}

// NewNamespace makes a namespace that is deleted when the spec or container ends.
func (c *Cluster) NewNamespace(ctx context.Context, labels map[string]string) string {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Labels: labels}}
	Expect(c.Create(ctx, namespace)).To(Succeed())
	DeferCleanup(func(ctx context.Context) { Expect(client.IgnoreNotFound(c.Delete(ctx, namespace))).To(Succeed()) })
	return namespace.Name
}

// MustCreate creates the objects in order.
func (c *Cluster) MustCreate(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(c.Create(ctx, object)).To(Succeed())
	}
}

// Edit sends what change does to the object as a merge patch, as a user's kubectl would.
func (c *Cluster) Edit(ctx context.Context, object client.Object, change func()) {
	GinkgoHelper()
	Expect(c.Refresh(ctx, object)).To(Succeed())
	before := object.DeepCopyObject().(client.Object)
	change()
	Expect(c.Patch(ctx, object, client.MergeFrom(before))).To(Succeed())
}

// Annotate sets one annotation.
func (c *Cluster) Annotate(ctx context.Context, object client.Object, key, value string) {
	GinkgoHelper()
	c.Edit(ctx, object, func() { Annotated(object, key, value) })
}

// WritePending requests a build the way Fission's CLI does.
func (c *Cluster) WritePending(ctx context.Context, pkg client.Object) {
	GinkgoHelper()
	Expect(c.Status().Patch(ctx, pkg, client.RawPatch(types.MergePatchType, []byte(`{"status":{"buildstatus":"pending"}}`)))).To(Succeed())
}

// Refresh reads the object again, in place.
func (c *Cluster) Refresh(ctx context.Context, object client.Object) error {
	key, kind := client.ObjectKeyFromObject(object), object.GetObjectKind().GroupVersionKind()
	fresh := reflect.New(reflect.TypeOf(object).Elem()) // decoding onto the old value would keep removed fields
	into := fresh.Interface().(client.Object)
	into.GetObjectKind().SetGroupVersionKind(kind)
	if err := c.Get(ctx, key, into); err != nil {
		return err
	}
	reflect.ValueOf(object).Elem().Set(fresh.Elem())
	return nil
}

// Current is for Eventually and Consistently. It refreshes the object in place and gives it to the matcher.
func (c *Cluster) Current(ctx context.Context, object client.Object) func() (client.Object, error) {
	return func() (client.Object, error) { return object, c.Refresh(ctx, object) }
}

// Run runs a program, such as kubectl or make, and returns its output.
func Run(ctx context.Context, program string, args ...string) string {
	GinkgoHelper()
	output, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s %s:\n%s", program, strings.Join(args, " "), output)
	return string(output)
}

// Kubectl is the program that the Makefile was told to use.
func Kubectl() string { return cmp.Or(os.Getenv("KUBECTL"), "kubectl") }
