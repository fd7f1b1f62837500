package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// collectLog compresses a log that is too long for the history. It gives nil for any other.
// The job's own excerpt stands in if the agent is not to be asked, or does not answer.
func (j *job) collectLog(ctx context.Context, askAgent bool) *os.File {
	if j.LogKept == nil || ctx.Err() != nil {
		return nil
	}
	excerpt := j.snapshot().Log
	// The history has the excerpt of a short log, which for a stopped run may lack the last lines.
	inHistory := int64(min(len(excerpt), build.LogTailBytes))
	if askAgent {
		if file := compressed(inHistory, func(to io.Writer) error { return j.copyLog(ctx, to) }); file != nil {
			return file
		}
	}
	if len(excerpt) <= build.LogTailBytes {
		return nil
	}
	return compressed(inHistory, func(to io.Writer) error { _, err := io.WriteString(to, excerpt); return err })
}

func (j *job) copyLog(ctx context.Context, to io.Writer) error {
	agent, err := j.runner.agentIn(ctx, j.Owner.Namespace, j.Pod)
	if err != nil {
		return err
	}
	return agent.CopyLog(ctx, j.Run, to)
}

// compressed gives a temporary file, or nil unless write succeeds with more than the given bytes.
func compressed(moreThan int64, write func(io.Writer) error) *os.File {
	file, err := archive.TempFile("")
	if err != nil {
		return nil
	}
	zipper := gzip.NewWriter(file)
	counted := &countingWriter{Writer: zipper}
	if errors.Join(write(counted), zipper.Close()) != nil || counted.bytes <= moreThan {
		_ = file.Close()
		return nil
	}
	return file
}

type countingWriter struct {
	io.Writer
	bytes int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.bytes += int64(len(p))
	return w.Writer.Write(p)
}

// storeLog closes the file, which may be nil. A log that cannot be stored fails no build, and has no URL.
func (j *job) storeLog(ctx context.Context, file *os.File) (url string) {
	const patience = 10 * time.Second
	if file == nil {
		return ""
	}
	defer file.Close()
	state := j.runner.Platform.State()
	store := cmp.Or(state.Builtin, state.Storage) // Fission's storage prunes what no Package names
	size, err := file.Seek(0, io.SeekCurrent)
	if err == nil && store != nil {
		limited, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		url, err = store.Upload(limited, j.Owner.Namespace, storage.LogsOf(j.Owner.Name), file, size)
	}
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Info("A build's log could not be stored", "error", err.Error())
	}
	return url
}
