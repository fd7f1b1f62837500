package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
	"github.com/buildermgr/builder-manager/internal/version"
)

// Spans exports a trace of each run once it has ended, since a run outlives a manager. The nil value exports nothing.
type Spans struct{ provider *sdktrace.TracerProvider }

// NewSpans follows OpenTelemetry's standard variables. It is nil unless they name an endpoint.
func NewSpans(ctx context.Context) (*Spans, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	if setting("ENDPOINT") == "" {
		return nil, nil
	}
	var exporter sdktrace.SpanExporter
	protocol, err := spelling.Choice(cmp.Or(setting("PROTOCOL"), "http/protobuf"), "http/protobuf", "grpc")
	switch {
	case err != nil:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL: %w", err)
	case protocol == "grpc":
		exporter, err = otlptracegrpc.New(ctx)
	default:
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
	}
	service, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "builder-manager"), attribute.String("service.version", version.Version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	return &Spans{sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))}, nil
}

// Start sends what is left once ctx ends.
func (s *Spans) Start(ctx context.Context) error {
	const patience = 3 * time.Second
	if <-ctx.Done(); s == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_ = s.provider.Shutdown(ctx) // a collector that is away must not fail the manager's exit
	return nil
}

// Ended exports a run. Agents report durations, not times, so the first phase is placed at the start and the others at the end.
func (s *Spans) Ended(ctx context.Context, pkg types.NamespacedName, run *plan.EndedRun, now time.Time) {
	if s == nil {
		return
	}
	tracer, record := s.provider.Tracer("github.com/buildermgr/builder-manager"), &run.Record
	ctx, root := tracer.Start(ctx, "package build", trace.WithTimestamp(record.Requested), trace.WithAttributes(
		attribute.String("k8s.namespace.name", pkg.Namespace), attribute.String("k8s.pod.name", record.Pod.Name),
		attribute.String("buildermgr.package", pkg.Name), attribute.String("buildermgr.environment", record.Key.Environment),
		attribute.String("buildermgr.trigger", string(record.Trigger)), attribute.Int64("buildermgr.attempt", record.Attempt),
		attribute.String("buildermgr.result", string(run.Result)), attribute.String("buildermgr.reason", run.Cause.Reason)))
	defer root.End(trace.WithTimestamp(now))
	if run.Result == v1alpha1.ResultFailed {
		root.SetStatus(codes.Error, run.Cause.Reason) // the message can quote the build's log
	}
	child := func(name string, from, to time.Time) {
		if to.After(from) {
			_, span := tracer.Start(ctx, name, trace.WithTimestamp(from))
			span.End(trace.WithTimestamp(to))
		}
	}
	child("queue", record.Requested, record.Started)
	outcome := run.Progress.Outcome
	if outcome == nil {
		return
	}
	if outcome.ReusedFrom != "" {
		root.SetAttributes(attribute.String("buildermgr.reused_from", outcome.ReusedFrom))
	}
	phases, end := phasesOf(outcome), now
	fetched := record.Started.Add(min(max(phases[0].took, 0), now.Sub(record.Started)))
	child(phases[0].name, record.Started, fetched)
	for _, p := range slices.Backward(phases[1:]) {
		start := end.Add(-min(max(p.took, 0), end.Sub(fetched)))
		child(p.name, start, end)
		end = start
	}
}
