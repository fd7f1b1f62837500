//go:build e2e

package scale_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/functest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var imageCount = flag.Int("images", 1000, "the number of PackageImages to rebase")

var _ = It("times the rebase of many PackageImages beside a bare client", Label("rebase"), func(ctx context.Context) {
	const targetRatio, targetMiB = 2, 200
	log.SetLogger(GinkgoLogr)
	machine, images := must(embedded.Start(ctx, embedded.Options{Programs: must(embedded.Prepare(ctx, GinkgoWriter))})), startRegistry(ctx)
	DeferCleanup(machine.Stop)
	settings := deployedGC()
	settings["BUILDERMGR_ALLOWED_HOSTS"], settings["PACKAGE_REGISTRY_INSECURE_HOSTS"] = "127.0.0.1", images.host
	cluster, manager := kit.ConnectTo(machine.Config), must(machine.StartManager(ctx, settings))
	namespace, base := cluster.NewNamespace(ctx, nil), images.host+"/base:latest"
	GinkgoWriter.Println("The manager's profiles are at", manager.ProfileURL+"/debug/pprof/")
	pushBase := func(release string) string {
		layer := functest.Layer("/etc", map[string]string{"release": release})
		return must(ociimage.Push(ctx, must(ociimage.ParseTag(base, true)), functest.Image(runtime.GOARCH, nil, layer))).DigestStr()
	}
	changes := must(cluster.Watch(ctx, &v1alpha1.PackageImageList{},
		&client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}}))
	defer changes.Stop()
	awaitAllOn := func(digest string) {
		for done := map[string]bool{}; len(done) < *imageCount; {
			event := <-changes.ResultChan()
			Expect(event.Type).To(BeElementOf(watch.Added, watch.Modified), "%v", event.Object)
			if changed := event.Object.(*v1alpha1.PackageImage); changed.Status.Base.Digest == digest {
				done[changed.Name] = true
			}
		}
	}

	first := pushBase("first")
	var last *v1alpha1.PackageImage
	var creating sync.WaitGroup
	creating.Go(func() {
		defer GinkgoRecover()
		for i := range *imageCount {
			pkg := kit.Package(kit.Environment(namespace, "absent", image), fmt.Sprint("function-", i), nil)
			pkg.Spec.Source, pkg.Spec.Deployment = fissionv1.Archive{},
				kit.Literal(kit.Files{"Procfile": "web: serve", "code": string(noise(sourceBytes))})
			last = &v1alpha1.PackageImage{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: pkg.Name}}
			last.Spec = v1alpha1.PackageImageSpec{Package: pkg.Name, Base: base, Repository: images.host + "/" + pkg.Name}
			cluster.MustCreate(ctx, pkg, last)
		}
	})
	awaitAllOn(first)
	creating.Wait()

	patched := pushBase("patched")
	before := GinkgoT().TempDir()
	Expect(os.CopyFS(before, os.DirFS(images.data))).To(Succeed())
	images.take()
	started := time.Now()
	cluster.Annotate(ctx, last, v1alpha1.CheckNowAnnotation, "1") // which checks the base for all that share it
	awaitAllOn(patched)
	ours, made := time.Since(started), images.take()
	for _, e := range made {
		Expect(string(e.body)).NotTo(HavePrefix("\x1f\x8b"), "a layer was uploaded again, to %s", e.path)
	}
	_, peak, err := manager.Memory()
	Expect(err).NotTo(HaveOccurred())
	images.serve(ctx, before)
	bare := images.replay(ctx, made)
	fmt.Printf("\n| Images | Requests | Bare client | builder-manager | Ratio | The manager's peak |\n|---|---|---|---|---|---|\n"+
		"| %d | %d | %.2f s | %.2f s | %.1f | %d MiB |\n", *imageCount, len(made), bare.Seconds(), ours.Seconds(),
		ours.Seconds()/bare.Seconds(), peak>>20)
	Expect(peak >> 20).To(BeNumerically("<", targetMiB))
	Expect(ours.Seconds()/bare.Seconds()).To(BeNumerically("<=", targetRatio), "the target was missed")
})
