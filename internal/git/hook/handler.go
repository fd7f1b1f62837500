// Package hook receives the push webhooks of GitHub, GitLab and Gitea.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/internal/git/follow"
)

const (
	mostBodyBytes = 5 << 20
	// mostDeliveries at a time bound the memory and the reads of Secrets that strangers can cause.
	mostDeliveries = 8
	patience       = 10 * time.Second
)

// Follower is an object that wants to hear of pushes.
type Follower struct {
	follow.Webhook
	// Wants reports whether a push to the ref concerns it, and Pushed makes the leader check it.
	Wants  func(ref string) bool
	Pushed func(context.Context) error
}

// Followers is the cluster's GitSources and Knative functions.
type Followers interface {
	// Named gives those of one name.
	Named(ctx context.Context, key types.NamespacedName) ([]Follower, error)
	// Following gives those whose URL has the identity.
	Following(ctx context.Context, identity string) ([]Follower, error)
	// WebhookToken is a follower's own secret, or empty.
	WebhookToken(ctx context.Context, webhook follow.Webhook) (string, error)
}

type handler struct {
	sources     Followers
	adminSecret string
	turns       chan struct{}
}

// NewServer serves POST /hook, for the sources of the pushed repository, and POST /hook/NAMESPACE/NAME for one source.
// adminSecret, unless it is empty, signs for any source.
func NewServer(address string, sources Followers, adminSecret string) *http.Server {
	h := &handler{sources: sources, adminSecret: adminSecret, turns: make(chan struct{}, mostDeliveries)}
	routes := http.NewServeMux()
	for _, path := range []string{"/hook", "/hook/{$}", "/hook/{namespace}/{name}"} {
		routes.Handle("POST "+path, h)
	}
	return &http.Server{
		Addr: address, Handler: routes, MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: patience, ReadTimeout: patience, WriteTimeout: 4 * patience, IdleTimeout: time.Minute,
	}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	status, text := http.StatusServiceUnavailable, "too many deliveries at once"
	select {
	case h.turns <- struct{}{}:
		defer func() { <-h.turns }()
		status, text = h.receive(w, request)
	case <-time.After(patience / 2):
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text)
}

func (h *handler) receive(w http.ResponseWriter, request *http.Request) (status int, text string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, mostBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the body passes the limit of %d MiB; the next poll finds the push", mostBodyBytes>>20)
	} else if err != nil {
		return http.StatusBadRequest, "the body did not arrive"
	}
	d, err := readDelivery(request.Header, body)
	if err != nil {
		return http.StatusBadRequest, err.Error()
	}
	// A forge hangs up after a few seconds, and the rest of a monorepo's sources should still hear of the push.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), 3*patience)
	defer cancel()
	signed, notified, err := h.deliver(ctx, d, types.NamespacedName{
		Namespace: request.PathValue("namespace"), Name: request.PathValue("name"),
	})
	switch {
	case err != nil:
		log.FromContext(ctx).Error(err, "Could not pass on a push webhook")
		return http.StatusServiceUnavailable, "the push could not be recorded; the next poll finds it"
	case !signed:
		// One answer for both, so that it does not tell which sources exist.
		return http.StatusUnauthorized, "no GitSource of this repository has the secret that signed the request"
	}
	return http.StatusOK, fmt.Sprintf("GitSources to be checked: %d", notified)
}

func (h *handler) deliver(ctx context.Context, d *delivery, named types.NamespacedName) (signed bool, notified int, err error) {
	if len(d.signature) == 0 && d.token == "" {
		return false, 0, nil
	}
	candidates, err := h.candidates(ctx, d, named)
	byAdmin, verdicts := d.signedBy(h.adminSecret), map[follow.Webhook]bool{}
	for _, follower := range candidates {
		if !byAdmin && !h.signedFor(ctx, d, follower.Webhook, verdicts) {
			continue
		}
		if signed = true; d.ref != "" && follower.Wants(d.ref) {
			err = errors.Join(err, follower.Pushed(ctx))
			notified++
		}
	}
	return signed || byAdmin, notified, err
}

func (h *handler) candidates(ctx context.Context, d *delivery, named types.NamespacedName) (all []Follower, err error) {
	if named.Name != "" {
		return h.sources.Named(ctx, named)
	}
	for _, identity := range d.repositories {
		found, err := h.sources.Following(ctx, identity)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// signedFor reads each Secret once for a delivery. A Secret that cannot be used is reported on its GitSource.
func (h *handler) signedFor(ctx context.Context, d *delivery, webhook follow.Webhook, verdicts map[follow.Webhook]bool) bool {
	if _, known := verdicts[webhook]; !known {
		token, err := h.sources.WebhookToken(ctx, webhook)
		verdicts[webhook] = err == nil && d.signedBy(token)
	}
	return verdicts[webhook]
}
