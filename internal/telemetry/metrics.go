// Package telemetry describes builds to Prometheus and OpenTelemetry.
// No label holds a name that a user chose, so the number of series does not grow with the cluster.
package telemetry

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/knative/update"
)

// otherReason stands for any reason that is not listed, since build code can make an agent give any.
const otherReason = "Other"

var reasons = map[v1alpha1.Result][]string{
	v1alpha1.ResultSucceeded: {fissionv1.BuildSucceededReason},
	v1alpha1.ResultCancelled: {v1alpha1.CancelledReason, v1alpha1.SupersededReason},
	v1alpha1.ResultFailed: {
		string(protocol.SourceNotFound), string(protocol.ChecksumMismatch), string(protocol.SourceInvalid), string(protocol.LimitExceeded),
		string(protocol.CommandInvalid), string(protocol.CommandFailed), string(protocol.DeadlineExceeded), string(protocol.OutOfMemory),
		string(protocol.OutputMissing), string(protocol.OutputInvalid), string(protocol.SourceUnreachable), string(protocol.BuilderDiskFull),
		string(protocol.AgentError), v1alpha1.BuilderLostReason, v1alpha1.BuilderEvictedReason, v1alpha1.StorageUnavailableReason,
		v1alpha1.ArchiveTooLargeReason, v1alpha1.BuildInputInvalidReason, v1alpha1.BuildInputMissingReason, v1alpha1.PushFailedReason,
		v1alpha1.SupersededReason, otherReason,
	},
}

// Metrics counts what happens.
type Metrics struct {
	StorageFailures, Pruned prometheus.Counter

	builds, reused, updates *prometheus.CounterVec
	phases                  *prometheus.HistogramVec
	wait                    prometheus.Histogram
	delivered               prometheus.Counter
}

// NewMetrics starts each counter at zero, so that its first increase shows.
func NewMetrics(registry prometheus.Registerer) *Metrics {
	factory, buckets := promauto.With(registry), []float64{.01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800}
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m := &Metrics{
		builds: factory.NewCounterVec(prometheus.CounterOpts{Name: "buildermgr_builds_total", Help: "Runs that ended, retries included."},
			[]string{"result", "reason"}),
		reused: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "buildermgr_builds_reused_total", Help: "Runs that took the Package's own earlier result, or another's.",
		}, []string{"from"}),
		updates: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "buildermgr_knative_updates_total", Help: "Updates of Knative functions that ended.",
		}, []string{"result"}),
		phases: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "buildermgr_build_phase_seconds", Help: "Time in each phase of a run.", Buckets: buckets,
		}, []string{"phase"}),
		wait: factory.NewHistogram(prometheus.HistogramOpts{
			Name: "buildermgr_queue_wait_seconds", Help: "Time from a request to the start of its first run.", Buckets: buckets,
		}),
		delivered:       counter("buildermgr_archive_bytes_total", "Bytes of the deployment archives that were built and published."),
		StorageFailures: counter("buildermgr_storage_failures_total", "Uploads and downloads that storage let down."),
		Pruned:          counter("buildermgr_storage_pruned_total", "Archives that were deleted because no Package referenced them."),
	}
	for result, known := range reasons {
		for _, reason := range known {
			m.builds.WithLabelValues(string(result), reason)
		}
	}
	for _, p := range phasesOf(&build.Outcome{}) {
		m.phases.WithLabelValues(p.name)
	}
	m.phases.WithLabelValues(wholeRun)
	m.reused.WithLabelValues("self")
	m.reused.WithLabelValues("other")
	for _, result := range []update.Phase{update.Succeeded, update.Failed, update.Cancelled} {
		m.updates.WithLabelValues(string(result))
	}
	return m
}

const wholeRun = "total"

type phase struct {
	name string
	took time.Duration
}

func phasesOf(outcome *build.Outcome) []phase {
	return []phase{{"fetch", outcome.Timings.Fetch}, {"build", outcome.Timings.Build}, {"pack", outcome.Timings.Pack}, {
		"upload", outcome.UploadTime,
	}}
}

// Ended counts a run.
func (m *Metrics) Ended(run *plan.EndedRun, now time.Time) {
	reason, total := run.Cause.Reason, now.Sub(run.Record.Started)
	if !slices.Contains(reasons[run.Result], reason) {
		reason = otherReason
	}
	m.builds.WithLabelValues(string(run.Result), reason).Inc()
	m.phases.WithLabelValues(wholeRun).Observe(total.Seconds())
	if run.Record.Retries == 0 {
		m.wait.Observe(run.Record.Started.Sub(run.Record.Requested).Seconds())
	}
	outcome := run.Progress.Outcome
	if outcome == nil {
		return
	}
	for _, p := range phasesOf(outcome) {
		if p.took > 0 {
			m.phases.WithLabelValues(p.name).Observe(min(p.took, total).Seconds()) // an agent may lie
		}
	}
	switch {
	case outcome.Unchanged:
		m.reused.WithLabelValues("self").Inc()
	case outcome.ReusedFrom != "":
		m.reused.WithLabelValues("other").Inc()
	case run.Result == v1alpha1.ResultSucceeded:
		m.delivered.Add(float64(outcome.Bytes))
	}
}
