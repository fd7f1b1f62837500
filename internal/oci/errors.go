package oci

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Failures that no retry will cure wrap one of these. Any other is worth retrying.
var (
	ErrNotFound     = errors.New("not found in the registry")
	ErrUnauthorized = errors.New("refused by the registry")
	ErrInvalid      = errors.New("invalid")
	ErrTooLarge     = errors.New("too large")
)

// ErrFull is a registry that has no room, or a quota that is used up.
var ErrFull = errors.New("full")

// ErrProvenanceRejected is a registry that accepts images, but rejects a provenance statement in a way that no retry changes.
var ErrProvenanceRejected = errors.New("the registry does not accept provenance")

// IsFinal reports whether err wraps one of them.
func IsFinal(err error) bool {
	final := []error{ErrNotFound, ErrUnauthorized, ErrInvalid, ErrTooLarge}
	return slices.ContainsFunc(final, func(kind error) bool { return errors.Is(err, kind) })
}

// failure has a message that is fit for a tenant's eyes, whatever that of its cause holds.
type failure struct {
	message string
	cause   error
}

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

func refuse(kind error, format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), kind}
}

var (
	saysFull = regexp.MustCompile(`(?i)no space left|quota|exceed the configured upper limit|"?Err"?: ?28\b`)
	// urlQuery matches what may be a signature in the address of a blob or an upload.
	urlQuery  = regexp.MustCompile(`\?[^\s"]+`)
	errorCode = regexp.MustCompile(`^[A-Z_]{1,40}$`)
	// libraryRefusal matches go-containerregistry's own refusals, which have no type.
	libraryRefusal = regexp.MustCompile(`SSRF protection|invalid realm|does not match requested digest`)
)

// explain classifies err and words it without credentials.
func (s *session) explain(doing string, err error) error {
	message, kind := s.diagnose(err)
	for _, secret := range s.secrets {
		message = strings.ReplaceAll(message, secret, "***")
	}
	return &failure{fmt.Sprintf("%s: %.600s", doing, message), errors.Join(kind, err)}
}

func (s *session) diagnose(err error) (message string, kind error) {
	if own, ok := errors.AsType[*failure](err); ok {
		return own.message, nil
	}
	if limited, ok := errors.AsType[*rateLimitError](err); ok {
		return limited.Error(), nil
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("the registry's certificate is not trusted (%v); add its CA to the operator's CA bundle", untrusted.Err), ErrInvalid
	}
	if answer, ok := errors.AsType[*transport.Error](err); ok {
		return s.diagnoseAnswer(answer)
	}
	message = urlQuery.ReplaceAllString(err.Error(), "")
	if errors.Is(err, hostpolicy.ErrRefused) || libraryRefusal.MatchString(message) {
		return message, ErrInvalid
	}
	return message, nil
}

// diagnoseAnswer leaves out the body: a tenant can name any server as a registry, and must not get to read its pages.
func (s *session) diagnoseAnswer(answer *transport.Error) (message string, kind error) {
	message = fmt.Sprintf("the registry answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	if len(answer.Errors) > 0 && errorCode.MatchString(string(answer.Errors[0].Code)) {
		message += fmt.Sprintf(" (%s)", answer.Errors[0].Code)
	}
	if isFull(answer) {
		return message + ", as it is full; delete old images there, or raise its quota", ErrFull
	}
	switch answer.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		if s.anonymous {
			return message + ", and no registry Secret has a login for it; add one", ErrUnauthorized
		}
		return message + "; check the user, the password and their rights in the registry Secret", ErrUnauthorized
	case http.StatusNotFound:
		if isInterruptedUpload(answer) {
			return message, nil
		}
		return message + "; check the repository, the tag and the digest", ErrNotFound
	case http.StatusRequestEntityTooLarge:
		return message + "; raise its limit on uploads, or that of the proxy before it", ErrTooLarge
	}
	return message, nil
}

func isFull(response *transport.Error) bool {
	return response.StatusCode == http.StatusInsufficientStorage || saysFull.MatchString(response.Error())
}

// isInterruptedUpload reports whether the registry lost an upload in progress, as after its restart or a garbage collection.
func isInterruptedUpload(response *transport.Error) bool {
	return slices.ContainsFunc(response.Errors, func(diagnostic transport.Diagnostic) bool {
		return slices.Contains([]transport.ErrorCode{
			transport.BlobUploadUnknownErrorCode, transport.BlobUploadInvalidErrorCode, transport.ManifestBlobUnknownErrorCode,
		}, diagnostic.Code)
	})
}

func isNotFound(err error) bool {
	response, ok := errors.AsType[*transport.Error](err)
	return ok && response.StatusCode == http.StatusNotFound
}

// isUnsupported reports whether the registry rejected the request for its content or by policy, so that a retry gets the same response.
func isUnsupported(err error) bool {
	response, ok := errors.AsType[*transport.Error](err)
	return ok && !isFull(response) && !isInterruptedUpload(response) && slices.Contains([]int{
		http.StatusBadRequest, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusPreconditionFailed,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity, http.StatusNotImplemented,
	}, response.StatusCode)
}
