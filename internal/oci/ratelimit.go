package oci

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/buildermgr/builder-manager/internal/network"
)

const (
	// maxRetryAfter bounds the effect of a wrong Retry-After header.
	maxRetryAfter = time.Hour
	maxRateLimits = 4096
)

// rateLimits maps a clientKey to its *rateLimitError until the time that Retry-After named.
var rateLimits = cache.NewLRUExpireCache(maxRateLimits)

// rateLimitError is a 429 response, or a 503 response with Retry-After.
type rateLimitError struct {
	statusCode int
	// retryAt is zero if the response had no usable Retry-After.
	retryAt time.Time
}

func (e *rateLimitError) Error() string {
	message := fmt.Sprintf("the registry answered %d %s", e.statusCode, http.StatusText(e.statusCode))
	if e.retryAt.IsZero() {
		return message
	}
	return message + ", and gets no request before " + e.retryAt.UTC().Format(time.RFC3339) + " (Retry-After)"
}

// GetRetryTime returns the time that the registry's Retry-After header named, or the zero time if err has none.
func GetRetryTime(err error) time.Time {
	if limited, ok := errors.AsType[*rateLimitError](err); ok {
		return limited.retryAt
	}
	return time.Time{}
}

// rateLimitTransport enforces Retry-After for all sessions with the same key.
// It converts the response to an error, since go-containerregistry drops the header and would repeat the request at once.
type rateLimitTransport struct {
	next http.RoundTripper
	key  clientKey
}

func (t rateLimitTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if limited, found := rateLimits.Get(t.key); found {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, limited.(*rateLimitError)
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	delay := min(network.RetryTime(response.Header.Get("Retry-After"), now).Sub(now), maxRetryAfter)
	isLimited := response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable && delay > 0
	if !isLimited {
		return response, nil
	}
	_ = response.Body.Close()
	limited := &rateLimitError{statusCode: response.StatusCode}
	if delay > 0 {
		limited.retryAt = now.Add(delay)
		rateLimits.Add(t.key, limited, delay)
	}
	return nil, limited
}
