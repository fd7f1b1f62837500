package informers

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// The API server admits objects of 1.5 MiB, of which a few hundred would fill the manager's memory.
const (
	// largestCustomObject bounds what the cache keeps of each of our kinds and Fission's. Packages have a limit for each field.
	largestCustomObject = 128 << 10
	// largestBuiltinObject leaves room for the pod of the largest Environment.
	largestBuiltinObject = 2 * largestCustomObject

	longestCondition = 8 << 10
	longestOwner     = 1 << 10
)

// unreadableAnnotation stands in for lenient.Mark on the cache's copy of a built-in kind.
const unreadableAnnotation = v1alpha1.Prefix + "unreadable"

type marked interface {
	WhyUnreadable() string
	MarkUnreadable(why string)
}

// WhyUnreadable says why the cache has no more of an object than its identity. It is empty for one that is whole.
func WhyUnreadable(object client.Object) string {
	if custom, ok := object.(marked); ok {
		return custom.WhyUnreadable()
	}
	return fmt.Sprintf("%.200s", object.GetAnnotations()[unreadableAnnotation])
}

// dropIfOversize leaves only the identity of an object that is past its limit.
func dropIfOversize(object client.Object) {
	custom, isCustom := object.(marked)
	limit := largestBuiltinObject
	// A PackageImage's status has the releases of up to 50 workloads.
	if _, isImage := object.(*v1alpha1.PackageImage); isCustom && !isImage {
		limit = largestCustomObject
	}
	encoded, _ := json.Marshal(object) // it has just been decoded
	if len(encoded) <= limit {
		return
	}
	reduceToIdentity(object)
	why := fmt.Sprintf("it is past the limit of %d KiB", limit>>10)
	if isCustom {
		custom.MarkUnreadable(why)
	} else {
		object.SetAnnotations(map[string]string{unreadableAnnotation: why})
	}
}

func reduceToIdentity(object client.Object) {
	identity := metav1.ObjectMeta{
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
		Generation: object.GetGeneration(), CreationTimestamp: object.GetCreationTimestamp(), DeletionTimestamp: object.GetDeletionTimestamp(),
	}
	if slices.Contains(object.GetFinalizers(), v1alpha1.BuilderFinalizer) {
		identity.Finalizers = []string{v1alpha1.BuilderFinalizer}
	}
	reflect.ValueOf(object).Elem().SetZero()
	*object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta) = identity
}

var packageConditions = []string{
	fissionv1.ReadyCondition, fissionv1.BuildSucceededCondition, fissionv1.OCIPublishedCondition, v1alpha1.BuildCondition,
	v1alpha1.RecordCondition, v1alpha1.UpToDateCondition, v1alpha1.ArchiveCompleteCondition, v1alpha1.ArchiveAvailableCondition,
	v1alpha1.AnnotationsValidCondition, v1alpha1.RolledBackCondition,
}

// boundConditions keeps other writers' conditions of a Package only while all are of a reasonable size together.
func boundConditions(conditions []metav1.Condition) []metav1.Condition {
	const most, overhead = 32 << 10, 128
	total := 0
	for _, condition := range conditions {
		total += overhead + len(condition.Type) + len(condition.Reason) + len(condition.Message)
	}
	if total <= most {
		return conditions
	}
	return slices.DeleteFunc(conditions, func(condition metav1.Condition) bool {
		return !slices.Contains(packageConditions, condition.Type) || len(condition.Message) > longestCondition
	})
}

func controllerOnly(object client.Object) []metav1.OwnerReference {
	owner := metav1.GetControllerOf(object)
	if owner == nil || len(owner.APIVersion)+len(owner.Kind)+len(owner.Name)+len(owner.UID) > longestOwner {
		return nil
	}
	return []metav1.OwnerReference{*owner}
}
