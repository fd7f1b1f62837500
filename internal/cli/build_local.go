package cli

import (
	"context"
	"io"
	"os"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// buildLocally gives the folder's archive to the agent's own runner, so the build meets what it would in a pod.
func (a *app) buildLocally(ctx context.Context, o *buildOptions) error {
	const id = "local"
	source, err := a.pack(ctx, o)
	if err != nil {
		return err
	}
	defer source.Close()
	work, err := os.MkdirTemp("", "buildermgr-")
	if err != nil {
		return err
	}
	defer func() { _ = archive.RemoveAll(work) }()

	podLog, output := io.Pipe()
	defer output.Close()
	copied := make(chan struct{})
	go func() {
		_, _ = pickLines(a.logOut(), podLog, id, id) // a closed terminal must not stop the build
		close(copied)
		_, _ = io.Copy(io.Discard, podLog)
	}()
	agent, err := runner.New(runner.Options{Dir: work, Environ: os.Environ(), Output: output})
	if err != nil {
		return err
	}
	request := protocol.Request{
		Label: id, Command: o.command, ByRecipe: o.command == "", KeepArchive: o.keepArchive, Limits: config.Defaults().Limits,
	}
	if *o.timeout > 0 {
		request.Limits.BuildTimeout = *o.timeout
	}
	build, err := agent.Start(id, request, io.NopCloser(source.open()))
	if err != nil {
		return err
	}
	defer build.Discard()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-build.Done():
		<-copied
	}
	return a.finishLocally(build, o)
}

func (a *app) finishLocally(build *runner.Build, o *buildOptions) error {
	status := build.Status()
	if failure := status.Failure; failure != nil {
		if failure.Reason == protocol.DeadlineExceeded {
			return &exit{exitTimeout, "the build was stopped at its time limit; --timeout sets another"}
		}
		return &exit{exitFailed, string(failure.Reason) + ": " + failure.Message}
	}
	for _, line := range status.Omitted {
		a.notef("Left out of the archive: %s", plain(line))
	}
	file, err := build.Artifact()
	if err != nil {
		return err
	}
	written, err := save(o.archive, file, "")
	if err != nil {
		return err
	}
	return a.showSaved(written)
}
