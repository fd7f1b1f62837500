package target

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// clientSideAppliers are the field managers that apply manifests without server-side apply.
var clientSideAppliers = []string{"kubectl-client-side-apply", "argocd-controller", "helm"}

// IsDeclarative reports whether the entry's manager applies manifests, as opposed to a user's one-time command.
func IsDeclarative(entry metav1.ManagedFieldsEntry) bool {
	return entry.Operation == metav1.ManagedFieldsOperationApply || slices.Contains(clientSideAppliers, entry.Manager)
}

// fieldSet is a tree of managed fields.
type fieldSet map[string]fieldSet

// isImageDeclared reports whether a declarative manager owns the image of the named container in the pod spec at specPath.
func isImageDeclared(object metav1.Object, specPath, container string) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var fields fieldSet
		if !IsDeclarative(entry) || entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
			return false
		}
		for name := range strings.SplitSeq(strings.TrimPrefix(specPath, "/"), "/") {
			fields = fields["f:"+name]
		}
		containers, found := fields["f:containers"]
		_, ownsImage := containers[fmt.Sprintf(`k:{"name":%q}`, container)]["f:image"]
		isAtomicList := found && len(containers) == 0 // as in a Knative Service
		return ownsImage || isAtomicList
	})
}
