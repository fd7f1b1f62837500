// Package releasetest has an application whose releases fail in chosen ways, and a monitor that compares the status of
// PackageImages with their pods. It is for Ginkgo specs on real pods.
package releasetest

import (
	"context"
	"path"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// Port is where the application listens.
const Port = 8080

// The labels of the application's pods.
const (
	// ImageLabel holds the name of the PackageImage.
	ImageLabel = "test.buildermgr.dev/image"
	// WorkloadLabel holds the name of the workload.
	WorkloadLabel = "test.buildermgr.dev/workload"
)

// Behavior is the shell script that the application runs. It may call the functions that scriptPrelude defines.
type Behavior string

// The behaviors. Each crash has exit code 3.
const (
	// Healthy serves until the pod is deleted, or until CrashCommand runs in it.
	Healthy Behavior = "start_server; wait; touch /tmp/crashed; exit 3"
	// StartsIn10s is Healthy after a delay.
	StartsIn10s = "pause 10; " + Healthy
	// Responds500 passes its readiness probe, and fails every request.
	Responds500 = `rm /tmp/index.html; mkdir -p /tmp/cgi-bin
printf '#!/bin/sh\nprintf "HTTP/1.0 500 Internal Server Error\\r\\n\\r\\n"\n' >/tmp/cgi-bin/index.cgi
chmod +x /tmp/cgi-bin/index.cgi
` + Healthy
	CrashesAtStart  Behavior = "exit 3"
	CrashesAfter3s  Behavior = "start_server; pause 3; exit 3"
	CrashesAfter10s Behavior = "start_server; pause 10; exit 3"
	NeverListens    Behavior = "pause 86400"
)

// CrashCommand makes a Healthy container exit one second later, and again at each restart in the same pod.
const CrashCommand = `(sleep 1; kill "$(cat /tmp/server.pid)") >/dev/null 2>&1 &`

// A shell runs no trap while it waits for a foreground command, so pause and start_server use the background.
const scriptPrelude = `trap 'exit 0' TERM
pause() { sleep "$1" & wait $!; }
start_server() { httpd -f -p "$PORT" -h /tmp & echo $! >/tmp/server.pid; }
[ ! -e /tmp/crashed ] || exit 3
. /etc/startup.sh
echo "$(cat version) on $(cat /etc/release)" >/tmp/index.html
`

// NewSource returns the source of one version of the application, for a kit.Environment whose runtime image is a Base.
func NewSource(version string, behavior Behavior) kit.Files {
	return kit.Files{
		"Procfile": "web: sh serve.sh\n", "serve.sh": scriptPrelude + string(behavior) + "\n", "version": version, "build.sh": kit.CopyScript,
	}
}

// NewPackageImage returns a PackageImage of the Package, with a repository of its own in kit.Registry.
func NewPackageImage(namespace, name, packageName string) *v1alpha1.PackageImage {
	GinkgoHelper()
	return &v1alpha1.PackageImage{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.PackageImageSpec{Package: packageName, Repository: kit.GetInClusterName(path.Join(kit.Registry(), namespace, name))},
	}
}

// NewWorkloadMeta returns the metadata of a workload that opts in to the releases of image.
func NewWorkloadMeta(image *v1alpha1.PackageImage, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: image.Namespace, Name: name, Annotations: map[string]string{v1alpha1.ImageAnnotation: image.Name}}
}

// NewPodTemplate returns a pod of the named workload that runs image.Status.Image, with a readiness probe.
func NewPodTemplate(image *v1alpha1.PackageImage, workloadName string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{ImageLabel: image.Name, WorkloadLabel: workloadName}},
		Spec: corev1.PodSpec{
			TerminationGracePeriodSeconds: new(int64(2)),
			AutomountServiceAccountToken:  new(false),
			EnableServiceLinks:            new(false),
			Volumes:                       []corev1.Volume{{Name: "tmp", EmptyDir: &corev1.EmptyDirVolumeSource{}}},
			Containers: []corev1.Container{{
				Name: image.Name, Image: image.Status.Image,
				VolumeMounts: []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
				ReadinessProbe: &corev1.Probe{
					PeriodSeconds: 1, TimeoutSeconds: 10, TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(Port)},
				},
			}},
		},
	}
}

// NewDeployment returns a Deployment with one replica of NewPodTemplate.
func NewDeployment(image *v1alpha1.PackageImage, name string) *appsv1.Deployment {
	template := NewPodTemplate(image, name)
	return &appsv1.Deployment{
		ObjectMeta: NewWorkloadMeta(image, name),
		Spec:       appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
	}
}

// GetResponse sends a request to the application in pod, through the API server.
func GetResponse(ctx context.Context, cluster *kit.Cluster, pod *corev1.Pod) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	body, err := cluster.Core.CoreV1().Pods(pod.Namespace).ProxyGet("http", pod.Name, strconv.Itoa(Port), "/", nil).DoRaw(ctx)
	return strings.TrimSpace(string(body)), err
}
