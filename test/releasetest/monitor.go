package releasetest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// PodRecord is the life of one of the application's pods.
type PodRecord struct {
	// Pod is its last observed state.
	Pod *corev1.Pod
	// ReadyAt is when it first became ready, and RemovedAt when its object was removed. Each is zero until then.
	ReadyAt, RemovedAt time.Time
}

// Image returns the image of the application's container.
func (r PodRecord) Image() string { return r.Pod.Spec.Containers[0].Image }

// IsLive reports whether the pod exists and is not being deleted.
func (r PodRecord) IsLive() bool { return r.RemovedAt.IsZero() && r.Pod.DeletionTimestamp == nil }

// IsServing reports whether the pod is live and ready.
func (r PodRecord) IsServing() bool { return r.IsLive() && workload.IsReady(r.Pod) }

// Monitor records every pod of the application, and checks that Ready=True implies a ready pod on status.image in each workload.
type Monitor struct {
	informers cache.Cache
	maxLag    time.Duration

	mutex sync.Mutex
	// pods is in order of creation.
	pods []PodRecord
	// mismatchSince holds the start of each mismatch that the last check found, by its description.
	mismatchSince map[string]time.Time
	// failoverAt is when the leader was last killed.
	failoverAt time.Time
	// violations holds, by namespace, the mismatches that lasted longer than maxLag.
	violations map[string]sets.Set[string]
}

// StartMonitor watches until the spec or container ends. maxLag is how long a status may lag behind the pods.
func StartMonitor(ctx context.Context, cluster *kit.Cluster, maxLag time.Duration) *Monitor {
	GinkgoHelper()
	m := &Monitor{
		informers: gittest.Must(cache.New(cluster.Config, cache.Options{Scheme: cluster.Scheme()})),
		maxLag:    maxLag, violations: map[string]sets.Set[string]{},
	}
	gittest.Must(m.informers.GetInformer(ctx, &v1alpha1.PackageImage{}))
	gittest.Must(gittest.Must(m.informers.GetInformer(ctx, &corev1.Pod{})).AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { m.recordPod(object, time.Time{}) },
		UpdateFunc: func(_, object any) { m.recordPod(object, time.Time{}) },
		DeleteFunc: func(object any) { m.recordPod(object, time.Now()) },
	}))
	watchContext, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var goroutines sync.WaitGroup
	DeferCleanup(func() {
		cancel()
		goroutines.Wait()
	})
	goroutines.Go(func() {
		defer GinkgoRecover()
		Expect(m.informers.Start(watchContext)).To(Succeed())
	})
	Expect(m.informers.WaitForCacheSync(ctx)).To(BeTrue())
	goroutines.Go(func() {
		defer GinkgoRecover()
		wait.UntilWithContext(watchContext, m.checkImages, 250*time.Millisecond)
	})
	return m
}

func (m *Monitor) recordPod(object any, removedAt time.Time) {
	tombstone, isTombstone := object.(toolscache.DeletedFinalStateUnknown)
	if isTombstone {
		object = tombstone.Obj
	}
	pod := object.(*corev1.Pod)
	if pod.Labels[WorkloadLabel] == "" {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	index := slices.IndexFunc(m.pods, func(record PodRecord) bool { return record.Pod.UID == pod.UID })
	if index < 0 {
		index = len(m.pods)
		m.pods = append(m.pods, PodRecord{})
	}
	record := &m.pods[index]
	record.Pod, record.RemovedAt = pod, removedAt
	for _, condition := range pod.Status.Conditions {
		if record.ReadyAt.IsZero() && condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue {
			record.ReadyAt = condition.LastTransitionTime.Time
		}
	}
}

// ListPods returns every pod that the workload has had, in order of creation.
func (m *Monitor) ListPods(namespace, workloadName string) []PodRecord {
	return m.selectPods(namespace, WorkloadLabel, workloadName)
}

// ListLivePods returns the workload's pods that are live.
func (m *Monitor) ListLivePods(namespace, workloadName string) []PodRecord {
	return slices.DeleteFunc(m.ListPods(namespace, workloadName), func(record PodRecord) bool { return !record.IsLive() })
}

func (m *Monitor) selectPods(namespace, label, value string) []PodRecord {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var selected []PodRecord
	for _, record := range m.pods {
		if record.Pod.Namespace == namespace && record.Pod.Labels[label] == value {
			selected = append(selected, record)
		}
	}
	return selected
}

// ListViolations describes each time that a PackageImage in the namespace had Ready=True against the state of its pods.
func (m *Monitor) ListViolations(namespace string) []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return sets.List(m.violations[namespace])
}

// RecordFailover starts maxLag again, since no status is written while there is no leader.
func (m *Monitor) RecordFailover() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.failoverAt = time.Now()
}

func (m *Monitor) getFailoverTime() time.Time {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.failoverAt
}

func (m *Monitor) checkImages(ctx context.Context) {
	images := &v1alpha1.PackageImageList{}
	Expect(m.informers.List(context.WithoutCancel(ctx), images, client.UnsafeDisableDeepCopy)).To(Succeed())
	mismatchSince := map[string]time.Time{}
	for _, image := range images.Items {
		for _, workloadName := range m.findMisreportedWorkloads(&image) {
			description := fmt.Sprintf("PackageImage %s/%s had Ready=True for over %s while workload %s had no ready pod on %s",
				image.Namespace, image.Name, m.maxLag, workloadName, image.Status.Image)
			since, found := m.mismatchSince[description]
			if !found {
				since = time.Now()
			}
			mismatchSince[description] = since
			if time.Since(since) > m.maxLag && time.Since(m.getFailoverTime()) > m.maxLag {
				m.addViolation(image.Namespace, description)
			}
		}
	}
	m.mismatchSince = mismatchSince
}

// findMisreportedWorkloads checks the workloads that the status lists, and also any other that has once had a ready pod.
func (m *Monitor) findMisreportedWorkloads(image *v1alpha1.PackageImage) []string {
	if !meta.IsStatusConditionTrue(image.Status.Conditions, v1alpha1.ReadyCondition) {
		return nil
	}
	hasReadyPod := map[string]bool{}
	for _, record := range m.selectPods(image.Namespace, ImageLabel, image.Name) {
		name := record.Pod.Labels[WorkloadLabel]
		isListed := slices.ContainsFunc(image.Status.Workloads, func(w v1alpha1.ImageWorkload) bool { return w.Name == name })
		if isListed || !record.ReadyAt.IsZero() {
			hasReadyPod[name] = hasReadyPod[name] || record.IsServing() && record.Image() == image.Status.Image
		}
	}
	maps.DeleteFunc(hasReadyPod, func(_ string, isReady bool) bool { return isReady })
	return slices.Collect(maps.Keys(hasReadyPod))
}

func (m *Monitor) addViolation(namespace, description string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.violations[namespace] = sets.New(description).Union(m.violations[namespace])
}
