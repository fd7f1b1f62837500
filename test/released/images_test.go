package released_test

import (
	"encoding/json"
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/test/released"
)

var _ = It("A PackageImage of 0.2.0 is neither made nor rolled out again after an upgrade", func() {
	image := named[v1alpha1.PackageImage](released.V020, "packageimages", "deployed")
	env, deployment := named[fissionv1.Environment](released.V020, "environments", "shell"), image.Status.Workloads[0]
	decision := packageimage.Decide(packageimage.Observation{
		Now: time.Now(), Image: image, Options: options.OfImage(image.Annotations), AutoUpdate: true,
		Package: packageNamed(released.V020, image.Spec.Package), Environment: env,
		Registry: packageimage.Registry{Bases: map[string]*packageimage.BaseAnswer{image.Status.Base.Name: {BaseImage: image.Status.Base}}},
		Workloads: []*release.Workload{{
			Kind: deployment.Kind, Key: types.NamespacedName{Name: deployment.Name}, UID: deployment.UID,
			Image: image.Status.Image, IsComplete: true,
		}},
	})
	Expect(decision).To(And(HaveField("Goals", BeEmpty()), HaveField("Changes", BeEmpty())))
	Expect(decision.Status).To(And(HaveField("Conditions", image.Status.Conditions), HaveField("History", image.Status.History),
		HaveField("Workloads", ConsistOf(And(HaveField("Stable", image.Status.Image), HaveField("From", deployment.From))))))
})

var _ = DescribeTable("A Knative function of 0.2.0 keeps its record, and is not built again after an upgrade", func(name string,
	phase update.Phase,
) {
	fn := named[functionsv1.Function](released.V020, "knative-functions", name)
	record, status := update.RecordOf(fn), fn.Status
	var stored update.Record
	storedJSON := meta.FindStatusCondition(status.Conditions, functionsv1.RecordCondition).Message
	Expect(json.Unmarshal([]byte(storedJSON), &stored)).To(Succeed())
	// A deadline is now kept to the second.
	Expect(json.Marshal(stored)).To(MatchJSON(regexp.MustCompile(`("deadline":"[^."]+)\.\d+`).ReplaceAllString(storedJSON, "$1")))
	Expect(record.Update.Phase).To(Equal(phase))
	Expect(record.Rollout).To(And(HaveField("To", stored.Update.LegacyRollout.To), HaveField("Stable", status.Deployment.Image)))
	Expect(record.Rejections.Find(release.Parts{Image: record.Rollout.To}, release.Parts{}) != nil).To(Equal(phase == update.Failed))

	// A later release may know a newer middleware, which would rightly start an update.
	manager := named[v1alpha1.BuilderManager](released.V020, "buildermanagers", v1alpha1.BuilderManagerName)
	defaults := update.Defaults{AutoUpdate: true, FunctionsSpec: manager.Spec.Functions}
	defaults.Middleware = map[string]v1alpha1.MiddlewareVersion{"go": v1alpha1.MiddlewareVersion(record.Update.Recipe.Middleware)}
	image := status.Deployment.Image
	decision := update.Decide(update.Observation{
		Now: time.Now(), Function: fn, Defaults: defaults,
		Source: &knative.Source{Branch: status.Git.ResolvedBranch, Tip: knative.Project{
			Commit: status.Git.ObservedCommit, Settings: funcyaml.File{Name: name, Runtime: "go"},
		}},
		Image: &knative.Image{Name: image, Builder: funcyaml.Host, Middleware: status.Middleware.Current},
		Deployed: &knative.Deployed{Workload: &release.Workload{Image: image, IsComplete: true},
			Serving: image, Ready: metav1.ConditionTrue},
	})
	Expect(decision).To(And(HaveField("Wait", false), HaveField("Prepare", BeNil()), HaveField("Change", BeNil())))
	Expect(decision.Record).To(And(HaveField("Update", record.Update), HaveField("Runs", record.Runs)))
},
	Entry(nil, "updated", update.Succeeded), Entry(nil, "rolled-back", update.Failed),
)
