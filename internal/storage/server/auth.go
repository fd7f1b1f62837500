package server

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"net/http"
	"time"

	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

// signedBody hashes a request body as it is read. Nothing read from it may be trusted before authenticate.
type signedBody struct {
	io.Reader
	sum     hash.Hash
	claim   signing.Claim
	masters [][]byte
}

// openBody refuses a request whose headers alone show that it is not signed, or not in time.
func (s *Server) openBody(conn *pacedConn, r *http.Request, limit int64) (*signedBody, error) {
	body := &signedBody{Reader: http.MaxBytesReader(conn.ResponseWriter, io.NopCloser(conn), limit), masters: s.masters}
	if len(s.masters) == 0 {
		return body, nil
	}
	claim, err := signing.ReadClaim(r, time.Now())
	if err != nil {
		return nil, refuse(http.StatusUnauthorized, err.Error())
	}
	body.claim, body.sum = claim, sha256.New()
	body.Reader = io.TeeReader(body.Reader, body.sum)
	return body, nil
}

// authenticate reads the rest of the body and returns the namespace that the caller is confined to, if any.
func (b *signedBody) authenticate() (scope string, err error) {
	if _, err := io.Copy(io.Discard, b); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return "", refuse(http.StatusRequestEntityTooLarge, "the request body is too large")
		}
		return "", refuse(http.StatusBadRequest, "the request body did not arrive whole")
	}
	if len(b.masters) == 0 {
		return "", nil
	}
	scope, err = b.claim.Verify(b.masters, signing.StorageService, signing.Digest(b.sum.Sum(nil)))
	if err != nil {
		return "", refuse(http.StatusUnauthorized, err.Error())
	}
	if scope != "" && !namespaceSyntax.MatchString(scope) {
		return "", refuse(http.StatusBadRequest, signing.HeaderNamespace+" is not the name of a namespace")
	}
	return scope, nil
}
