package crashlog

import (
	"bytes"
	"context"
	"io"

	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

const (
	// MaxOutputBytes is the maximum length of the text that ReadTail returns.
	MaxOutputBytes = 4 << 10

	tailLineCount = 100
	// maxResponseBytes exceeds tailLineCount lines of 16 KiB, the length at which container runtimes split a line.
	maxResponseBytes = 4 << 20
	// missingLogPrefix starts the body that the kubelet sends, with status 200, for a container that it has garbage-collected.
	missingLogPrefix = "unable to retrieve container logs for "
)

// ReadTail returns the end of the crashed container's log: that of the previous instance, if the container has restarted.
func ReadTail(ctx context.Context, pods corev1client.PodInterface, crash *v1alpha1.Crash) ([]byte, error) {
	output, err := readInstanceLog(ctx, pods, crash, true)
	if err != nil || len(output) == 0 {
		output, err = readInstanceLog(ctx, pods, crash, false)
	}
	if err != nil {
		return nil, err
	}
	return truncateHead(output), nil
}

func readInstanceLog(ctx context.Context, pods corev1client.PodInterface, crash *v1alpha1.Crash, previous bool) ([]byte, error) {
	options := &corev1.PodLogOptions{Container: crash.Container, Previous: previous, TailLines: new(int64(tailLineCount))}
	stream, err := pods.GetLogs(crash.Pod, options).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	output, err := io.ReadAll(io.LimitReader(stream, maxResponseBytes))
	if bytes.HasPrefix(output, []byte(missingLogPrefix)) {
		return nil, err
	}
	return output, err
}

// truncateHead returns at most the last MaxOutputBytes of output. It omits a partial first line, unless that is most of the text.
func truncateHead(output []byte) []byte {
	if len(output) <= MaxOutputBytes {
		return output
	}
	tail := output[len(output)-MaxOutputBytes:]
	return tail[bytes.IndexByte(tail[:MaxOutputBytes/8], '\n')+1:]
}
