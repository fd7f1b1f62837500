//go:build e2e

package chaos_test

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

// requestScript sends a request to each address in turn, twice a second, until /tmp/stop exists or for at most 20,000 rounds.
// For each it appends a line to /tmp/ADDRESS: "ok", or the Unix time of the failure.
const requestScript = `for round in $(seq 20000); do
	[ -e /tmp/stop ] && break
	for address in "$@"; do
		if timeout 20 wget -q -O /dev/null "http://$address/"; then echo ok; else date +%s; fi >>"/tmp/$address"
	done
	usleep 500000
done
touch /tmp/stopped`

// endpointDelay is how long a Service may take to route to the pod that replaces a faulty one.
const endpointDelay = 10 * time.Second

// startRequests waits until each of the namespace's Services responds, and then sends requests to them from a pod.
func (r *run) startRequests(ctx context.Context, namespace *fleetNamespace) {
	namespace.client = r.StartShell(ctx, namespace.name, r.image, corev1.PodSpec{Containers: []corev1.Container{{}}})
	command := []string{"sh", "-c", `sh -c "$@" >/dev/null 2>&1 &`, "sh", requestScript, "requests"}
	for _, w := range namespace.workloads {
		Eventually(r.getResponse).WithArguments(ctx, w).Should(Equal("0 on base0"))
		command = append(command, w.address)
	}
	gittest.Must(r.Exec(ctx, namespace.client, nil, command...))
}

func (r *run) getResponse(ctx context.Context, w *fleetWorkload) (string, error) {
	response, err := r.Exec(ctx, w.namespace.client, nil, "timeout", "20", "wget", "-q", "-O-", "http://"+w.address+"/")
	return strings.TrimSpace(response), err
}

// auditFleet gives the last rollouts time to end, and then compares each workload with its plan.
func (r *run) auditFleet(ctx context.Context) {
	deadline := time.Now().Add(stepTimeout)
	for _, w := range r.fleet.workloads {
		kind, _ := r.findWorkloadFault(ctx, w)
		for kind != "" && time.Now().Before(deadline) {
			time.Sleep(2 * time.Second)
			kind, _ = r.findWorkloadFault(ctx, w)
		}
	}
	for _, namespace := range r.fleet.namespaces {
		// A workload that was right must have stayed so while the others finished.
		for _, w := range namespace.workloads {
			kind, message := r.findWorkloadFault(ctx, w)
			if kind != "" {
				r.fault(kind, "%s: %s", message, r.describeWorkload(ctx, w))
			}
			r.checked["workloads against their plan"]++
		}
		for _, violation := range r.fleet.monitor.ListViolations(namespace.name) {
			r.fault(misreported, "%s", violation)
		}
		gittest.Must(r.Exec(ctx, namespace.client, nil, "sh", "-c", "touch /tmp/stop; until [ -e /tmp/stopped ]; do sleep 0.2; done"))
		for _, w := range namespace.workloads {
			r.checkRequests(ctx, w)
		}
	}
}

// findWorkloadFault returns an empty kind if the last healthy version serves on the last base, and the status says so.
func (r *run) findWorkloadFault(ctx context.Context, w *fleetWorkload) (kind, message string) {
	expected := releasetest.Release{Version: w.getHealthyVersion(len(w.plan) - 1), Base: w.namespace.base.Name}
	pods := r.fleet.monitor.ListLivePods(w.namespace.name, w.pkg.Name)
	if len(pods) != 1 || !pods[0].IsServing() {
		return workloadDown, fmt.Sprintf("expected one pod that is ready, found %d pods", len(pods))
	}
	response, err := r.getResponse(ctx, w)
	switch {
	case err != nil:
		return workloadDown, err.Error()
	case !strings.HasPrefix(response, expected.Version+" on "):
		return stale, fmt.Sprintf("expected the response %q, got %q", expected, response)
	case response != expected.String():
		return unpatched, fmt.Sprintf("expected the response %q, got %q", expected, response)
	}
	Expect(r.Refresh(ctx, w.image)).To(Succeed())
	message = findStatusMismatch(&w.image.Status, pods[0].Image(), w.plan[len(w.plan)-1] == healthy)
	if message != "" {
		return misreported, message
	}
	return "", ""
}

// findStatusMismatch compares status with a workload whose one pod is ready, and runs image on the last base.
func findStatusMismatch(status *v1alpha1.PackageImageStatus, image string, isLastReleaseHealthy bool) string {
	isReady := meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ReadyCondition)
	rolledOut := meta.FindStatusCondition(status.Conditions, v1alpha1.RolledOutCondition)
	switch {
	case len(status.Workloads) != 1 || status.Workloads[0].Image != image || !status.Workloads[0].Ready:
		return "status.workloads does not have the ready pod's image " + image
	case !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.BaseUpToDateCondition):
		return "BaseUpToDate is not True, but the pod is on the last base"
	case isLastReleaseHealthy && (!isReady || status.Image != image):
		return "the last release serves, but the status is not Ready with its image " + image
	case !isLastReleaseHealthy && (isReady || rolledOut == nil || rolledOut.Reason != functionsv1.RolledBackReason):
		return "the last release has failed, but the status does not say RolledBack"
	}
	return ""
}

// checkRequests allows a failed request only while the workload had a pod of a release that crashes after readiness.
// The other faulty releases never become ready, so they must cost no request. advanceWorkload bounds how long a release lasts.
func (r *run) checkRequests(ctx context.Context, w *fleetWorkload) {
	faultyPods := slices.DeleteFunc(r.fleet.monitor.ListPods(w.namespace.name, w.pkg.Name), func(record releasetest.PodRecord) bool {
		index := gittest.Must(strconv.Atoi(releasetest.ReadRelease(ctx, record.Image()).Version))
		return w.plan[index] != crashesAfter10s || record.ReadyAt.IsZero()
	})
	var successCount int
	var unexcused []string
	for _, line := range strings.Fields(gittest.Must(r.Exec(ctx, w.namespace.client, nil, "cat", "/tmp/"+w.address))) {
		if line == "ok" {
			successCount++
			continue
		}
		failedAt := time.Unix(gittest.Must(strconv.ParseInt(line, 10, 64)), 0)
		if slices.ContainsFunc(faultyPods, func(record releasetest.PodRecord) bool { return excusesFailure(record, failedAt) }) {
			r.checked["requests that failed in a faulty release"]++
		} else {
			unexcused = append(unexcused, failedAt.Format(time.TimeOnly))
		}
	}
	r.checked["requests that succeeded"] += successCount
	if len(unexcused) > 0 || successCount == 0 {
		r.fault(failedRequests, "%d requests succeeded, and %d failed outside a faulty release, at %v: %s",
			successCount, len(unexcused), slices.Compact(slices.Clone(unexcused)), r.describeWorkload(ctx, w))
	}
}

func excusesFailure(faultyPod releasetest.PodRecord, failedAt time.Time) bool {
	if failedAt.Before(faultyPod.ReadyAt) {
		return false
	}
	return faultyPod.RemovedAt.IsZero() || failedAt.Sub(faultyPod.RemovedAt) <= endpointDelay
}
