package cli

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	servingv1 "github.com/buildermgr/builder-manager/api/serving/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/packageimage/content"
)

// findWorkloads gives the objects that run the function, the workload first. One that exists has a UID, and is left as it is.
func (a *app) findWorkloads(ctx context.Context, o *deployOptions) ([]client.Object, error) {
	if problems := validation.IsDNS1035Label(o.name); len(problems) > 0 {
		return nil, usageError("%q cannot be the name of a Service: give a --name that starts with a letter, and has no dot", o.name)
	}
	service := &servingv1.Service{}
	objects := []client.Object{&appsv1.Deployment{}, &corev1.Service{}}
	if o.knative || !o.given("knative") && a.api.Get(ctx, a.key(o.name), service) == nil {
		objects = []client.Object{service}
	}
	for _, object := range objects {
		switch err := a.api.Get(ctx, a.key(o.name), object); {
		case meta.IsNoMatchError(err):
			return nil, usageError("--knative needs Knative Serving, which this cluster does not have")
		case client.IgnoreNotFound(err) != nil:
			return nil, err
		case err == nil && object.GetAnnotations()[v1alpha1.ImageAnnotation] != o.name &&
			objects[0].GetAnnotations()[v1alpha1.ImageAnnotation] != o.name:
			return nil, usageError("a Deployment or Service named %s exists already. Choose another --name, or annotate it with %s=%[1]s to "+
				"hand it over.",
				o.name, v1alpha1.ImageAnnotation)
		}
	}
	return objects, nil
}

func describeWorkload(object client.Object, image *v1alpha1.PackageImage) {
	labels := map[string]string{"app.kubernetes.io/name": image.Name, v1alpha1.ImageAnnotation: image.Name}
	object.SetNamespace(image.Namespace)
	object.SetName(image.Name)
	object.SetLabels(labels)
	object.SetAnnotations(map[string]string{v1alpha1.ImageAnnotation: image.Name})
	var pullSecrets []corev1.LocalObjectReference
	if secret := image.Spec.RegistryAuthSecretRef; secret != nil {
		pullSecrets = append(pullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}
	port := intstr.FromInt32(content.Port)
	switch typed := object.(type) {
	case *servingv1.Service:
		typed.Spec.Template.Spec = servingv1.RevisionSpec{Containers: []servingv1.Container{{Image: image.Status.Image}},
			ImagePullSecrets: pullSecrets}
	case *corev1.Service:
		typed.Spec = corev1.ServiceSpec{Selector: labels, Ports: []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: port}}}
	case *appsv1.Deployment:
		typed.Spec.Selector, typed.Spec.Template.Labels = &metav1.LabelSelector{MatchLabels: labels}, labels
		typed.Spec.Template.Spec = corev1.PodSpec{
			ImagePullSecrets: pullSecrets, AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
			NodeSelector: map[string]string{corev1.LabelArchStable: image.Status.Architecture},
			SecurityContext: &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			},
			Containers: []corev1.Container{{
				Name: image.Name, Image: image.Status.Image, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: content.Port}},
				ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: port}}, PeriodSeconds: 1},
				// The Service sends requests to a pod for a moment after it is told to stop.
				Lifecycle: &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}},
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		}
	}
}

// createMissingObjects creates those of objects that have no UID.
func (c *cluster) createMissingObjects(ctx context.Context, image *v1alpha1.PackageImage, objects []client.Object) error {
	for _, object := range objects {
		if object.GetUID() != "" {
			continue
		}
		describeWorkload(object, image)
		err := c.api.Create(ctx, object, fieldOwner)
		if err != nil {
			return err
		}
	}
	return nil
}
