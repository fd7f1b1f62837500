package protocol

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
)

// The agent's routes:
//
//	GET    /v1/builds                ids of the builds that it holds
//	PUT    /v1/builds/ID             an encoded Request, then the source's bytes
//	GET    /v1/builds/ID?wait=10s    Status
//	POST   /v1/builds/ID/resume      let a held build go on
//	GET    /v1/builds/ID/artifact    the deployment archive
//	GET    /v1/builds/ID/log         the log so far, up to MaxWholeLogBytes and then its end
//	DELETE /v1/builds/ID             cancel and forget
//	GET    /v1/container             Container, once the last build that ended is cleaned up
const (
	BuildsPath     = "/v1/builds"
	ArtifactSuffix = "/artifact"
	LogSuffix      = "/log"
	ResumeSuffix   = "/resume"
	WaitParameter  = "wait"
	ContainerPath  = "/v1/container"
)

// Where the operator mounts its two volumes in a builder container.
const (
	AgentDir = "/.buildermgr"
	WorkDir  = "/packages"
)

// Container says whether a pod can take another build.
type Container struct {
	// Spent says why it cannot be put back as the image had it. It is empty while the container is clean.
	Spent string `json:"spent,omitempty"`
}

// HTTP status codes that have a meaning of their own.
const (
	CodeUnknownBuild = http.StatusNotFound
	CodeReleased     = http.StatusGone
	CodeRefused      = http.StatusServiceUnavailable
)

// Bounds that both sides keep.
const (
	// MaxWholeLogBytes is how much of a log is kept beside its excerpt.
	MaxWholeLogBytes = 32 << 20
	// MaxInputBytes bounds the values of a request's Inputs together.
	MaxInputBytes = 4 << 20
	// MaxRequestBytes leaves room for the inputs and a CA bundle in base64.
	MaxRequestBytes = 10 << 20
	// MaxLogBytes caps Limits.LogBytes.
	MaxLogBytes = 1 << 20
	// MaxMessageBytes bounds a Failure's message and each line of Omitted.
	MaxMessageBytes = 4096
)

var validID = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)

// CheckID refuses an id that is not safe as a file name and in a URL.
func CheckID(id string) error {
	if !validID.MatchString(id) {
		return fmt.Errorf("build id %.80q does not match %s", id, validID)
	}
	return nil
}

// Check refuses a request that no agent could run.
func (r Request) Check() error {
	l := r.Limits
	if min(l.ArchiveBytes, l.UnpackedBytes, int64(min(l.Entries, l.Depth, l.LogBytes))) <= 0 ||
		min(l.FetchTimeout, l.BuildTimeout, l.PackTimeout) <= 0 {
		return fmt.Errorf("every limit must be positive: %+v", l)
	}
	size := 0
	for _, input := range r.Inputs {
		size += len(input.Value)
	}
	if size > MaxInputBytes {
		return fmt.Errorf("the build's inputs hold %d bytes, past the limit of %d", size, MaxInputBytes)
	}
	return nil
}

// EncodeRequest gives the request as JSON behind its length, so that the source can follow it.
func EncodeRequest(r Request) ([]byte, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	if len(body) > MaxRequestBytes {
		return nil, fmt.Errorf("the request takes %d bytes, past the limit of %d", len(body), MaxRequestBytes)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...), nil
}

// DecodeRequest reads what EncodeRequest gave, and not a byte more.
func DecodeRequest(r io.Reader) (Request, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return Request{}, fmt.Errorf("reading the request's length: %w", err)
	}
	if size > MaxRequestBytes {
		return Request{}, fmt.Errorf("the request takes %d bytes, past the limit of %d", size, MaxRequestBytes)
	}
	body, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if err != nil {
		return Request{}, fmt.Errorf("reading the request: %w", err)
	}
	if len(body) < int(size) {
		return Request{}, errors.New("the request is cut short")
	}
	var request Request
	if err := json.Unmarshal(body, &request); err != nil {
		return Request{}, fmt.Errorf("decoding the request: %w", err)
	}
	return request, nil
}
