//go:build e2e

package bench_test

import (
	"archive/tar"
	"context"
	"io"
	"path"
	"runtime"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

// home is the one namespace that every Fission serves.
const home = metav1.NamespaceDefault

type contender string

const (
	stock contender = "Fission"
	ours  contender = "builder-manager"
)

// stage is what both managers get: one storage, one concurrency, and the same builder images.
type stage struct {
	managers map[contender]*appsv1.Deployment
	store    kit.Storage
	watch    *kit.Stopwatch
	busybox  string
	mirror   string
	// current has its turn, and podStarts are the seconds that our builder pods took to become ready.
	current   contender
	podStarts []float64
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func newStage(ctx context.Context) *stage {
	fission := setting("FISSION_NAMESPACE")
	s := &stage{managers: map[contender]*appsv1.Deployment{
		stock: {ObjectMeta: metav1.ObjectMeta{Namespace: fission, Name: "buildermgr"}}, ours: kit.ManagerDeployment(),
	}}
	Expect(cluster.Refresh(ctx, s.managers[stock])).To(Succeed(), "the benchmark needs Fission in the namespace that FISSION_NAMESPACE names")
	DeferCleanup(cluster.Scale, s.managers[stock], *s.managers[stock].Spec.Replicas)
	cluster.InstallBesideFission(ctx, s.managers[stock])

	key := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: fission, Name: "fission-internal-auth"}}
	Expect(cluster.Refresh(ctx, key)).To(Succeed(), "the benchmark needs Fission's chart value internalAuth.enabled=true")
	address := cluster.Forward(cluster.ReadyPod(ctx, fission, map[string]string{"svc": "storagesvc"}), 8000)
	s.store = kit.Storage{Client: must(storage.NewClient("http://"+address, key.Data["secret"])), ClusterURL: "http://storagesvc." + fission}

	plain, server := must(fixtures.Push(ctx, kit.Registry(), fixtures.Busybox)), stockServer(ctx)
	tag := must(ociimage.ParseTag(plain+"-"+must(server.Digest()).Hex[:12], false))
	must(ociimage.Push(ctx, tag, must(mutate.AppendLayers(pull(ctx, plain), server)), remote.WithAuthFromKeychain(authn.DefaultKeychain)))
	s.busybox = tag.String()
	s.mirror = cluster.ServePod(ctx, metav1.ObjectMeta{Namespace: cluster.NewNamespace(ctx, nil), Name: "mirror"}, fixtures.MirrorPort,
		corev1.PodSpec{Containers: []corev1.Container{{Name: "mirror", Image: must(fixtures.Push(ctx, kit.Registry(), fixtures.Mirror))}}})
	s.watch = cluster.NewStopwatch(ctx, home)
	return s
}

func pull(ctx context.Context, image string) v1.Image {
	GinkgoHelper()
	return must(remote.Image(must(name.ParseReference(image)), remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH})))
}

// stockServer is a layer with the /builder program, without which Fission's manager cannot use an image.
func stockServer(ctx context.Context) v1.Layer {
	files := mutate.Extract(pull(ctx, setting("BINARY_BUILDER_IMAGE")))
	defer files.Close()
	for entries := tar.NewReader(files); ; {
		header, err := entries.Next()
		Expect(err).NotTo(HaveOccurred(), "BINARY_BUILDER_IMAGE must have Fission's /builder")
		if path.Join("/", header.Name) == "/builder" {
			return must(ociimage.Files{"/builder": {Mode: 0o755, Data: must(io.ReadAll(entries))}}.Layer())
		}
	}
}

// giveTo stops the other manager, so that it takes no CPU.
func (s *stage) giveTo(ctx context.Context, who contender) {
	for other, deployment := range s.managers {
		if other != who {
			cluster.Scale(ctx, deployment, 0)
		}
	}
	cluster.Scale(ctx, s.managers[who], 1)
	s.current = who
	s.watch.CountHistory(who == ours)
	if who == ours {
		cluster.AwaitManager(ctx)
		Eventually(cluster.Current(ctx, kit.BuilderManager())).
			Should(kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.ActiveReason))
	}
}
