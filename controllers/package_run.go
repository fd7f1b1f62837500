package controllers

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/run"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// sendAhead lets the source of a new run travel while "running" is written.
// One that the cache has dropped comes with the reply to that write.
func (p *packagePass) sendAhead(ctx context.Context, decision *plan.Decision) (sent bool) {
	source := p.pkg.Spec.Source
	if !p.granted || decision.Record.Phase != plan.Running || decision.Record.Pod.SingleUse ||
		source.LiteralSum() != "" && source.Literal == nil {
		return false
	}
	p.run(ctx, decision, source, true)
	return true
}

func (p *packagePass) run(ctx context.Context, decision *plan.Decision, source fissionv1.Archive, ahead bool) {
	running := runningOf(p.pkg, &decision.Record)
	p.Scheduler.Start(running.Request, running.Grant)
	p.inputs.set(client.ObjectKeyFromObject(p.pkg), history.InputsOf(p.pkg, p.env))
	spec := p.runSpec(ctx, decision, running.Grant, source)
	spec.Ahead = ahead
	p.Runner.Ensure(ctx, spec)
}

// act makes the scheduler and the runner follow the record that is now stored.
func (p *packagePass) act(ctx context.Context, decision *plan.Decision, source fissionv1.Archive) {
	if ended := decision.Ended; ended != nil {
		if decision.Deployment == nil { // or write has done it
			p.RecordRun(p.pkg, ended, p.inputs.get(client.ObjectKeyFromObject(p.pkg)))
		}
		p.RunEnded(ctx, p.pkg, ended)
		p.announceEnd(p.pkg, ended)
	}
	switch running := decision.Record.Phase == plan.Running; {
	case running && p.observed.Progress.Outcome != nil && !p.granted: // it waits to be published
	case running:
		p.run(ctx, decision, source, false)
	case !p.inLine:
		p.stop(ctx, client.ObjectKeyFromObject(p.pkg))
	}
}

// pushes reports whether the archive goes to the registry.
func (p *packagePass) pushes() bool {
	asTarball := strings.EqualFold(spelling.Clean(p.pkg.Annotations[fissionv1.DeliveryAnnotation]), "tarball")
	return p.environmentPushes() && !asTarball
}

// environmentPushes is the default for the Environment's Packages. Function pods unpack an image, which keeparchive forbids.
func (p *packagePass) environmentPushes() bool {
	return p.Config.Registry.Enabled && (p.env == nil || !p.env.Spec.KeepArchive)
}

func (p *packagePass) runSpec(ctx context.Context, decision *plan.Decision, grant schedule.Grant, source fissionv1.Archive) run.Spec {
	record, o := &decision.Record, decision.Options
	entry := types.NamespacedName{Namespace: p.pkg.Namespace, Name: history.Name(p.pkg, record)}
	spec := run.Spec{
		Owner: p.owner(), Grant: grant, Source: source, Inputs: o.Inputs, Commit: o.Commit, Started: record.Started, Fresh: p.granted,
		Request: protocol.Request{
			Label: p.pkg.Name, Source: protocol.Source{SHA256: source.Checksum.Sum, Root: o.SourceRoot, WorkDir: o.WorkDir}, Limits: p.Config.Limits,
			LeftOut: o.LeftOut, Identity: map[string]string{
				protocol.PackageVariable: p.pkg.Name, protocol.CommitVariable: plan.CommitIn(o.Commit), protocol.RefVariable: o.Ref,
			},
		},
		Environment:     types.NamespacedName{Namespace: p.pkg.Namespace, Name: record.Key.Environment},
		LogKept:         func(url string) { p.RecordLog(ctx, entry, url) },
		RequiredContent: record.RequiredContent(source), ReadLiteral: p.readLiteral, FindReusable: p.findReusable,
	}
	spec.Request.Limits.BuildTimeout = p.Config.BuildTimeout(o.BuildTimeout)
	if o.Reuses() {
		spec.Request.SkipIfContent = record.ReusableContent()
	}
	// An image lives in its own Package's repository, with its own provenance.
	if o.SharesResults() && !record.Forced && !p.pushes() {
		spec.Recipe = plan.Recipe(record.Key, record.Pod.Builder, record.Pod.Shape)
	}
	if p.env != nil {
		spec.Request.Command, spec.Request.KeepArchive = plan.Command(p.pkg, p.env), p.env.Spec.KeepArchive
		spec.Request.ByRecipe, spec.Request.Installs = !plan.HasCommand(p.pkg, p.env), protocol.Renew
		if o.Reuses() && !record.Forced {
			spec.Request.Installs = protocol.Reuse
		}
		if options.OfEnvironment(p.env.Annotations).CachesNPMInstalls {
			spec.Request.NPMInstalls = spec.Request.Installs
		}
	}
	if record.Published != nil {
		published := record.Published
		spec.Baseline = run.Baseline{
			SHA256: published.Archive.Checksum.Sum, Manifest: published.Manifest, BuilderLanguage: published.Builder.Language,
		}
	}
	// A restored archive may be another cluster's, which would prune it. So this cluster stores a copy of its own.
	if record.Published != nil && !record.Published.Restored {
		spec.Previous = record.Published.Archive
	}
	spec.Target = p.target(&spec, o.RegistrySecret)
	return spec
}

func (p *packagePass) target(spec *run.Spec, registrySecret string) deliver.Target {
	store := deliver.Storage{Platform: p.Platform, Timeout: p.Config.UploadTimeout, Owner: spec.Owner, Previous: spec.Previous}
	if !p.pushes() {
		return store
	}
	registry := deliver.Registry{
		Config: p.Config, Logins: p.Runner.Logins, Owner: spec.Owner, Secret: registrySecret, Previous: spec.Previous,
	}
	if p.Config.Registry.FallbackToStorage {
		registry.Fallback = store
	}
	return registry
}

// readLiteral asks the API server, since the cache drops literals.
func (p *packagePass) readLiteral(ctx context.Context) ([]byte, error) {
	live := &fissionv1.Package{}
	if err := p.Live.Get(ctx, client.ObjectKeyFromObject(p.pkg), live); err != nil {
		return nil, fmt.Errorf("reading the literal source: %w", err)
	}
	if live.Spec.Source.LiteralSum() != p.pkg.Spec.Source.LiteralSum() {
		return nil, cause.Transient(v1alpha1.SupersededReason, "The source changed before the build started.")
	}
	return live.Spec.Source.Literal, nil
}

// findReusable gives the newest archive that another Package has of these inputs.
func (p *packagePass) findReusable(ctx context.Context, recipe, content string) (newest build.Reusable, found bool) {
	for _, other := range packagesBy(ctx, p, p.pkg.Namespace, resultIndex, groupOf(recipe, content), mostInGroup) {
		result, offered := plan.ReusableOf(&other)
		if offered && other.Name != p.pkg.Name && result.Recipe == recipe && result.Content == content &&
			!result.Built.Before(newest.Built) && time.Since(result.Built) < build.ReuseFor {
			newest, found = result, true
		}
	}
	return newest, found
}
