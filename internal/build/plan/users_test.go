package plan_test

import (
	"fmt"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// owed is what users have a right to, given what they did. Two changes that
// the operator sees at once have no order, so neither is owed over the other.
type owed struct {
	// A run must start after runAfter, and the command itself after commandAfter.
	runAfter, lastRun         int
	commandAfter, lastCommand int
	// cancelled and supplied hold until a later change may rightly undo them.
	cancelled bool
	supplied  string
	// failedOn is what the Package asked for when it last failed.
	failedOn inputs
	// published lists the archives that a status has vouched for, and newestRun is the last run among them.
	published []fissionv1.Archive
	newestRun int
	// mayGoBack says that a rollback has been asked for.
	mayGoBack bool

	unseenChange, unseenRequest bool
}

func (m *model) touch() { m.unseenChange, m.cancelled = true, false }

func (m *model) edit(change func(*fissionv1.PackageSpec)) {
	m.touch()
	m.write(false, func(pkg *fissionv1.Package) { change(&pkg.Spec) })
}

func (m *model) setSource(content string, zipping int) {
	m.supplied = ""
	m.edit(func(spec *fissionv1.PackageSpec) { spec.Source = sourceOf(content, zipping) })
}

func (m *model) editEnvironment(change func(*environment)) {
	m.touch()
	change(m.environment())
}

func (m *model) setBuilder(number int) {
	m.editEnvironment(func(env *environment) { env.builder.Image = fmt.Sprint("builder@sha256:", number) })
}

func (m *model) annotate(key, value string) {
	m.write(false, func(pkg *fissionv1.Package) { metav1.SetMetaDataAnnotation(&pkg.ObjectMeta, key, value) })
}

func (m *model) request() {
	m.touch()
	m.supplied, m.unseenRequest = "", true
}

func (m *model) rebuild() {
	m.request()
	// With no record, the value cannot be told from one that was acted on before the status was lost.
	if m.next(); m.record().Version != 0 {
		m.commandAfter = m.serial
	}
	m.annotate(v1alpha1.RebuildAnnotation, strconv.Itoa(m.serial))
}

func isActive(record plan.Record) bool {
	return record.Phase == plan.Queued || record.Phase == plan.Running
}

// writePending is owed a run of its own, unless there is one to join.
func (m *model) writePending() {
	if record := m.record(); record.Version != 0 && !isActive(record) && m.now.Sub(record.Ended) >= 2*time.Second {
		m.runAfter = m.next()
	}
	m.request()
	m.write(false, func(pkg *fissionv1.Package) { pkg.Status.BuildStatus = fissionv1.BuildStatusPending })
}

func (m *model) cancel() {
	record := m.record()
	m.cancelled = isActive(record) && record.Priority() == build.ForUser && !m.unseenChange && !m.unnoticedLoss
	m.runAfter, m.commandAfter, m.unseenChange = 0, 0, true
	m.annotate(v1alpha1.CancelAnnotation, strconv.Itoa(m.next()))
}

// rollBack may cancel any build that was owed.
func (m *model) rollBack(to string) {
	m.touch()
	m.runAfter, m.commandAfter, m.mayGoBack = 0, 0, true
	m.annotate(v1alpha1.RollbackAnnotation, fmt.Sprint(to, " ", m.next()))
}

func (m *model) setDeployment(deployment fissionv1.Archive) {
	m.supplied = ""
	m.edit(func(spec *fissionv1.PackageSpec) { spec.Deployment = deployment })
}

func (m *model) supply() {
	own := fissionv1.Archive{URL: fmt.Sprint("http://elsewhere/", m.next())}
	m.setDeployment(own)
	m.runAfter, m.commandAfter = 0, 0
	if !m.unseenRequest {
		m.supplied = own.URL
	}
}

// setBack applies a manifest that was saved when an older archive was in place.
func (m *model) setBack(age int) {
	if len(m.published) == 0 {
		return
	}
	old := m.published[max(0, len(m.published)-1-age)]
	// Nothing can tell the newest archive from itself after it was taken out, pruned and put back.
	if published := m.record().Published; m.isStored(old) || published != nil && published.Archive.URL != old.URL {
		m.setDeployment(old)
	}
}

// builtByFission makes the Package one that another manager has built.
func (m *model) builtByFission() {
	built := m.upload(&modelBuild{inputs: m.inputsOf(m.live().Package)})
	m.versions[0].Spec.Deployment, m.versions[0].Status.BuildStatus = built, fissionv1.BuildStatusSucceeded
}

// wipeStatus forgets all requests, and so what was owed for them.
func (m *model) wipeStatus() {
	// If the manager died between a Function's two writes, only the Package's record tells what the stamp was for.
	if m.halfStamped {
		return
	}
	m.touch()
	m.now, m.job, m.unnoticedLoss = m.now.Add(time.Second), nil, true
	clear(m.builds) // the sweep removes the runs that no record names
	m.runAfter, m.commandAfter, m.newestRun, m.published, m.unseenRequest = 0, 0, 0, nil, true
	m.write(false, func(pkg *fissionv1.Package) { pkg.Status = fissionv1.PackageStatus{} })
}

// restore deletes the Package, and creates it again from its name, annotations and spec.
func (m *model) restore() {
	if m.wipeStatus(); m.halfStamped {
		return
	}
	pkg := m.live().DeepCopy()
	pkg.UID, pkg.Generation, pkg.ResourceVersion = types.UID(strconv.Itoa(m.next())), 1, strconv.Itoa(len(m.versions))
	m.versions = append(m.versions, version{Package: pkg})
	m.created = len(m.versions) - 1
	m.packageCache, m.functionCache = m.created, m.created
}
