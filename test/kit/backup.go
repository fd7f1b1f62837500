package kit

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
)

// Backup is an object as a backup tool saves it.
type Backup struct{ saved *unstructured.Unstructured }

// BackUp saves an object.
func (c *Cluster) BackUp(ctx context.Context, object client.Object) Backup {
	GinkgoHelper()
	kind, err := c.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	saved := &unstructured.Unstructured{}
	saved.SetGroupVersionKind(kind)
	Expect(c.Get(ctx, client.ObjectKeyFromObject(object), saved)).To(Succeed())
	return Backup{saved}
}

// DeleteAndWait returns once the objects are gone.
func (c *Cluster) DeleteAndWait(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(client.IgnoreNotFound(c.Delete(ctx, object))).To(Succeed())
		Eventually(c.Refresh).WithArguments(ctx, object).Should(Satisfy(apierrors.IsNotFound))
	}
}

// Restore creates the object in a namespace from its name, labels, annotations and spec, as Velero does, and reads it into into.
func (c *Cluster) Restore(ctx context.Context, backup Backup, namespace string, into client.Object) {
	GinkgoHelper()
	restored := backup.saved.DeepCopy()
	delete(restored.Object, "status")
	delete(restored.Object, "metadata")
	restored.SetNamespace(namespace)
	restored.SetName(backup.saved.GetName())
	restored.SetLabels(backup.saved.GetLabels())
	restored.SetAnnotations(backup.saved.GetAnnotations())
	Expect(c.Create(ctx, restored)).To(Succeed())
	into.SetNamespace(namespace)
	into.SetName(restored.GetName())
	Expect(c.Refresh(ctx, into)).To(Succeed())
}

// RestoreStatus puts the saved status in place of any other, as Velero does next for the kinds that it is told to.
func (c *Cluster) RestoreStatus(ctx context.Context, backup Backup, namespace string) {
	GinkgoHelper()
	restored := backup.saved.DeepCopy()
	restored.SetNamespace(namespace)
	Eventually(func(g Gomega) {
		g.Expect(c.Refresh(ctx, restored)).To(Succeed())
		restored.Object["status"] = backup.saved.Object["status"]
		g.Expect(c.Status().Update(ctx, restored)).To(Succeed())
	}).Should(Succeed())
}

// WatchOutages sees every write to the Packages of a namespace from now on. outages lists each that left
// one with a status under which Fission starts no function. A Package that has no status yet does not count.
func (c *Cluster) WatchOutages(ctx context.Context, namespace string) (outages func() []string) {
	GinkgoHelper()
	now := &fissionv1.PackageList{}
	Expect(c.List(ctx, now, client.InNamespace(namespace))).To(Succeed())
	// Without a version, the watch can fail while the API server's cache is behind.
	watcher, err := c.Watch(ctx, now, client.InNamespace(namespace),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: now.ResourceVersion}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Stop)
	var seen []string
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for event := range watcher.ResultChan() {
			pkg, ok := event.Object.(*fissionv1.Package)
			if !ok || pkg.Status.BuildStatus == "" {
				continue
			}
			if status := pkg.Status.BuildStatus; status != fissionv1.BuildStatusSucceeded && status != fissionv1.BuildStatusNone ||
				pkg.Spec.Deployment.IsEmpty() {
				seen = append(seen, pkg.Name+" was "+string(status))
			}
		}
	}()
	return func() []string {
		GinkgoHelper()
		Expect(ended).NotTo(BeClosed(), "the watch ended early")
		watcher.Stop()
		<-ended
		return seen
	}
}
