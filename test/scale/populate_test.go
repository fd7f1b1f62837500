//go:build e2e

package scale_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/kit"
)

const (
	image = "example.com/builder:1"
	// So 10,000 Packages come with 20 namespaces, 200 Environments and 1,000 Secrets.
	packagesPerNamespace, packagesPerEnvironment, packagesPerSecret = 500, 50, 10

	sourceBytes, secretBytes = 4 << 10, 100_000
	// script logs 4 KB.
	script = "printf '%04000d\\n' 0\n" + kit.CopyScript
)

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content) // which never fails
	return content
}

// populate builds Packages up to a number, each with a Function, and waits until their builders are scaled to zero.
func (s *site) populate(ctx context.Context, from, to int) {
	for first := from; first < to; first += packagesPerNamespace {
		s.fillNamespace(ctx, min(packagesPerNamespace, to-first))
	}
	Eventually(func() []corev1.Pod {
		return s.Pods(ctx, "", map[string]string{workload.OwnerLabel: workload.OwnerValue})
	}).Should(HaveLen(1))
}

func (s *site) fillNamespace(ctx context.Context, packages int) {
	namespace := s.NewNamespace(ctx, nil)
	watch := s.NewStopwatch(ctx, namespace)
	for first := 0; first < packages; first += packagesPerEnvironment {
		env := kit.Environment(namespace, fmt.Sprint("language-", first), image)
		env.Annotations = map[string]string{v1alpha1.MinBuildersAnnotation: "0", v1alpha1.IdleTimeoutAnnotation: "2s"}
		s.MustCreate(ctx, env)
		s.addFunction(ctx, watch, env, first) // which starts the builder
		next, end := atomic.Int64{}, min(first+packagesPerEnvironment, packages)
		next.Store(int64(first))
		var users sync.WaitGroup
		for range 4 {
			users.Go(func() {
				defer GinkgoRecover()
				for i := int(next.Add(1)); i < end; i = int(next.Add(1)) {
					s.addFunction(ctx, watch, env, i)
				}
			})
		}
		users.Wait()
	}
	Eventually(func(g Gomega) {
		functions, history := &fissionv1.FunctionList{}, &metav1.PartialObjectMetadataList{}
		g.Expect(s.List(ctx, functions, client.InNamespace(namespace))).To(Succeed())
		g.Expect(functions.Items).
			To(And(HaveLen(packages), HaveEach(HaveField("Status.Conditions", HaveEach(HaveField("Reason", fissionv1.PackageReadyReason))))))
		history.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PackageBuildList"))
		g.Expect(s.List(ctx, history, client.InNamespace(namespace))).To(Succeed())
		g.Expect(history.Items).To(HaveLen(packages))
	}).Should(Succeed())
	GinkgoWriter.Printf("%d more Packages are built.\n", packages)
}

func (s *site) addFunction(ctx context.Context, watch *kit.Stopwatch, env *fissionv1.Environment, number int) {
	pkg := kit.Package(env, fmt.Sprint(env.Namespace, "-function-", number), kit.Files{"build.sh": script, "code": string(noise(sourceBytes))})
	lap := watch.Start(pkg)
	s.MustCreate(ctx, pkg)
	lap.Wait()
	fn := kit.Function(pkg, pkg.Name)
	fn.Spec.Package.Ref.Stamp = lap.Package.ResourceVersion // as Fission's CLI does
	s.MustCreate(ctx, fn)
	if number%packagesPerSecret == 0 {
		s.MustCreate(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: pkg.Namespace, Name: pkg.Name}, Data: map[string][]byte{"key": noise(secretBytes)},
		})
	}
}
