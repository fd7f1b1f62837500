package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

// Conditions reads status.conditions of any kind.
func Conditions(object client.Object) ([]metav1.Condition, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	var holder struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &holder)
	return holder.Status.Conditions, err
}

// HaveCondition matches an object whose condition is of its current generation and has the reason and every piece of text.
func HaveCondition(conditionType string, status metav1.ConditionStatus, reason string, texts ...string) types.GomegaMatcher {
	var seen string
	return gcustom.MakeMatcher(func(object client.Object) (bool, error) {
		conditions, err := Conditions(object)
		found := meta.FindStatusCondition(conditions, conditionType)
		seen = fmt.Sprintf("%s at generation %d has %+v", object.GetName(), object.GetGeneration(), found)
		return found != nil && found.ObservedGeneration == object.GetGeneration() && found.Status == status && found.Reason == reason &&
			!slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(found.Message, text) }), err
	}).WithTemplate("Expected {{.To}} have {{.Data.Want}}; {{.Data.Seen}}", struct {
		Want string
		Seen *string
	}{fmt.Sprintf("%s=%s (%s) saying %q", conditionType, status, reason, texts), &seen})
}

// BeBuilt matches a Package whose archive is built from its current spec.
func BeBuilt() types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.BuildCondition, metav1.ConditionTrue, fissionv1.BuildSucceededReason),
		HaveField("Status.BuildStatus", fissionv1.BuildStatusSucceeded))
}

// BeBuilding matches a Package whose build is running.
func BeBuilding() types.GomegaMatcher {
	return HaveCondition(v1alpha1.BuildCondition, metav1.ConditionUnknown, fissionv1.BuildRunningReason)
}

// WaitFor matches a pending Package that gives the reason.
func WaitFor(reason string, texts ...string) types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.BuildCondition, metav1.ConditionUnknown, reason, texts...),
		HaveField("Status.BuildStatus", fissionv1.BuildStatusPending))
}

// HaveFailed matches a failed Package that gives the reason.
func HaveFailed[R ~string](reason R, texts ...string) types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.BuildCondition, metav1.ConditionFalse, string(reason), texts...),
		HaveField("Status.BuildStatus", fissionv1.BuildStatusFailed))
}

// ServeDespite matches a Package whose latest build failed for the reason, and whose last good archive serves.
func ServeDespite[R ~string](reason R, texts ...string) types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.BuildCondition, metav1.ConditionFalse, string(reason), texts...),
		HaveField("Status.BuildStatus", fissionv1.BuildStatusSucceeded))
}

// HaveLostArchive matches a Package that says that storage does not have its archive.
func HaveLostArchive() types.GomegaMatcher {
	return And(HaveCondition(v1alpha1.ArchiveAvailableCondition, metav1.ConditionFalse, v1alpha1.ArchiveLostReason),
		HaveField("Status.Conditions", ContainElement(And(HaveField("Type", fissionv1.ReadyCondition),
			HaveField("Status", metav1.ConditionFalse)))))
}

// BeReady matches an Environment whose builder is ready.
func BeReady() types.GomegaMatcher {
	return HaveCondition(fissionv1.ReadyCondition, metav1.ConditionTrue, v1alpha1.BuilderReadyReason)
}

// Builds lists a Package's PackageBuilds, oldest first.
func (c *Cluster) Builds(ctx context.Context, pkg *fissionv1.Package) []v1alpha1.PackageBuild {
	GinkgoHelper()
	builds := &v1alpha1.PackageBuildList{}
	ofPackage := client.MatchingLabels{v1alpha1.PackageUIDLabel: string(pkg.UID)}
	Expect(c.List(ctx, builds, client.InNamespace(pkg.Namespace), ofPackage)).To(Succeed())
	slices.SortFunc(builds.Items, func(a, b v1alpha1.PackageBuild) int { return int(a.Spec.Attempt - b.Spec.Attempt) })
	return builds.Items
}

// HaveReadyImage matches a PackageImage whose image is current, and runs on each of its workloads.
func HaveReadyImage() types.GomegaMatcher {
	return HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.PushedReason)
}
