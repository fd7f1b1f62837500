package kit

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/transport/spdy"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

// Pods lists the pods with the labels that are not being deleted. An empty namespace means all.
func (c *Cluster) Pods(ctx context.Context, namespace string, labels map[string]string) []corev1.Pod {
	GinkgoHelper()
	pods := &corev1.PodList{}
	Expect(c.List(ctx, pods, client.InNamespace(namespace), client.MatchingLabels(labels))).To(Succeed())
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// ReadyPod waits for a ready pod with the labels.
func (c *Cluster) ReadyPod(ctx context.Context, namespace string, labels map[string]string) *corev1.Pod {
	GinkgoHelper()
	var pod corev1.Pod
	Eventually(func() []corev1.Pod { return c.Pods(ctx, namespace, labels) }).
		Should(ContainElement(Satisfy(func(p corev1.Pod) bool { pod = p; return workload.IsReady(&p) })), "a ready pod with %v", labels)
	return &pod
}

// BuilderLabels select all that serves an Environment, in any namespace.
func BuilderLabels(env *fissionv1.Environment) map[string]string {
	return map[string]string{workload.EnvUIDLabel: string(env.UID)}
}

// Logs reads a container's output so far. container may be empty for a pod that has one.
func (c *Cluster) Logs(ctx context.Context, pod *corev1.Pod, container string) (string, error) {
	output, err := c.Core.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container}).DoRaw(ctx)
	return string(output), err
}

// Exec runs a command in a pod's first container, and returns its standard output. stdin may be nil.
func (c *Cluster) Exec(ctx context.Context, pod *corev1.Pod, stdin io.Reader, command ...string) (string, error) {
	request := c.Core.CoreV1().RESTClient().Post().Resource("pods").Namespace(pod.Namespace).Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{
			Container: pod.Spec.Containers[0].Name, Command: command, Stdin: stdin != nil, Stdout: true, Stderr: true,
		}, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(c.Config, http.MethodPost, request.URL())
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}); err != nil {
		return stdout.String(), fmt.Errorf("%q in %s: %w: %s", command, pod.Name, err, &stderr)
	}
	return stdout.String(), nil
}

// Forward gives a loopback host:port that leads to a pod's port, until the spec or container ends.
func (c *Cluster) Forward(pod *corev1.Pod, port int) string {
	GinkgoHelper()
	transport, upgrader, err := spdy.RoundTripperFor(c.Config)
	Expect(err).NotTo(HaveOccurred())
	url := c.Core.CoreV1().RESTClient().Post().Resource("pods").Namespace(pod.Namespace).Name(pod.Name).SubResource("portforward").URL()
	stop, ready, failed := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	forwarder, err := portforward.NewOnAddresses(spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, url),
		[]string{"127.0.0.1"}, []string{fmt.Sprintf("0:%d", port)}, stop, ready, io.Discard, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	go func() { failed <- forwarder.ForwardPorts() }()
	DeferCleanup(func() { close(stop) })
	select {
	case <-ready:
	case err := <-failed:
		Fail(fmt.Sprintf("forwarding to %s: %v", pod.Name, err))
	}
	ports, err := forwarder.GetPorts()
	Expect(err).NotTo(HaveOccurred())
	return fmt.Sprintf("127.0.0.1:%d", ports[0].Local)
}
