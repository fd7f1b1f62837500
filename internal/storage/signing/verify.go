package signing

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// maxSkewSeconds is how far the sender's clock may be from the receiver's, either way.
const maxSkewSeconds = 60

// The reasons for refusing a request.
var (
	ErrUnsigned = errors.New("the signature headers are missing or malformed")
	ErrSkew     = errors.New("the sender's clock is too far from the receiver's")
	ErrMismatch = errors.New("the signature matches no accepted key")
)

// Claim is a signature that is well formed and timely, but not yet checked against the body.
// The two steps let a receiver refuse early, and let a body take longer to arrive than the clocks may differ.
type Claim struct {
	method, uri, namespace string
	unix                   int64
	signature              []byte
}

// ReadClaim checks all that can be checked without reading the body of req.
func ReadClaim(req *http.Request, now time.Time) (Claim, error) {
	unix, err := strconv.ParseInt(req.Header.Get(HeaderTimestamp), 10, 64)
	if err != nil {
		return Claim{}, ErrUnsigned
	}
	signature, err := hex.DecodeString(req.Header.Get(HeaderSignature))
	if err != nil || len(signature) != sha256.Size {
		return Claim{}, ErrUnsigned
	}
	if unix < now.Unix()-maxSkewSeconds || unix > now.Unix()+maxSkewSeconds {
		return Claim{}, fmt.Errorf("%w: signed at %d, received at %d", ErrSkew, unix, now.Unix())
	}
	return Claim{
		method:    req.Method,
		uri:       req.URL.RequestURI(),
		namespace: req.Header.Get(HeaderNamespace),
		unix:      unix,
		signature: signature,
	}, nil
}

// Verify checks the claim against the keys of every master. It returns the namespace
// that the sender is confined to, which is empty for a key that reaches all of them.
func (c Claim) Verify(masters [][]byte, service string, body Digest) (namespace string, err error) {
	scopes := []string{""}
	if c.namespace != "" {
		scopes = []string{c.namespace, ""}
	}
	for _, scope := range scopes {
		for _, master := range masters {
			if len(master) == 0 {
				continue // anyone could derive its keys
			}
			key, err := DeriveKey(master, service, scope)
			if err != nil {
				return "", err
			}
			if hmac.Equal(c.signature, key.mac(c.method, c.uri, body, c.unix)) {
				return scope, nil
			}
		}
	}
	return "", ErrMismatch
}
