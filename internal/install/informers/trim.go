package informers

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

// largestKeptLiteral is what a new Package may keep until its first status, which spares its build a read.
const largestKeptLiteral = 16 << 10

// trim may be given an object twice.
func trim(item any) (any, error) {
	switch object := item.(type) {
	case *fissionv1.Package:
		literal := object.Spec.Source.Literal
		if TrimPackage(object); len(literal) <= largestKeptLiteral && isNew(object) {
			object.Spec.Source.Literal = literal
		}
		return item, nil
	case *fissionv1.Function:
		trimMeta(&object.TypeMeta, &object.ObjectMeta, func(key string) bool { return key == fissionv1.DisableAutoFollowAnnotation })
		object.Labels, object.Status.Conditions = nil, compact(object.Status.Conditions)
		share(&object.Spec.Package.Ref.Namespace)
	case *functionsv1.Function: // a pass reads the whole from the API server
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
		object.Status.History = nil
		meta.RemoveStatusCondition(&object.Status.Conditions, functionsv1.LogCondition)
	case *fissionv1.Environment:
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
	case *metav1.PartialObjectMetadata: // a Namespace, whose policy must not be lost to the limit below
		trimMeta(&object.TypeMeta, &object.ObjectMeta, func(key string) bool { return key == workload.UserRangeAnnotation })
		maps.DeleteFunc(object.Labels, func(key, _ string) bool { return key != workload.EnforceLabel })
		object.Finalizers, object.OwnerReferences = nil, nil
	}
	if object, ok := item.(client.Object); ok {
		object.SetManagedFields(nil)
		dropIfOversize(object)
	}
	return item, nil
}

// isNew is false of a backlog, so that a manager which starts behind one does not hold all its sources.
func isNew(pkg *fissionv1.Package) bool {
	status := cmp.Or(pkg.Status.BuildStatus, fissionv1.BuildStatusPending)
	return status == fissionv1.BuildStatusPending && len(pkg.Status.Conditions) == 0 &&
		time.Since(pkg.CreationTimestamp.Time).Abs() < 10*time.Second
}

// TrimPackage drops the literals and the log, which are most of a Package's
// size. Status.ContentHash becomes the value that a status write should carry.
func TrimPackage(pkg *fissionv1.Package) {
	spec := &pkg.Spec
	if spec.Source.DroppedLiteralSum == "" && spec.Deployment.DroppedLiteralSum == "" {
		pkg.Status.ContentHash = spec.ContentHash()
	}
	spec.Source.DropLiteral()
	spec.Deployment.DropLiteral()
	pkg.DropOversize()
	pkg.Status.BuildLog, pkg.Status.Conditions = "", compact(boundConditions(pkg.Status.Conditions))
	trimMeta(&pkg.TypeMeta, &pkg.ObjectMeta, fissionv1.IsOption)
	pkg.Labels, pkg.Finalizers, pkg.OwnerReferences = nil, nil, controllerOnly(pkg)
	share(&spec.Environment.Namespace, &spec.Environment.Name, &spec.BuildCommand, &spec.Source.Type, &spec.Deployment.Type,
		&spec.Deployment.Checksum.Type)
	var ours []metav1.ManagedFieldsEntry
	for _, mark := range ownerMarks {
		field := string(mark.FieldsV1.GetRawBytes())
		if slices.ContainsFunc(pkg.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return owns(entry, field) }) {
			ours = append(ours, mark)
		}
	}
	pkg.ManagedFields = ours
}

// ownerMarks stand for our entries of managedFields. They say no more than DeploymentIsOurs asks.
var ownerMarks = []metav1.ManagedFieldsEntry{
	{Manager: FieldOwner, FieldsV1: metav1.NewFieldsV1(urlField)},
	{Manager: FieldOwner, FieldsV1: metav1.NewFieldsV1(imageField)},
}

func trimMeta(kind *metav1.TypeMeta, object *metav1.ObjectMeta, keepsAnnotation func(key string) bool) {
	share(&kind.APIVersion, &kind.Kind, &object.Namespace)
	if maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return !keepsAnnotation(key) }); len(object.Annotations) == 0 {
		object.Annotations = nil
	}
}

// compact drops the spare capacity that decoding leaves.
func compact(conditions []metav1.Condition) []metav1.Condition {
	for i := range conditions {
		condition := &conditions[i]
		share(&condition.Type, (*string)(&condition.Status), &condition.Reason)
		if condition.Type != v1alpha1.RecordCondition {
			share(&condition.Message)
		}
	}
	return slices.Clone(conditions)
}

// share makes equal strings use the same memory.
func share(texts ...*string) {
	for _, text := range texts {
		*text = unique.Make(*text).Value()
	}
}
