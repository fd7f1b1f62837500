// Package functest makes what func would have made: images in its layout, and the objects of its deployers. It is for Ginkgo specs.
package functest

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/middleware"
	"github.com/buildermgr/builder-manager/test/gittest"
)

// FuncYAML is a function's func.yaml. build holds further lines of that section, as YAML in one line.
func FuncYAML(name, runtime, builder string, build ...string) string {
	return fmt.Sprintf("specVersion: 0.36.0\nname: %s\nruntime: %s\nbuild: {%s}\n", name, runtime,
		strings.Join(append(build, "builder: "+builder), ", "))
}

// Layer holds the files below a folder. A content that starts with "#!" is executable.
func Layer(folder string, files map[string]string) v1.Layer {
	entries := ociimage.Files{}
	for name, content := range files {
		entries[path.Join(folder, name)] = ociimage.Entry{Mode: map[bool]fs.FileMode{false: 0o644,
			true: 0o755}[strings.HasPrefix(content, "#!")], Data: []byte(content)}
	}
	return gittest.Must(entries.Layer())
}

// Labels are those that func gives an image. An empty one is left out.
func Labels(version, revision string) map[string]string {
	labels := map[string]string{middleware.VersionLabel: version, middleware.RevisionLabel: revision}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	return labels
}

// Image runs /func/f, and has only the given labels to show what built it.
func Image(architecture string, labels map[string]string, layers ...v1.Layer) v1.Image {
	config := v1.Config{
		Cmd: []string{"/func/f"}, User: "1000:1000", WorkingDir: "/func/", StopSignal: "SIGTERM", Labels: labels,
		Env: []string{"LISTEN_ADDRESS=[::]:8080"},
	}
	return gittest.Must(ociimage.New(v1.Platform{OS: "linux", Architecture: architecture}, config, layers...))
}

// HostImage is in the layout of func's host builder, which has one history entry for all its layers.
func HostImage(architecture string, labels, source map[string]string, program v1.Layer) v1.Image {
	image := Image(architecture, labels, Layer("/func", source), Layer("/etc/ssl/certs", map[string]string{"ca-certificates.crt": "roots"}),
		program)
	config := gittest.Must(image.ConfigFile()).DeepCopy()
	config.History = []v1.History{{Author: "func", Comment: "func host builder", EmptyLayer: true}}
	image, err := mutate.ConfigFile(image, config)
	Expect(err).NotTo(HaveOccurred())
	return image
}

// Meta is what func puts on each of a function's objects.
func Meta(namespace, name, deployer string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace, Name: name, Annotations: map[string]string{"function.knative.dev/deployer": deployer},
		Labels: map[string]string{knative.FunctionLabel: "true", "function.knative.dev/name": name},
	}
}

// Workload is the Deployment and the Service of the deployers raw and keda.
func Workload(namespace, name, deployer, image string) (*appsv1.Deployment, *corev1.Service) {
	labels := Meta(namespace, name, deployer).Labels
	container := corev1.Container{
		Name: "user-container", Image: image, SecurityContext: &corev1.SecurityContext{RunAsNonRoot: new(true)},
		ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/health/readiness", Port: intstr.FromInt32(8080)},
		}},
	}
	return &appsv1.Deployment{ObjectMeta: Meta(namespace, name, deployer), Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{Containers: []corev1.Container{container}}},
	}}, &corev1.Service{ObjectMeta: Meta(namespace, name, deployer), Spec: corev1.ServiceSpec{
		Selector: labels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(8080)}},
	}}
}

// Function is the object as func writes it.
func Function(namespace, name, url string) *functionsv1.Function {
	return &functionsv1.Function{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       functionsv1.FunctionSpec{Repository: functionsv1.Repository{URL: url, Branch: "trunk", Path: "."}},
	}
}
