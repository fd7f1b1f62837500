package run

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

// SweepInterval is how often Sweep is due.
const SweepInterval = 30 * time.Second

// Sweep removes the builds that no Owner wants, such as that of one deleted while no manager ran.
func (r *Runner) Sweep(ctx context.Context) error {
	pods := &corev1.PodList{}
	if err := r.Client.List(ctx, pods, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	var errs []error
	for i := range pods.Items {
		pod := &pods.Items[i]
		env, ours := workload.EnvironmentOf(pod)
		if ours && r.Config.Watches(env.Namespace) && pod.Namespace == r.Builders.NamespaceFor(env.Namespace) && workload.IsReady(pod) {
			errs = append(errs, r.sweepPod(ctx, pod))
		}
	}
	return errors.Join(errs...)
}

func (r *Runner) sweepPod(ctx context.Context, pod *corev1.Pod) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	address, running := workload.AgentOf(pod)
	if !running {
		return nil
	}
	// The agent is asked first: the scheduler knows a build before it is submitted.
	agent := r.Agents.Agent(address.Address, address.Fingerprint)
	held, err := agent.List(ctx)
	wanted, known := r.Scheduler.Runs(pod.UID)
	for _, id := range held {
		if err == nil && known && !slices.Contains(wanted, id) {
			err = agent.Release(ctx, id)
		}
	}
	return err
}
