// Package storagepod describes the objects of the built-in storage service.
//
// None has an owner: archives, and the service that function pods fetch them from, outlive the operator.
package storagepod

import (
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// Name is shared by the Deployment, the Service, the Secret and the claim.
const Name = "builder-manager-storage"

// The keys of the Secret: ours, and copies of the two that Fission's CLI and function pods sign with.
const (
	OwnKey        = "secret"
	FissionKey    = "fissionSecret"
	FissionOldKey = "fissionOldSecret"
)

// CLILabel is how Fission's CLI finds storage. It wants exactly one Service with it in the cluster.
const CLILabel = "application"

const (
	port      = 8000
	dataDir   = "/archives"
	imageUser = 65532
)

// Spec is the desired storage service.
type Spec struct {
	Namespace, Image string
	// Cluster is the identity that is marked in the names of archives.
	Cluster string
	// Capacity is the most that the volume may hold, or zero for as much as it has room for.
	Capacity      int64
	PullSecrets   []string
	Volume        v1alpha1.StorageSpec
	Policy        workload.NamespacePolicy
	MaxArchiveMiB int
	Keys          map[string][]byte
	// Unsigned follows a Fission that has signing off, whose function pods have no key.
	Unsigned bool
	// ForCLI is set unless Fission's own Service carries CLILabel.
	ForCLI bool
	// Moving says that the claim has archives that the bucket may lack.
	Moving   bool
	ProxyEnv map[string]string
}

// URL is the service's base address.
func URL(namespace string) string { return "http://" + Name + "." + namespace + ".svc" }

// Selector picks the storage pod.
func Selector() map[string]string {
	return map[string]string{"app.kubernetes.io/name": "builder-manager", "app.kubernetes.io/component": "storage"}
}

// Meta is the metadata of each object.
func Meta(namespace string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: Name, Labels: Selector()}
}

func (s *Spec) labels() map[string]string {
	labels := Selector()
	if s.ForCLI {
		maps.Copy(labels, map[string]string{CLILabel: "fission-storage"})
	}
	return labels
}

// Claim is the volume that holds the archives.
func (s *Spec) Claim() *corev1.PersistentVolumeClaim {
	size := resource.MustParse("10Gi")
	if s.Volume.Size != nil {
		size = *s.Volume.Size
	}
	object := Meta(s.Namespace)
	object.Annotations = map[string]string{askedAnnotation: "default class, " + size.String()}
	if class := s.Volume.StorageClassName; class != nil {
		object.Annotations[askedAnnotation] = "class " + strconv.Quote(*class) + ", " + size.String()
	}
	return &corev1.PersistentVolumeClaim{ObjectMeta: object, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: s.Volume.StorageClassName,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}}
}

// askedAnnotation notes what a claim was made for, which its spec no longer shows once the default class is filled in.
const askedAnnotation = v1alpha1.Prefix + "asked-for"

// IsSuperseded reports whether we made the claim for other settings. One that the admin made is left alone.
func IsSuperseded(claim, desired *corev1.PersistentVolumeClaim) bool {
	asked, ours := claim.Annotations[askedAnnotation]
	return ours && asked != desired.Annotations[askedAnnotation]
}

// Service has the ports of Fission's.
func (s *Spec) Service() *corev1.Service {
	service := &corev1.Service{ObjectMeta: Meta(s.Namespace), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeClusterIP, Selector: Selector(),
		Ports: []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(port)}},
	}}
	service.Labels = s.labels()
	return service
}

// Deployment runs the service. Its pod needs no API token, since the manager does the pruning.
func (s *Spec) Deployment() *appsv1.Deployment {
	volume := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: Name}}
	if !s.mountsClaim() {
		volume = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
	}
	pod := corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
		},
		Containers: []corev1.Container{s.container()},
		Volumes:    []corev1.Volume{{Name: "archives", VolumeSource: volume}},
	}
	if !s.Policy.AssignsUsers {
		pod.SecurityContext.FSGroup = new(int64(imageUser))
	}
	for _, name := range s.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	if s.Volume.S3 != nil {
		s.addBucket(&pod)
	}
	// Salted by our own random key, so it tells nothing of Fission's. A new key restarts the pod.
	keys := digest.Of(string(s.Keys[OwnKey]), string(s.Keys[FissionKey]), string(s.Keys[FissionOldKey]))
	deployment := workload.SingletonDeployment(Meta(s.Namespace), Selector(), corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: s.labels(), Annotations: map[string]string{v1alpha1.Prefix + "keys": keys}},
		Spec:       pod,
	})
	if s.Volume.S3 != nil && !s.Moving {
		s.replicate(deployment)
	}
	return deployment
}

func (s *Spec) container() corev1.Container {
	args := []string{"storage", "--dir", dataDir, "--listen", ":" + strconv.Itoa(port), "--cluster", s.Cluster}
	if s.Capacity > 0 {
		args = append(args, "--capacity", strconv.FormatInt(s.Capacity, 10))
	}
	if s.Unsigned {
		args = append(args, "--unsigned")
	}
	fromSecret := func(variable, key string) corev1.EnvVar {
		return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: Name}, Key: key, Optional: new(key != OwnKey),
		}}}
	}
	health := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(port)}}
	return corev1.Container{
		Name: "storage", Image: s.Image, ImagePullPolicy: corev1.PullIfNotPresent, Command: []string{"/manager"}, Args: args,
		Env: []corev1.EnvVar{
			fromSecret("BUILDERMGR_STORAGE_SECRET", OwnKey),
			fromSecret("FISSION_INTERNAL_AUTH_SECRET", FissionKey),
			fromSecret("FISSION_INTERNAL_AUTH_SECRET_OLD", FissionOldKey),
			{Name: "STORAGE_MAX_ARCHIVE_SIZE_MIB", Value: strconv.Itoa(s.MaxArchiveMiB)},
		},
		Ports:                    []corev1.ContainerPort{{Name: "http", ContainerPort: port}},
		VolumeMounts:             []corev1.VolumeMount{{Name: "archives", MountPath: dataDir}},
		StartupProbe:             &corev1.Probe{ProbeHandler: health, PeriodSeconds: 1, FailureThreshold: 300},
		LivenessProbe:            &corev1.Probe{ProbeHandler: health, PeriodSeconds: 20, TimeoutSeconds: 10},
		Resources:                s.resources(),
		SecurityContext:          workload.LockedDown(),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

// resources lays the admin's amounts over the defaults. A default gives way where a request would pass its limit.
func (s *Spec) resources() corev1.ResourceRequirements {
	asked := s.Volume.Resources
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
	limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("256Mi")}
	for name, request := range asked.Requests {
		if limit, limited := limits[name]; limited && limit.Cmp(request) < 0 {
			limits[name] = request
		}
	}
	for name, limit := range asked.Limits {
		if request := requests[name]; request.Cmp(limit) > 0 {
			requests[name] = limit
		}
	}
	maps.Copy(requests, asked.Requests)
	maps.Copy(limits, asked.Limits)
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}
