// Package signing implements the request signatures that Fission's services use among themselves.
package signing

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// The headers of a signed request.
const (
	HeaderTimestamp = "X-Fission-Auth-Timestamp"
	HeaderSignature = "X-Fission-Auth-Signature"
	HeaderNamespace = "X-Fission-Auth-Namespace"
)

// StorageService is the name under which the storage service's keys are derived.
const StorageService = "storagesvc"

// Digest is the SHA-256 of a whole request body.
type Digest [sha256.Size]byte

// NoBody returns the digest of a request without a body.
func NoBody() Digest { return sha256.Sum256(nil) }

// Key signs requests to one service, on behalf of one namespace or of all.
type Key struct {
	secret    []byte
	namespace string
}

// DeriveKey derives the key for the receiving service. An empty namespace gives the key that reaches every namespace.
func DeriveKey(master []byte, service, namespace string) (Key, error) {
	info := "fission-internal-v1:" + service
	if namespace != "" {
		info += ":" + namespace
	}
	secret, err := hkdf.Key(sha256.New, master, nil, info, sha256.Size)
	if err != nil {
		return Key{}, fmt.Errorf("derive the signing key: %w", err)
	}
	return Key{secret: secret, namespace: namespace}, nil
}

// Sign sets the headers that authenticate req, whose body has the given digest.
func (k Key) Sign(req *http.Request, body Digest, now time.Time) {
	req.Header.Set(HeaderTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(HeaderSignature, hex.EncodeToString(k.mac(req.Method, req.URL.RequestURI(), body, now.Unix())))
	req.Header.Del(HeaderNamespace)
	if k.namespace != "" {
		req.Header.Set(HeaderNamespace, k.namespace)
	}
}

func (k Key) mac(method, uri string, body Digest, unix int64) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write(fmt.Appendf(nil, "%s\n%s\n%x\n%d", method, uri, body[:], unix-unix%60))
	return mac.Sum(nil)
}
