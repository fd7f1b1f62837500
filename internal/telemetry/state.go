package telemetry

import (
	"iter"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/install/platform"
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("buildermgr_"+name, help, labels, nil)
}

var (
	activeGauge   = gauge("active", "1 if the operator builds, and 0 if it stands by. Only the leader reports it, and the gauges below.")
	storageGauge  = gauge("storage_up", "1 if storage takes archives.")
	slotsGauge    = gauge("build_slots", "The builds that may run at once.")
	runningGauge  = gauge("builds_running", "The builds that hold a slot.")
	depthGauge    = gauge("queue_depth", "The builds that wait for a slot or a pod.")
	oldestGauge   = gauge("oldest_wait_seconds", "How long the longest-waiting request has waited, for any cause.")
	packagesGauge = gauge("packages", "Packages, by the state of their latest request.", "state")
	outdatedGauge = gauge("outdated_packages", "Packages whose archive is from an earlier builder, by what becomes of them.", "reason")
)

// State reads the operator's present state when it is scraped, from memory alone.
type State struct {
	Packages  iter.Seq[*fissionv1.Package]
	Functions iter.Seq[*functionsv1.Function]
	Platform  *platform.Platform
	Scheduler *schedule.Scheduler
	Slots     int
}

// Describe implements prometheus.Collector.
func (s *State) Describe(to chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		activeGauge, storageGauge, slotsGauge, runningGauge, depthGauge, oldestGauge, packagesGauge, outdatedGauge, functionsGauge,
	} {
		to <- desc
	}
}

// Collect implements prometheus.Collector.
func (s *State) Collect(to chan<- prometheus.Metric) {
	report := func(desc *prometheus.Desc, value float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	oneIf := map[bool]float64{true: 1}
	state := s.Platform.State()
	if !state.Inspected {
		return
	}
	running, waiting := s.Scheduler.Counts()
	report(activeGauge, oneIf[state.Active])
	report(storageGauge, oneIf[state.Storage != nil && state.StorageObstacle.IsZero()])
	report(slotsGauge, float64(s.Slots))
	report(runningGauge, float64(running))
	report(depthGauge, float64(waiting))

	counted := newCensus()
	for pkg := range s.Packages {
		counted.add(pkg)
	}
	report(oldestGauge, counted.oldest.Seconds())
	for phase, count := range counted.phases {
		report(packagesGauge, count, string(phase))
	}
	for reason, count := range counted.outdated {
		report(outdatedGauge, count, reason)
	}
	for state, count := range countFunctions(s.Functions) {
		report(functionsGauge, count, state)
	}
}

type census struct {
	phases   map[plan.Phase]float64
	outdated map[string]float64
	oldest   time.Duration
}

const updateFailed = "UpdateFailed"

func newCensus() *census {
	return &census{
		phases: map[plan.Phase]float64{plan.Queued: 0, plan.Running: 0, plan.Succeeded: 0, plan.Failed: 0, plan.Refused: 0, plan.Supplied: 0},
		outdated: map[string]float64{
			v1alpha1.BuilderChangedReason: 0, v1alpha1.OutdatedOnPurposeReason: 0, v1alpha1.UpdatesHaltedReason: 0, updateFailed: 0,
			v1alpha1.UpdateHeldReason: 0,
		},
	}
}

// add decodes the record only of Packages that are not simply built.
func (c *census) add(pkg *fissionv1.Package) {
	upToDate := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.UpToDateCondition)
	if upToDate != nil && upToDate.Reason == v1alpha1.CurrentReason {
		c.phases[plan.Succeeded]++
		return
	}
	record, current := plan.RecordOf(pkg)
	if !current {
		return
	}
	c.phases[record.Phase]++
	if record.Phase == plan.Queued {
		c.oldest = max(c.oldest, time.Since(record.Requested))
	}
	switch {
	case upToDate != nil && upToDate.Reason == v1alpha1.UpdateHeldReason:
		c.outdated[upToDate.Reason]++
	case !record.Outdated || upToDate == nil:
	case upToDate.Reason == v1alpha1.OutdatedOnPurposeReason || upToDate.Reason == v1alpha1.UpdatesHaltedReason:
		c.outdated[upToDate.Reason]++
	case record.Phase == plan.Failed || record.Phase == plan.Refused:
		c.outdated[updateFailed]++
	default:
		c.outdated[v1alpha1.BuilderChangedReason]++
	}
}
