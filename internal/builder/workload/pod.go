package workload

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// The parts of a builder pod that other packages look for.
const (
	BuilderContainer = "builder"
	InstallContainer = "install-agent"
	AgentPortName    = "agent"
)

const (
	agentPort   = 8001
	healthPort  = 8000
	agentVolume = "buildermgr-agent"
	agentDir    = protocol.AgentDir
	workVolume  = "userfunc" // Fission's name, which users' own containers may mount
	workDir     = protocol.WorkDir
)

// mergedPod applies the users' settings in Fission's order.
func (s *Settings) mergedPod(d *declared) (*corev1.PodSpec, error) {
	pod := &corev1.PodSpec{
		EnableServiceLinks: new(false),
		Containers:         []corev1.Container{{Name: BuilderContainer, Image: d.Image, ImagePullPolicy: s.PullPolicy}},
	}
	if d.Container != nil {
		if err := mergeContainer(&pod.Containers[0], *d.Container); err != nil {
			return nil, fmt.Errorf("spec.builder.container: %w", err)
		}
	}
	if err := mergePod(pod, s.Patch); err != nil {
		return nil, fmt.Errorf("merging the cluster-wide patch: %w", err)
	}
	if d.PullSecret != "" {
		pod.ImagePullSecrets = []corev1.LocalObjectReference{{Name: d.PullSecret}}
	}
	if err := mergePod(pod, d.PodSpec); err != nil {
		return nil, fmt.Errorf("spec.builder.podspec: %w", err)
	}
	return pod, nil
}

// addAgent comes after every merge, so that no setting can displace the agent.
func (s *Settings) addAgent(pod *corev1.PodSpec, buildTimeout time.Duration) error {
	builder := &pod.Containers[0]
	builder.Command = []string{agentDir + "/agent", "serve"}
	builder.Args = []string{
		"--identity", agentDir, "--manager", s.ManagerFingerprint, "--dir", workDir,
		"--listen", ":" + strconv.Itoa(agentPort), "--health", ":" + strconv.Itoa(healthPort),
	}
	builder.Ports = slices.DeleteFunc(builder.Ports, func(p corev1.ContainerPort) bool {
		return p.HostPort == 0 && (p.ContainerPort == agentPort || p.Name == AgentPortName)
	})
	builder.Ports = append(builder.Ports, corev1.ContainerPort{Name: AgentPortName, ContainerPort: agentPort})
	builder.VolumeMounts = append(builder.VolumeMounts,
		corev1.VolumeMount{Name: workVolume, MountPath: workDir},
		corev1.VolumeMount{Name: agentVolume, MountPath: agentDir, ReadOnly: true})
	// No probe after the start: a busy build must not get its pod restarted.
	builder.LivenessProbe, builder.ReadinessProbe = nil, nil
	builder.StartupProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(healthPort)}},
		PeriodSeconds: 1, FailureThreshold: 120,
	}
	builder.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError

	pod.InitContainers = slices.Insert(pod.InitContainers, 0, corev1.Container{
		Name: InstallContainer, Image: s.AgentImage, ImagePullPolicy: corev1.PullIfNotPresent,
		Command:      []string{"/agent", "install", agentDir},
		VolumeMounts: []corev1.VolumeMount{{Name: agentVolume, MountPath: agentDir}},
		// The builder's resources cost nothing more here, and pass the same quotas and limit ranges.
		Resources:                *builder.Resources.DeepCopy(),
		SecurityContext:          LockedDown(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})
	for _, name := range []string{workVolume, agentVolume} {
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
	for _, name := range s.AgentPullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	// The agent stops as soon as it is idle. Another container might ignore the signal, and keep the pod for all that time.
	if len(pod.Containers) == 1 && len(pod.InitContainers) == 1 {
		setDefault(&pod.TerminationGracePeriodSeconds, int64(s.LongestRun(buildTimeout).Seconds()))
		// An agent that missed the signal would keep it too. Beside other containers, the first probe may wait for their images.
		builder.Args = append(builder.Args, "--probe-within", "30s")
	}
	pod.AutomountServiceAccountToken, pod.RestartPolicy = new(false), corev1.RestartPolicyAlways

	if name, found := repeated(pod.Volumes, func(v corev1.Volume) string { return v.Name }); found {
		return fmt.Errorf("the volume name %q is used twice, or is reserved", name)
	}
	if name, found := repeated(slices.Concat(pod.InitContainers, pod.Containers), func(c corev1.Container) string { return c.Name }); found {
		return fmt.Errorf("the container name %q is used twice, or is reserved", name)
	}
	return nil
}
