package embedded

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

// MissingRegistry starts the name of every image that the node cannot pull.
const MissingRegistry = "registry.invalid/"

var imageTag = regexp.MustCompile(`:[^:/]+$`)

// agent is what runs for a builder pod.
type agent struct {
	*Process
	dir         string
	fingerprint string
	address     netip.AddrPort
}

func (a *agent) remove() error {
	if a.Process != nil {
		a.end()
	}
	return archive.RemoveAll(a.dir)
}

func processName(pod client.Object) string { return pod.GetNamespace() + "_" + pod.GetName() }

// startPod runs the agent before it creates the pod, whose port cannot be changed afterwards.
func (n *node) startPod(ctx context.Context, pod *corev1.Pod) error {
	builder := workload.BuilderSpec(pod)
	if strings.HasPrefix(builder.Image, MissingRegistry) {
		return n.createPod(ctx, pod, unpullableStatus(builder.Image))
	}
	a := &agent{dir: filepath.Join(n.dir, processName(pod))}
	if err := n.startAgent(ctx, a, processName(pod), &builder); err != nil {
		return errors.Join(err, a.remove())
	}
	for i := range builder.Ports { // which the pod shares
		if builder.Ports[i].Name == workload.AgentPortName {
			builder.Ports[i].ContainerPort = int32(a.address.Port())
		}
	}
	if err := n.createPod(ctx, pod, a.runningStatus(builder.Image)); err != nil {
		return errors.Join(err, a.remove())
	}
	n.agents[pod.UID] = a
	return nil
}

func (n *node) createPod(ctx context.Context, pod *corev1.Pod, status corev1.PodStatus) error {
	if err := n.Client.Create(ctx, pod); err != nil {
		return err
	}
	before := pod.DeepCopy()
	status.QOSClass = pod.Status.QOSClass
	pod.Status = status
	if err := n.Client.Status().Patch(ctx, pod, client.MergeFrom(before)); err != nil {
		return errors.Join(err, client.IgnoreNotFound(n.Client.Delete(ctx, pod)))
	}
	return nil
}

func (n *node) startAgent(ctx context.Context, a *agent, name string, builder *corev1.Container) error {
	installed, work, report := filepath.Join(a.dir, "agent"), filepath.Join(a.dir, "packages"), filepath.Join(a.dir, "termination-log")
	if err := os.MkdirAll(work, 0o755); err != nil {
		return err
	}
	install, err := n.launcher.start(name+"_install", nil, n.programs.Agent, "install", installed, "--report", report)
	if err != nil {
		return err
	}
	if err := install.wait(ctx); err != nil {
		return fmt.Errorf("agent install: %w", err)
	}
	fingerprint, err := os.ReadFile(report)
	if err != nil {
		return err
	}
	a.fingerprint = string(fingerprint)

	variables := map[string]string{}
	for _, variable := range builder.Env {
		variables[variable.Name] = variable.Value
	}
	// Of a flag that is given twice, the last counts.
	args := slices.Concat(builder.Command[1:], builder.Args,
		[]string{"--identity", installed, "--dir", work, "--listen", anyPort, "--health="})
	if slices.Contains(args, "--cache") { // there are no volumes, so it ends with the pod
		args = append(args, "--cache", a.dir)
	}
	if a.Process, err = n.launcher.start(name, variables, filepath.Join(installed, "agent"), args...); err != nil {
		return err
	}
	address, err := a.awaitAddress(ctx, "ready for builds on")
	if err != nil {
		return fmt.Errorf("agent serve: %w", err)
	}
	a.address, err = netip.ParseAddrPort(address)
	return err
}

func (a *agent) runningStatus(image string) corev1.PodStatus {
	return corev1.PodStatus{
		Phase: corev1.PodRunning, PodIP: a.address.Addr().String(),
		Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}},
		InitContainerStatuses: []corev1.ContainerStatus{{
			Name: workload.InstallContainer, Ready: true,
			State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", Message: a.fingerprint}},
		}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: workload.BuilderContainer, Image: image, ImageID: ImageID(image), Ready: true, Started: new(true),
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}},
		}},
	}
}

func unpullableStatus(image string) corev1.PodStatus {
	return corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{{
		Name: workload.BuilderContainer, Image: image,
		State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "no such registry"}},
	}}}
}

// ImageID is the reference by digest that the node reports for an image. Each tag has a digest of its own.
func ImageID(image string) string {
	name, sum, pinned := strings.Cut(image, "@")
	if !pinned {
		sum = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(image)))
	}
	return imageTag.ReplaceAllString(name, "") + "@" + sum
}
