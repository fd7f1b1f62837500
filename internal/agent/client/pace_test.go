package client

import (
	"context"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/network"
)

// drip is a peer that sends an archive of a hundred chunks, one a second.
type drip struct{ chunk int }

func (d drip) RoundTrip(request *http.Request) (*http.Response, error) {
	body, writer := io.Pipe()
	go func() {
		defer func() { writer.CloseWithError(context.Cause(request.Context())) }()
		for i := 0; i < 100 && request.Context().Err() == nil; i++ {
			time.Sleep(time.Second)
			_, _ = writer.Write(make([]byte, d.chunk))
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, ContentLength: int64(100 * d.chunk), Body: body}, nil
}

// This is a plain test because the virtual clock needs a *testing.T.
func TestArtifactMustKeepPace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		collect := func(chunk int) error {
			stream, err := (&Agent{transport: drip{chunk}, host: "agent"}).Artifact(t.Context(), "a")
			g.Expect(err).NotTo(HaveOccurred())
			defer stream.Close()
			_, err = io.Copy(io.Discard, stream)
			return err
		}
		g.Expect(collect(minBytesPerSecond)).To(Succeed())
		g.Expect(collect(1)).To(MatchError(network.ErrStalled))
	})
}
