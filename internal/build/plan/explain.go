package plan

import (
	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Answers reports whether the Package's status is about its inputs as they are now. Annotations and the
// Environment change no generation, and under keep-serving buildstatus says nothing. env may be nil.
func Answers(pkg *fissionv1.Package, env *fissionv1.Environment) bool {
	pkg = withinLimits(pkg)
	record, current := RecordOf(pkg)
	if !current || record.Undecided || pkg.Status.BuildStatus != record.BuildStatus() ||
		meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RecordCondition).ObservedGeneration != pkg.Generation {
		return false
	}
	o := options.OfPackage(pkg.Annotations)
	if consume(&record.RebuildToken, o.Rebuild) || consume(&record.CancelToken, o.Cancel) || consume(&record.RollbackToken, o.Rollback) {
		return false
	}
	if record.hasUnseenPromotion(pkg) {
		return false
	}
	trigger, _ := keyOf(pkg, env, o).changeFrom(record.Key)
	return trigger == "" || record.Phase == Supplied
}
