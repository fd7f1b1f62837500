package inspect

import (
	"cmp"
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kedav1 "github.com/buildermgr/builder-manager/api/keda/v1alpha1"
	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/release/target"
)

const deployerAnnotation = "function.knative.dev/deployer"

// Container selects the function's container.
var Container = target.ContainerSelector{Name: "user-container"}

// Workloads finds what func has deployed.
type Workloads struct {
	// Cache holds only objects that have knative.FunctionLabel.
	Cache client.Reader
	// Serving and KEDA say that those kinds exist.
	Serving, KEDA bool
}

// Find returns nil for a function that is not deployed. The Deployed has no pod diagnostics: the Target provides those.
func (w Workloads) Find(ctx context.Context, key types.NamespacedName) (*knative.Deployed, target.Target, error) {
	if w.Serving {
		service := &servingv1.Service{}
		if found, err := w.findService(ctx, key, service); found != nil || err != nil {
			return found, target.New(service), err
		}
	}
	deployment := &appsv1.Deployment{}
	found, err := w.findDeployment(ctx, key, deployment)
	return found, target.New(deployment), err
}

func (w Workloads) findDeployment(ctx context.Context, key types.NamespacedName, deployment *appsv1.Deployment) (*knative.Deployed, error) {
	service := &corev1.Service{}
	if err := cmp.Or(w.Cache.Get(ctx, key, service), w.Cache.Get(ctx, key, deployment)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	found := &knative.Deployed{
		Workload: target.Describe(target.New(deployment), Container), Deployer: service.Annotations[deployerAnnotation],
		Ready: metav1.ConditionUnknown,
	}
	switch found.Serving = found.Image; found.Deployer {
	case knative.RawDeployer:
		found.URL = fmt.Sprintf("http://%s.%s.svc", key.Name, key.Namespace)
		for _, condition := range deployment.Status.Conditions {
			if condition.Type == appsv1.DeploymentAvailable {
				found.Ready = metav1.ConditionStatus(condition.Status)
			}
		}
		return found, nil
	case knative.KEDADeployer:
		found.URL = fmt.Sprintf("http://%s-interceptor-bridge.%s.svc:8080", key.Name, key.Namespace)
		return found, w.readScaler(ctx, key, found)
	}
	return nil, nil
}

func (w Workloads) readScaler(ctx context.Context, key types.NamespacedName, found *knative.Deployed) error {
	if !w.KEDA {
		return nil
	}
	scaler := &kedav1.HTTPScaledObject{}
	err := w.Cache.Get(ctx, key, scaler)
	for _, condition := range scaler.Status.Conditions {
		if condition.Type == "Ready" {
			found.Ready = condition.Status
		}
	}
	return client.IgnoreNotFound(err)
}

func (w Workloads) findService(ctx context.Context, key types.NamespacedName, service *servingv1.Service) (*knative.Deployed, error) {
	err := w.Cache.Get(ctx, key, service)
	if err != nil || cmp.Or(service.Annotations[deployerAnnotation], knative.ServingDeployer) != knative.ServingDeployer {
		return nil, client.IgnoreNotFound(err)
	}
	found := &knative.Deployed{
		Workload: target.Describe(target.New(service), Container), Deployer: knative.ServingDeployer, URL: service.Status.URL,
		Ready: service.FindCondition("Ready").Status,
	}
	revision := &servingv1.Revision{}
	if pinned := service.FindPinnedTraffic(); pinned.Percent > 0 {
		err = w.Cache.Get(ctx, types.NamespacedName{Namespace: key.Namespace, Name: pinned.RevisionName}, revision)
	}
	found.Serving = cmp.Or(target.GetRevisionImage(revision, Container), found.Image)
	return found, client.IgnoreNotFound(err)
}
