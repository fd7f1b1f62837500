package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/command"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
)

const (
	// entryName names a one-file output in its zip. It is constant so that the bytes repeat.
	entryName = "deploy"
)

// paths are one build's files. They are the same for every build, so that no output and no cache's key depends on them.
type paths struct {
	// unpacked is the whole source, and source the folder of it that is built.
	unpacked, source                       string
	output, download, staging, roots, temp string
}

func pathsIn(dir string) paths {
	in := func(name string) string { return filepath.Join(dir, name) }
	return paths{
		unpacked: in("source"), source: in("source"), output: in("deploy"), download: in("_download"), staging: in("_staging"),
		roots: in("_ca.pem"), temp: in("_tmp"),
	}
}

// job is the part of a build that only its own goroutine touches.
type job struct {
	*Build
	runner  *Runner
	request protocol.Request
	upload  io.ReadCloser

	// words are those of the command that runs. They are nil until a recipe has chosen one.
	words  []string
	source archive.Source
	// hints name likely causes, for the message if the command fails or leaves no output.
	hints []string
	// inputFiles are those written into HOME, which lies outside the builds' folder.
	inputFiles []string
	// reachedCommand is false of a build that has touched nothing outside the builds' folder.
	reachedCommand bool
	// leftProcesses says that some of the command's descendants could not be killed.
	leftProcesses bool
}

// run gives no artifact and no error for a source that is unchanged.
func (j *job) run(ctx context.Context) (artifact *protocol.Artifact, err error) {
	if !j.byRecipe() {
		if j.words, err = command.Split(j.request.Command); err != nil {
			return nil, protocol.Failf(protocol.CommandInvalid, "%v", err)
		}
	}
	if err := j.inPhase(ctx, protocol.Fetching, j.fetch); err != nil {
		return nil, err
	}
	if j.request.SkipIfContent != "" && j.request.SkipIfContent == j.source.Digest {
		return nil, nil
	}
	if j.request.Hold {
		if err := j.hold(ctx); err != nil {
			return nil, err
		}
	}
	if err := j.inPhase(ctx, protocol.Building, j.execute); err != nil {
		return nil, j.withHints(err)
	}
	if err := j.inPhase(ctx, protocol.Packing, j.pack); err != nil {
		return nil, j.withHints(err)
	}
	info, err := j.artifact.Stat()
	if err != nil {
		return nil, err
	}
	output, err := os.Stat(j.paths.output)
	return &protocol.Artifact{Size: info.Size(), FromFile: err == nil && !output.IsDir()}, nil
}

// inPhase runs step under the phase's time limit, and records the time it took.
func (j *job) inPhase(ctx context.Context, phase protocol.Phase, step func(context.Context) error) error {
	limits, timings := j.request.Limits, &j.status.Timings
	limit, spent := limits.FetchTimeout, &timings.Fetch
	what, advice := "fetching and unpacking the source", "use a smaller source or a faster host, or ask the admin to raise the limit"
	switch phase {
	case protocol.Building:
		limit, spent = limits.BuildTimeout, &timings.Build
		what, advice = "the build command", "if it needs longer, raise the annotation buildermgr.dev/build-timeout"
	case protocol.Packing:
		limit, spent = limits.PackTimeout, &timings.Pack
		what, advice = "packing the output", "put less in $DEPLOY_PKG, or ask the admin to raise the limit"
	}

	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	j.update(func(s *protocol.Status) { s.Phase = phase })
	start := time.Now()
	err := step(ctx)
	j.update(func(*protocol.Status) { *spent = time.Since(start) })
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return protocol.Failf(protocol.DeadlineExceeded, "%s was stopped at its time limit of %s: %s", what, limit, advice)
	}
	return ctx.Err()
}

// pack writes a file with no name, which the next build cannot remove while it waits to be collected.
func (j *job) pack(ctx context.Context) (err error) {
	if j.artifact, err = archive.TempFile(j.runner.Dir); err != nil {
		return err
	}
	packed, err := archive.Pack(ctx, j.paths.output, j.artifact, archive.PackOptions{
		Limits: j.archiveLimits(), KeepArchive: j.request.KeepArchive, Source: j.paths.unpacked, EntryName: entryName,
		CreateManifest: j.createManifest,
	})
	if err != nil {
		return archiveFailure(err, protocol.OutputInvalid, protocol.OutputMissing)
	}
	for i, line := range packed.Omitted {
		packed.Omitted[i] = protocol.CleanText(j.log.Mask(line), protocol.MaxMessageBytes)
	}
	j.update(func(s *protocol.Status) { s.Omitted = packed.Omitted })
	return nil
}

func (j *job) archiveLimits() archive.Limits {
	l := j.request.Limits
	return archive.Limits{ArchiveBytes: l.ArchiveBytes, UnpackedBytes: l.UnpackedBytes, Entries: l.Entries, Depth: l.Depth}
}

func archiveFailure(err error, invalid, missing protocol.Reason) error {
	var fault *archive.Error
	if !errors.As(err, &fault) {
		return err
	}
	reason := invalid
	switch fault.Kind {
	case archive.TooLarge:
		reason = protocol.LimitExceeded
	case archive.Missing:
		reason = missing
	}
	return &protocol.Failure{Reason: reason, Message: fault.Message}
}

// cleanUp gives an error if the next build could find a trace of this one.
func (j *job) cleanUp() (err error) {
	if j.leftProcesses {
		err = errors.New("a process of the build cannot be killed")
	}
	for _, path := range j.inputFiles {
		err = errors.Join(err, archive.RemoveAll(path))
	}
	if j.reachedCommand {
		err = errors.Join(err, j.runner.baseline.RestoreContainer(), j.runner.boundNodeCache())
	}
	if err = errors.Join(err, j.runner.baseline.RestoreFolder()); err != nil {
		err = errors.New(protocol.CleanText(j.log.Mask(err.Error()), protocol.MaxMessageBytes))
		fmt.Fprintf(j.runner.Output, "agent: takes no more builds, because %q\n", err)
	}
	return err
}
