package update_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/knative"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestUpdate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Updates of Knative functions")
}

const (
	oldImage, newImage = "registry/hello@old", "registry/hello@new"
	old, latest        = "v0.21.3", "v0.22.0"
)

// world plays the reconciler, the repository, the registry and the workload around one function.
type world struct {
	update.Observation
	images map[string]knative.Image
	// obstacle keeps a build from its pod.
	obstacle cause.Cause
	// builds are those that were started, and changes what was done to the workload.
	builds  []knative.Recipe
	changes []release.Change
	writes  int
	// admissionError, if set, rejects each change.
	admissionError string
}

func newWorld(runtime, builder string) *world {
	w := &world{images: map[string]knative.Image{oldImage: {Builder: builder, Middleware: old, Revision: "aaaaaaa"}}}
	w.Now, w.Defaults = time.Unix(1e9, 0), update.Defaults{AutoUpdate: true, MaxRetries: 1}
	w.Function = &functionsv1.Function{
		ObjectMeta: metav1.ObjectMeta{Name: "hello", Generation: 1, Annotations: map[string]string{}},
		Spec:       functionsv1.FunctionSpec{Repository: functionsv1.Repository{URL: "https://example.com/hello"}},
	}
	w.Source = &knative.Source{Branch: "main", Tip: knative.Project{Settings: funcyaml.File{Name: "hello", Runtime: runtime}}}
	w.Deployed = &knative.Deployed{Workload: &release.Workload{}, Ready: metav1.ConditionTrue}
	w.push("b")
	w.deploy(oldImage)
	return w
}

func (w *world) push(digit string) {
	w.Source.Tip.Commit, w.Source.Tip.Content, w.Source.Tip.Code = strings.Repeat(digit, 40), "content-"+digit, "code-"+digit
}

func (w *world) deploy(image string) {
	w.Deployed.Image, w.Deployed.Serving, w.Deployed.IsComplete = image, image, false
	w.Deployed.Pods, w.Deployed.Failure = release.PodDiagnostics{}, ""
}

func (w *world) editImage(change func(*knative.Image)) {
	image := w.images[oldImage]
	change(&image)
	w.images[oldImage] = image
}

func (w *world) annotate(key, value string) *world {
	w.Function.Annotations[key] = value
	return w.settle()
}

// funcDeploys replaces the spec, as func does.
func (w *world) funcDeploys(image string) *world {
	w.Function.Spec = functionsv1.FunctionSpec{Repository: functionsv1.Repository{URL: w.Function.Spec.Repository.URL}}
	w.Function.Generation++
	w.deploy(image)
	w.Now = w.Now.Add(time.Minute)
	return w.annotate(functionsv1.LastDeployedAnnotation, w.Now.Format(time.RFC3339))
}

func (w *world) decide() update.Decision {
	o := w.Observation
	if record := update.RecordOf(w.Function); w.Deployed != nil {
		image := w.images[update.ImageToRead(&record, w.Deployed)]
		image.Name, o.Image = update.ImageToRead(&record, w.Deployed), &image
	}
	for {
		switch decision := update.Decide(o); {
		case decision.Prepare != nil:
			o.Preparation = &knative.Preparation{Recipe: knative.Recipe{Goal: *decision.Prepare}}
		case decision.Place:
			o.Placement = &update.Placement{Pod: build.Pod{Name: "builder"}, Obstacle: w.obstacle}
		default:
			return decision
		}
	}
}

// settle makes passes until one has nothing to do.
func (w *world) settle() *world {
	GinkgoHelper()
	for range 10 {
		before, decision := update.RecordOf(w.Function), w.decide()
		if decision.Wait {
			return w
		}
		changed := !equality.Semantic.DeepEqual(w.Function.Status, decision.Status)
		if w.Function.Status = decision.Status; changed {
			w.writes++
		}
		delete(w.Function.Annotations, functionsv1.LastDeployedAnnotation)
		if w.Progress = (build.Progress{}); decision.Record.Runs > before.Runs {
			w.builds = append(w.builds, decision.Record.Update.Recipe)
		}
		w.Function.Annotations[v1alpha1.RejectionsAnnotation], w.Deployed.AdmissionError = decision.Backup, ""
		if change := decision.Change; change != nil && w.admissionError != "" {
			w.Deployed.AdmissionError, changed = w.admissionError, true
		} else if change != nil {
			Expect(w.Deployed.Image).To(Equal(change.From))
			w.changes, changed = append(w.changes, *change), true
			w.deploy(change.To)
		}
		if !changed {
			return w
		}
	}
	Fail("the function never comes to rest")
	return w
}

// built ends the running build with an image.
func (w *world) built(image string) *world {
	GinkgoHelper()
	Expect(update.RecordOf(w.Function).Update).To(HaveField("Phase", update.Building))
	recipe := w.builds[len(w.builds)-1]
	made := w.images[recipe.From]
	made.Middleware, made.Revision = recipe.Middleware, cmp.Or(fmt.Sprintf("%.7s", recipe.Commit), made.Revision)
	w.images[image], w.Progress = made, build.Progress{Log: "the log", Outcome: &build.Outcome{Image: image}}
	return w.settle()
}

func (w *world) fails(transient bool) *world {
	w.Progress = build.Progress{Outcome: &build.Outcome{Failure: cause.New("CommandFailed", "it broke"), Transient: transient}}
	return w.settle()
}

func (w *world) becomesReady() *world {
	w.Deployed.IsComplete = true
	return w.settle()
}

func (w *world) crash() {
	w.Deployed.IsComplete = false
	w.Deployed.Pods.Crash = &release.Crash{Pod: "hello-1", Container: "user-container", Message: "it stops", Time: w.Now, IsLooping: true}
}

func (w *world) waits(time time.Duration) *world {
	w.Now = w.Now.Add(time)
	w.Source.Checked = w.Now
	return w.settle()
}

func (w *world) expect(conditionType string, status metav1.ConditionStatus, reason string, texts ...string) *world {
	GinkgoHelper()
	Expect(w.Function).To(kit.HaveCondition(conditionType, status, reason, texts...))
	return w
}

func (w *world) expectReady() *world {
	GinkgoHelper()
	return w.expect("Ready", "True", "ReconcileSucceeded")
}

func (w *world) expectHeld(reason string, texts ...string) {
	GinkgoHelper()
	w.expect("Update", "False", reason, texts...).expect("Ready", "False", "MiddlewareOutdated", texts...)
	Expect(w.builds).To(BeEmpty())
}
