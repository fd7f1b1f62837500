//go:build e2e

package chaos_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// audit gives the operator time to clean up, and counts what it then has not.
func (r *run) audit(ctx context.Context) {
	r.AwaitManager(ctx)
	Eventually(func() *kit.Storage { r.findStorage(ctx); return r.storage }).ShouldNot(BeNil())
	volume := r.MountStorage(ctx, r.image)
	deadline := time.Now().Add(stepTimeout / 2)
	settle := func(kind string, look func() []string) {
		found := look()
		for ; len(found) > 0 && time.Now().Before(deadline); found = look() {
			time.Sleep(2 * time.Second)
		}
		for _, what := range found {
			r.fault(kind, "%s", what)
		}
	}
	settle(stale, func() []string { return r.staleFunctions(ctx) })
	settle(leakedPods, func() []string { return r.strayPods(ctx) })
	settle(leakedFiles, func() []string { return r.builderFiles(ctx) })
	settle(leakedFiles, func() []string { return r.filesIn(ctx, volume, "/volume/uploads") })
	settle(leakedFiles, func() []string { return r.needlessArchives(ctx) })

	// The pruner has run by now, and must have spared these.
	r.observe(ctx)
	for _, s := range r.subjects {
		switch {
		case !s.hasEnded():
			r.fault(stuck, "at rest, %s", s.state())
		case s.pkg.Status.BuildStatus != fissionv1.BuildStatusSucceeded:
		case s.fails: // it keeps serving its last good archive
			r.download(ctx, s)
		default:
			r.checkArchive(ctx, s)
		}
	}
}

func (r *run) staleFunctions(ctx context.Context) (found []string) {
	for _, s := range r.subjects {
		fn := kit.Function(s.pkg, s.name)
		Expect(r.Refresh(ctx, fn)).To(Succeed())
		ready := meta.FindStatusCondition(fn.Status.Conditions, fissionv1.PackageReadyCondition)
		right := ready != nil && ready.Reason == fissionv1.PackageBuildFailedReason
		if s.pkg.Status.BuildStatus == fissionv1.BuildStatusSucceeded {
			right = ready != nil && ready.Reason == fissionv1.PackageReadyReason && fn.Spec.Package.Ref.Stamp != "" &&
				strings.Contains(ready.Message, s.pkg.Spec.Deployment.Checksum.Sum)
		}
		if !right {
			found = append(found, fmt.Sprintf("%s, and its Function has %+v", s.state(), ready))
		}
	}
	return found
}

// strayPods allows each Environment one pod of each pool, to which an idle pool must shrink. Terminating pods count too.
func (r *run) strayPods(ctx context.Context) (found []string) {
	for _, namespace := range r.namespaces {
		pods, deployments := &corev1.PodList{}, &appsv1.DeploymentList{}
		Expect(r.List(ctx, pods, client.InNamespace(namespace))).To(Succeed())
		Expect(r.List(ctx, deployments, client.InNamespace(namespace))).To(Succeed())
		kept := map[string]string{}
		for _, deployment := range deployments.Items {
			for _, pod := range workload.PodsOf(&deployment, pods.Items) {
				kept[pod.Labels[workload.EnvUIDLabel]+pod.Labels[workload.PoolLabel]] = pod.Name
			}
		}
		for _, pod := range pods.Items {
			if kept[pod.Labels[workload.EnvUIDLabel]+pod.Labels[workload.PoolLabel]] != pod.Name {
				found = append(found, fmt.Sprintf("pod %s/%s of pool %q", namespace, pod.Name, pod.Labels[workload.PoolLabel]))
			}
		}
	}
	return found
}

func (r *run) builderFiles(ctx context.Context) (found []string) {
	for _, namespace := range r.namespaces {
		pods := r.Pods(ctx, namespace, nil)
		if len(pods) == 0 {
			found = append(found, "namespace "+namespace+" has no builder to look into")
		}
		for _, pod := range pods {
			found = append(found, r.filesIn(ctx, &pod, "/packages")...)
		}
	}
	return found
}

// filesIn counts a directory that cannot be listed as a find, so that it never passes for an empty one.
func (r *run) filesIn(ctx context.Context, pod *corev1.Pod, directory string) (found []string) {
	listing, err := r.Exec(ctx, pod, nil, "ls", "-A", directory)
	if err != nil {
		return []string{err.Error()}
	}
	for _, name := range strings.Fields(listing) {
		found = append(found, fmt.Sprintf("%s/%s in pod %s", directory, name, pod.Name))
	}
	return found
}

// needlessArchives allows each Package those that it references, those that a rollback can serve, and its last three.
func (r *run) needlessArchives(ctx context.Context) []string {
	inventory, err := r.storage.Inventory(ctx)
	Expect(err).NotTo(HaveOccurred())
	slices.SortFunc(inventory.Archives, func(a, b storage.Stored) int { return b.Written.Compare(a.Written) })
	var ids []string
	for _, archive := range inventory.Archives {
		ids = append(ids, archive.ID)
	}
	for _, pkg := range r.allPackages(ctx) {
		source, _ := storage.ReferencedID(pkg.Spec.Source.URL)
		deployment, _ := storage.ReferencedID(pkg.Spec.Deployment.URL)
		record, _ := plan.RecordOf(&pkg)
		mayReturnTo := map[string]bool{}
		for _, earlier := range record.Earlier {
			id, _ := storage.ReferencedID(earlier.Archive.URL)
			mayReturnTo[id] = true
		}
		own := 0
		ids = slices.DeleteFunc(ids, func(id string) bool {
			if storage.NamespaceOf(id) != pkg.Namespace || storage.SeriesOf(id) != storage.DeploymentsOf(pkg.Name) {
				return id == source || id == deployment
			}
			own++
			return own <= 3 || id == deployment || mayReturnTo[id]
		})
	}
	return ids
}
