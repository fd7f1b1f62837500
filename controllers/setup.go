// Package controllers holds the reconcilers. Each watches, reads, has a package of internal/ decide, and writes.
// main.go wires them together.
package controllers

import (
	"context"
	"errors"
	"time"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	kedav1 "github.com/buildermgr/builder-manager/api/keda/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// NewScheme knows every kind that the operator reads or writes.
func NewScheme() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, errors.Join(clientgoscheme.AddToScheme(scheme), fissionv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme),
		functionsv1.AddToScheme(scheme), servingv1.AddToScheme(scheme), kedav1.AddToScheme(scheme), olm.AddToScheme(scheme))
}

// withWorkers also caps the backoff after errors. The default grows to 16 minutes, which looks stuck once the cause is gone.
func withWorkers(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		UsePriorityQueue:        new(true), // for WakeLast
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](20*time.Millisecond, 15*time.Second),
	}
}

// Every has the leader run a job at an interval.
func Every(mgr ctrl.Manager, interval time.Duration, name string, job func(context.Context) error) error {
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		log := mgr.GetLogger().WithName(name)
		wait.UntilWithContext(ctrl.LoggerInto(ctx, log), func(ctx context.Context) {
			if err := job(ctx); err != nil && ctx.Err() == nil {
				log.Error(err, "A periodic job failed, and runs again later")
			}
		}, interval)
		return nil
	}))
}
