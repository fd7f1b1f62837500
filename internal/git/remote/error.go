// Package remote asks a Git server for its refs and for packs, over HTTP(S) or SSH.
//
// It uses go-git's wire formats but not its transports, which dial by themselves, read the
// manager's own SSH configuration, and keep every ref of a server in memory.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"net/url"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Explain finds the cause.Error in err, or makes one with a general reason.
func Explain(err error) *cause.Error {
	if known, ok := errors.AsType[*cause.Error](err); ok {
		return known
	}
	return cause.Errorf(v1alpha1.FetchFailedReason, "The fetch failed, and is tried again: %v", err)
}

// connectionError names the cause of a connection that failed or broke.
func connectionError(ctx context.Context, address URL, err error) error {
	if known, ok := errors.AsType[*cause.Error](err); ok {
		return known
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the URL of a redirect may hold a token
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, hostpolicy.ErrRefused):
		return cause.Errorf(v1alpha1.HostRefusedReason, "%s cannot be fetched: %v", address, err)
	case untrusted:
		return cause.Errorf(v1alpha1.CertificateUntrustedReason,
			"The certificate of %s is not trusted. For a private CA, put it under the key ca.crt of the Secret: %v", address.Host, err)
	}
	return cause.Errorf(v1alpha1.ServerUnavailableReason, "The connection to %s failed: %v", address.HostPort(), err)
}

func unsupported(address URL, why string) error {
	return cause.Errorf(v1alpha1.UnsupportedServerReason, "%s cannot be fetched: %s.", address, why)
}
