// Package workload turns an Environment into the Service and Deployments of its
// builder, and reads their health. It does not talk to the API server.
package workload

import (
	"maps"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Settings are the operator's part in every builder.
type Settings struct {
	AgentImage         string
	AgentPullSecrets   []string
	ManagerFingerprint string
	BuilderNamespace   string
	PullPolicy         corev1.PullPolicy
	Istio              bool
	OwnerReferences    bool
	// Patch is the cluster-wide PodSpec, or nil.
	Patch *corev1.PodSpec
	// LongestRun is how long a run may take under an Environment's build timeout, which is zero for the default.
	LongestRun func(buildTimeout time.Duration) time.Duration
	// HoldsKey reports whether a Secret of that name is one that no build may have.
	HoldsKey func(secret string) bool
}

// Builder is the desired builder of one Environment.
type Builder struct {
	Namespace string
	// SpecHash changes when the builder needs a new name.
	SpecHash string
	// Variables is a digest of the build variables that the Environment declares.
	Variables string
	// MainPool is Spare when the Environment isolates every build.
	MainPool PoolKind
	// Pool bounds the number of pods.
	Pool options.PoolSize

	env         *fissionv1.Environment
	pod         *corev1.PodSpec
	annotations map[string]string
	owners      []metav1.OwnerReference
	cache       options.Cache
	policy      NamespacePolicy
}

// For works out an Environment's builder, or says why it can have none.
func (s *Settings) For(env *fissionv1.Environment, policy NamespacePolicy) (*Builder, cause.Cause) {
	if env.Unreadable != "" {
		return nil, cause.New(v1alpha1.ObjectUnreadableReason, "The Environment gets no builder, because %s.", env.Unreadable)
	}
	if env.Spec.Version == 1 {
		return nil, cause.New(v1alpha1.NoBuilderReason, "A version 1 Environment has no builder. Use version 2 or 3 to build source.")
	}
	if !env.HasBuilder() {
		return nil, cause.New(v1alpha1.NoBuilderReason, "The Environment has no builder image. Set spec.builder.image to build source.")
	}
	o := options.OfEnvironment(env.Annotations)
	b, err := s.assemble(env, o)
	if err != nil {
		return nil, cause.New(v1alpha1.InvalidBuilderReason, "Mend the Environment: %v", err)
	}
	if found := s.forbidden(b.pod); len(found) > 0 {
		return nil, cause.New(v1alpha1.ForbiddenSettingReason,
			"A builder pod may not have %s. Remove that from the Environment or the cluster-wide patch.", strings.Join(found, ", "))
	}
	b.Pool, b.cache, b.policy = o.Pool, o.Cache, policy
	restricted := o.Security == options.SecurityRestricted || o.Security == options.SecurityAuto && policy.Restricted
	if restricted && !policy.AssignsUsers && !build.IsToolchain(env.Name) { // OpenShift's runtime names its users by itself
		nameUser(b.pod)
	}
	harden(b.pod, restricted, policy, env.UID)
	return b, cause.Cause{}
}

func (s *Settings) assemble(env *fissionv1.Environment, o options.Environment) (*Builder, error) {
	d, err := declaredBy(env, o.Isolated)
	if err != nil {
		return nil, err
	}
	b := &Builder{
		Namespace: s.NamespaceFor(env.Namespace), SpecHash: hashOf(d), MainPool: Shared, env: env, annotations: s.podAnnotations(env),
	}
	if o.Isolated {
		b.MainPool = Spare
	}
	b.owners = s.Owners(types.NamespacedName{Namespace: env.Namespace, Name: env.Name}, env.UID, b.Namespace)
	if b.Variables, err = d.variables(); err != nil {
		return nil, err
	}
	if b.pod, err = s.mergedPod(d); err != nil {
		return nil, err
	}
	return b, s.addAgent(b.pod, o.BuildTimeout)
}

// Owners are the owner references of an Environment's object in the given namespace: none where they cannot work.
func (s *Settings) Owners(env types.NamespacedName, uid types.UID, namespace string) []metav1.OwnerReference {
	if !s.OwnerReferences || namespace != env.Namespace || build.IsToolchain(env.Name) {
		return nil
	}
	// No blockOwnerDeletion: OpenShift would ask for a right on the owner's finalizers.
	return []metav1.OwnerReference{{
		APIVersion: fissionv1.GroupVersion.String(), Kind: "Environment", Name: env.Name, UID: uid, Controller: new(true),
	}}
}

// podAnnotations copies the Environment's, as Fission does, except those that only
// tools write, which would roll the pod, and the one that lifts AppArmor.
func (s *Settings) podAnnotations(env *fissionv1.Environment) map[string]string {
	annotations := map[string]string{}
	maps.Copy(annotations, env.Annotations)
	for _, prefix := range []string{v1alpha1.Prefix, "kubectl.kubernetes.io/", corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix} {
		maps.DeleteFunc(annotations, func(key, _ string) bool { return strings.HasPrefix(key, prefix) })
	}
	if s.Istio && env.Spec.AllowAccessToExternalNetwork {
		annotations["sidecar.istio.io/inject"] = "false"
	}
	bypassSidecar(annotations)
	annotations["kubectl.kubernetes.io/default-container"] = BuilderContainer
	annotations[environmentAnnotation] = env.Namespace + "/" + env.Name
	return annotations
}

func (b *Builder) labels(version string, pool PoolKind) map[string]string {
	return map[string]string{
		OwnerLabel: OwnerValue, EnvNameLabel: Shorten(b.env.Name, validation.LabelValueMaxLength), EnvNamespaceLabel: b.Namespace,
		EnvVersionLabel: version, EnvUIDLabel: string(b.env.UID), SpecHashLabel: b.SpecHash, PoolLabel: string(pool),
	}
}

func (b *Builder) objectMeta(version string, pool PoolKind) metav1.ObjectMeta {
	name := Name(b.env.Name, version)
	if pool != b.MainPool {
		name += "-" + string(pool)
	}
	return metav1.ObjectMeta{
		Namespace: b.Namespace, Name: name, Labels: b.labels(version, pool), OwnerReferences: b.owners,
		Annotations: map[string]string{environmentAnnotation: b.annotations[environmentAnnotation]},
	}
}

// Made reports whether an object was made for this builder, under whatever version.
func (b *Builder) Made(object metav1.Object) bool {
	labels := object.GetLabels()
	return object.GetNamespace() == b.Namespace && labels[EnvUIDLabel] == string(b.env.UID) && labels[SpecHashLabel] == b.SpecHash
}

// Service is the builder's Service. version is the Environment's resourceVersion when this spec was first seen.
func (b *Builder) Service(version string) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: b.objectMeta(version, b.MainPool),
		Spec: corev1.ServiceSpec{
			Type: corev1.ServiceTypeClusterIP, Selector: b.labels(version, b.MainPool),
			Ports: []corev1.ServicePort{
				{Name: "fetcher-port", Protocol: corev1.ProtocolTCP, Port: healthPort, TargetPort: intstr.FromInt32(healthPort)},
				{Name: "builder-port", Protocol: corev1.ProtocolTCP, Port: agentPort, TargetPort: intstr.FromInt32(agentPort)},
			},
		},
	}
}

// Deployment keeps the pods of the pool: one, until the caller sizes it.
func (b *Builder) Deployment(version string, pool PoolKind) *appsv1.Deployment {
	pod := b.pod.DeepCopy()
	if pool == Spare {
		pod.Containers[0].Args = append(pod.Containers[0].Args, "--single-use")
	} else {
		b.addCache(pod)
	}
	return SingletonDeployment(b.objectMeta(version, pool), b.labels(version, pool), corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: b.labels(version, pool), Annotations: maps.Clone(b.annotations)},
		Spec:       *pod,
	})
}

// IsNamed reports whether an object has the name that the builder's main pair has under a version.
func (b *Builder) IsNamed(object metav1.Object, version string) bool {
	return version != "" && len(version) < validation.DNS1035LabelMaxLength/2 && object.GetName() == Name(b.env.Name, version)
}

// Labelled reports whether an object is this Environment's, even after its labels were edited away.
func (b *Builder) Labelled(object metav1.Object) bool {
	labels := object.GetLabels()
	switch typed := object.(type) {
	case *appsv1.Deployment:
		labels = typed.Spec.Selector.MatchLabels // which cannot be edited
	case *corev1.Service:
		if labels[EnvUIDLabel] == "" {
			labels = typed.Spec.Selector
		}
	}
	return labels[EnvUIDLabel] == string(b.env.UID)
}
