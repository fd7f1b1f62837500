package workload

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/digest"
)

// Labels that Fission's network policies and tools know builders by.
const (
	OwnerLabel        = "owner"
	OwnerValue        = "buildermgr"
	EnvNameLabel      = "envName"
	EnvNamespaceLabel = "envNamespace"
	EnvVersionLabel   = "envResourceVersion"
)

// Labels and annotations of our own, on builder objects.
const (
	EnvUIDLabel   = v1alpha1.Prefix + "environment-uid"
	SpecHashLabel = v1alpha1.Prefix + "spec-hash"
	PoolLabel     = v1alpha1.Prefix + "pool"
	// BuildLabel names the run that has claimed a single-use pod.
	BuildLabel = v1alpha1.Prefix + "build"

	environmentAnnotation = v1alpha1.Prefix + "environment"
	templateAnnotation    = v1alpha1.Prefix + "template-hash"
	resizedAnnotation     = v1alpha1.Prefix + "resized-generation"
	generationAnnotation  = v1alpha1.Prefix + "written-generation"
)

// PoolKind is the kind of pod that a Deployment keeps.
type PoolKind string

// The values of PoolLabel.
const (
	// Shared pods run many builds of their Environment.
	Shared PoolKind = "shared"
	// Spare pods wait for their only build.
	Spare PoolKind = "spare"
	// Claimed pods have left their Deployment, which starts the next spare.
	Claimed PoolKind = "claimed"
)

// Name is "<environment>-<version>", made into a valid Service name if it is not one.
func Name(environment, version string) string {
	name := environment + "-" + version
	if len(validation.IsDNS1035Label(name)) == 0 {
		return name
	}
	suffix := "-" + digest.Of(environment)[:6] + "-" + version
	base := strings.NewReplacer(".", "-", "_", "-").Replace(environment)
	if base[0] < 'a' {
		base = "env-" + base
	}
	return base[:min(len(base), validation.DNS1035LabelMaxLength-len(suffix))] + suffix
}

// Shorten fits an object's name into limit characters, and keeps different names apart.
func Shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	suffix := "-" + digest.Of(name)[:8]
	return strings.TrimRight(name[:limit-len(suffix)], ".-") + suffix
}

// EnvironmentOf names the Environment that one of our builder objects serves.
func EnvironmentOf(object metav1.Object) (env types.NamespacedName, ours bool) {
	env.Namespace, env.Name, ours = strings.Cut(object.GetAnnotations()[environmentAnnotation], "/")
	return env, ours && object.GetLabels()[EnvUIDLabel] != ""
}

// StockEnvironmentOf names the Environment that a builder of Fission's own manager serves.
func (s *Settings) StockEnvironmentOf(object metav1.Object) (env types.NamespacedName, stock bool) {
	labels := object.GetLabels()
	env = types.NamespacedName{Namespace: object.GetNamespace(), Name: labels[EnvNameLabel]}
	if env.Namespace == s.BuilderNamespace {
		env.Namespace = metav1.NamespaceDefault
	}
	return env, env.Name != "" && labels[EnvVersionLabel] != "" && labels[EnvUIDLabel] == ""
}

// NamespaceFor is where the builders of a namespace's Environments run.
func (s *Settings) NamespaceFor(environmentNamespace string) string {
	if environmentNamespace == metav1.NamespaceDefault && s.BuilderNamespace != "" {
		return s.BuilderNamespace
	}
	return environmentNamespace
}
