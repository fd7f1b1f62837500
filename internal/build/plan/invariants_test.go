package plan_test

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

func (m *model) deployed() *archive {
	deployment := m.live().Spec.Deployment
	m.g.Expect(m.isStored(deployment) || m.unnoticedLoss && m.archives[deployment.URL] != nil).
		To(BeTrue(), "spec.deployment %q is not in storage", deployment.URL)
	m.g.Expect(deployment).To(Equal(m.archives[deployment.URL].Archive))
	return m.archives[deployment.URL]
}

func (m *model) condition(conditionType string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(m.live().Status.Conditions, conditionType), &metav1.Condition{})
}

// expectCurrent compares what is known of two sets of inputs.
func (m *model) expectCurrent(had inputs, why string) {
	want := m.inputsOf(m.live().Package)
	if want.inherited == "" || had.inherited == "" {
		want.inherited = had.inherited
	}
	m.g.Expect(had).To(Equal(want), why)
}

func (m *model) checkSpecWrite() {
	if run := m.deployed().run; !m.mayGoBack {
		m.g.Expect(run).To(BeNumerically(">=", m.newestRun), "an older build overwrote a newer one")
	}
	m.g.Expect(m.supplied).To(BeEmpty(), "a supplied archive was overwritten")
}

func (m *model) checkStatusWrite(before plan.Record) {
	pkg := m.live().Package
	record, current := plan.RecordOf(pkg)
	m.g.Expect(current).To(BeTrue(), "the record that was written cannot be read")
	m.g.Expect(metavalidation.ValidateConditions(pkg.Status.Conditions, nil)).To(BeEmpty())
	m.g.Expect(record.Retries).To(BeNumerically("<=", maxRetries))
	if record.Phase == plan.Failed && (before.Phase != plan.Failed || before.Attempt != record.Attempt) {
		m.failedOn = m.inputsOf(pkg)
	}
	m.checkStillServing(before, record)
	m.checkRollbackStands(before, record)
	// While storage is away, an archive that a user took out cannot be put back yet.
	if pkg.Status.BuildStatus != fissionv1.BuildStatusSucceeded || m.storageDown && pkg.Spec.Deployment.URL != record.Published.Archive.URL {
		return
	}
	deployed := m.deployed()
	if record.Phase == plan.Succeeded && !isRolledBack(record) {
		m.expectCurrent(deployed.inputs, "succeeded with an archive of other inputs")
		m.newestRun = max(m.newestRun, deployed.run)
		if !slices.ContainsFunc(m.published, func(a fissionv1.Archive) bool { return a.URL == deployed.URL }) {
			m.published = append(m.published, deployed.Archive)
		}
	}
}

func isRolledBack(record plan.Record) bool {
	return record.Published != nil && record.Published.RolledBack
}

// checkRollbackStands lets only a user start a build that would undo one.
func (m *model) checkRollbackStands(before, record plan.Record) {
	wasAutomatic := before.Phase == plan.Running && (before.Priority() != build.ForUser || before.Inherited)
	if isRolledBack(before) && wasAutomatic && record.Phase == plan.Succeeded && !isRolledBack(record) {
		m.g.Expect(record.Published.Archive.Checksum).To(Equal(before.Published.Archive.Checksum), "an automatic rebuild ends a rollback")
	}
	// A restored Package may be rebuilt to verify its rollback.
	if isRolledBack(before) && isRolledBack(record) && !isActive(before) && isActive(record) && !record.Published.Restored {
		m.g.Expect(record.Priority()).To(Equal(build.ForUser), "an automatic rebuild undoes a rollback")
		m.g.Expect(record.Inherited).To(BeFalse(), "a change of the Environment undoes a rollback")
	}
}

// checkStillServing allows a good archive to be taken out of use only by a write of pending, or by the annotation.
func (m *model) checkStillServing(before, record plan.Record) {
	pkg, was := m.live(), m.versions[len(m.versions)-2].Status.BuildStatus
	serves := func(status fissionv1.BuildStatus) bool {
		return status == fissionv1.BuildStatusSucceeded || status == fissionv1.BuildStatusNone
	}
	if (serves(was) || was == "") && m.isStored(pkg.Spec.Deployment) && pkg.Annotations[v1alpha1.KeepServingAnnotation] != "false" &&
		!before.Pending && (record.Published != nil && !record.Lost || was == "") {
		m.g.Expect(serves(pkg.Status.BuildStatus)).To(BeTrue(), "a good archive stopped serving")
	}
}

// settle mends every obstacle, ends each further run with the given result, and checks the state that all comes to rest in.
func (m *model) settle(with result) {
	const mostRounds = 6 * (maxRetries + 2)
	m.storageDown, m.builderDown, m.environment().deleted, m.auditDue = false, false, false, true
	if m.live().Annotations[v1alpha1.BuildTimeoutAnnotation] != "" {
		m.annotate(v1alpha1.BuildTimeoutAnnotation, "")
	}
	for round, quiet := 0, 0; quiet < 2; round++ {
		m.g.Expect(round).To(BeNumerically("<", mostRounds), "the writes never end")
		before := m.writes
		m.reconcile(0, noCrash)
		m.reconcileFunction(0, noCrash)
		m.finish(with)
		m.now = m.now.Add(10 * time.Second)
		if quiet++; m.writes > before {
			quiet = 0
		}
	}
	m.checkPackageAtRest()
	m.checkFunctionAtRest()

	before := m.writes
	m.crash()
	m.now = m.now.Add(time.Hour)
	// A failed Package may name an older archive than its last good one, whose pruning would then be news.
	if published := m.record().Published; published == nil || published.Archive.URL == m.live().Spec.Deployment.URL {
		m.prune()
	}
	m.reconcile(0, noCrash)
	m.reconcileFunction(0, noCrash)
	m.g.Expect(m.writes).To(Equal(before), "a new leader wrote at rest")
}

func (m *model) checkPackageAtRest() {
	pkg, record := m.live(), m.record()
	m.g.Expect(record.Phase).To(BeElementOf(plan.Succeeded, plan.Failed, plan.Supplied), "stuck")
	m.g.Expect(pkg.Status.BuildStatus).To(Equal(record.BuildStatus()))
	m.g.Expect(m.job).To(BeNil(), "a run was left behind")
	m.g.Expect(m.lastRun).To(BeNumerically(">=", m.runAfter), "a write of pending was lost")
	m.g.Expect(m.lastCommand).To(BeNumerically(">=", m.commandAfter), "a forced rebuild was lost")
	if m.cancelled && record.Trigger != v1alpha1.TriggerArchiveLost {
		m.g.Expect(m.condition(v1alpha1.BuildCondition).Reason).To(Equal(v1alpha1.CancelledReason), "a cancel was lost")
	}
	if m.supplied != "" {
		m.g.Expect(record.Phase).To(Equal(plan.Supplied), "a supplied archive was not accepted")
	}
	if a := m.archives[pkg.Spec.Deployment.URL]; a != nil && pkg.Status.BuildStatus != fissionv1.BuildStatusFailed {
		m.g.Expect(meta.IsStatusConditionFalse(pkg.Status.Conditions, v1alpha1.ArchiveAvailableCondition)).To(Equal(a.pruned),
			"a loss is not named")
	}
	if isRolledBack(record) {
		m.g.Expect(m.condition(v1alpha1.RolledBackCondition).Status).To(Equal(metav1.ConditionTrue), "a rollback is not named")
		if pkg.Status.BuildStatus == fissionv1.BuildStatusSucceeded {
			m.g.Expect(m.deployed().Archive).To(Equal(record.Published.Archive), "a rollback does not serve")
		}
		return
	}
	switch record.Phase {
	case plan.Supplied:
		m.g.Expect(pkg.Spec.Deployment.IsEmpty()).To(BeFalse(), "nothing to build, and no archive")
		m.g.Expect(pkg.deploymentIsOurs).To(BeFalse(), "our own archive was taken for a supplied one")
	case plan.Failed:
		m.expectCurrent(m.failedOn, "an edit after a failure was lost")
		if record.Serving && record.Published != nil {
			m.deployed()
		}
	case plan.Succeeded:
		m.expectCurrent(m.deployed().inputs, "an edit was lost")
		m.checkBuilderAtRest()
	}
}

func (m *model) checkBuilderAtRest() {
	want := v1alpha1.CurrentReason
	switch built := m.deployed().builder; {
	case built == build.Builder{}:
		want = v1alpha1.AdoptedReason
	case built != m.environment().builder:
		m.g.Expect(m.live().Annotations).To(HaveKeyWithValue(v1alpha1.AutoUpdateAnnotation, "false"), "an outdated archive was not rebuilt")
		want = v1alpha1.OutdatedOnPurposeReason
	}
	m.g.Expect(m.condition(v1alpha1.UpToDateCondition).Reason).To(Equal(want))
}

// checkFunctionAtRest wants the last stamp to name a version with the final archive, or to have been written while that was in place.
func (m *model) checkFunctionAtRest() {
	pkg, conditions := m.live(), m.function.Status.Conditions
	ready := pkg.Status.BuildStatus != fissionv1.BuildStatusFailed && !m.record().Lost
	m.g.Expect(metavalidation.ValidateConditions(conditions, nil)).To(BeEmpty())
	m.g.Expect(conditions).To(HaveLen(2))
	m.g.Expect(meta.IsStatusConditionTrue(conditions, fissionv1.PackageReadyCondition)).To(Equal(ready))
	m.g.Expect(meta.IsStatusConditionTrue(conditions, fissionv1.ReadyCondition)).To(Equal(ready))

	stamp, err := strconv.Atoi(cmp.Or(m.function.Spec.Package.Ref.Stamp, "0"))
	m.g.Expect(err).NotTo(HaveOccurred())
	codeAt := func(version int) string {
		deployment := m.versions[version].Spec.Deployment
		return cmp.Or(deployment.Checksum.Sum, deployment.URL)
	}
	published := m.record().Published
	neverRan := codeAt(stamp) == "" && (published == nil || published.Since == 0)
	if ready && !neverRan {
		m.g.Expect(codeAt(len(m.versions)-1)).To(BeElementOf(codeAt(stamp), codeAt(m.rolledAt)), "the Function runs older code")
	}
}
