package workload

import (
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// NamespacePolicy is what a namespace demands of its pods.
type NamespacePolicy struct {
	// Restricted enforces the restricted pod security level.
	Restricted bool
	// AssignsUsers is OpenShift, whose admission picks the user and refuses any other.
	AssignsUsers bool
}

// The label and the annotation of a Namespace that PolicyOf reads.
const (
	EnforceLabel        = "pod-security.kubernetes.io/enforce"
	UserRangeAnnotation = "openshift.io/sa.scc.uid-range"
)

// PolicyOf reads a Namespace's labels and annotations.
func PolicyOf(namespace metav1.Object) NamespacePolicy {
	return NamespacePolicy{
		Restricted:   namespace.GetLabels()[EnforceLabel] == "restricted",
		AssignsUsers: namespace.GetAnnotations()[UserRangeAnnotation] != "",
	}
}

// harden fills in what users left unset. Stock images build as root and need
// the default capabilities, so only a restricted pod gives those up.
func harden(pod *corev1.PodSpec, restricted bool, policy NamespacePolicy, environment types.UID) {
	setDefault(&pod.SecurityContext, corev1.PodSecurityContext{})
	setDefault(&pod.SecurityContext.SeccompProfile, corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	if restricted {
		setDefault(&pod.SecurityContext.RunAsNonRoot, true)
	}
	if restricted && !policy.AssignsUsers {
		const firstUser, users = 10_000, 50_000 // inside what a user namespace maps
		user := firstUser + int64(crc32.ChecksumIEEE([]byte(environment))%users)
		setDefault(&pod.SecurityContext.RunAsUser, user)
		setDefault(&pod.SecurityContext.RunAsGroup, user)
		setDefault(&pod.SecurityContext.FSGroup, user)
	}
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			setDefault(&containers[i].SecurityContext, corev1.SecurityContext{})
			security := containers[i].SecurityContext
			setDefault(&security.AllowPrivilegeEscalation, false)
			if restricted {
				setDefault(&security.Capabilities, corev1.Capabilities{})
				security.Capabilities.Drop = []corev1.Capability{"ALL"}
			}
		}
	}
}

// nameUser gives the builder a copy of its image's /etc/passwd that has the user, without whom whoami, git and Java fail.
func nameUser(pod *corev1.PodSpec) {
	const passwd = "/etc/passwd"
	builder := &pod.Containers[0]
	if slices.ContainsFunc(builder.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == passwd || m.MountPath == "/etc" }) {
		return
	}
	security := LockedDown()
	if own := builder.SecurityContext; own != nil {
		security.RunAsUser, security.RunAsGroup = own.RunAsUser, own.RunAsGroup
	}
	pod.InitContainers = slices.Insert(pod.InitContainers, 1, corev1.Container{
		Name: "name-user", Image: builder.Image, ImagePullPolicy: corev1.PullIfNotPresent,
		Command:      []string{agentDir + "/agent", "name-user", agentDir + "/passwd"},
		VolumeMounts: []corev1.VolumeMount{{Name: agentVolume, MountPath: agentDir}},
		Resources:    *builder.Resources.DeepCopy(), SecurityContext: security,
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})
	builder.VolumeMounts = append(builder.VolumeMounts,
		corev1.VolumeMount{Name: agentVolume, MountPath: passwd, SubPath: "passwd", ReadOnly: true})
}

// LockedDown is the security context of a container that runs only our own programs.
func LockedDown() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

func setDefault[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}
