// Package transfer moves archives between the kubectl plugin and storage, through the API server's proxy and the manager.
// The proxy does not say who calls, so the proof of a user's right is an ArchiveTransfer that they could create.
package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	// TokenHeader carries the token whose digest the ArchiveTransfer has.
	TokenHeader = "X-Buildermgr-Token"
	// CodeNotLeading asks the caller to try again, since the proxy picks any replica. Nothing has been spent.
	CodeNotLeading = http.StatusMisdirectedRequest
	// Lifetime is how long an ArchiveTransfer can be used.
	Lifetime = 10 * time.Minute

	// Gone is the refusal of a download that storage no longer has.
	Gone = "storage no longer has it"

	serviceName = "builder-manager-transfer"
	routePrefix = "/v1/transfers/"
)

// Digest is what an ArchiveTransfer holds of its token.
func Digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// Path is a transfer's address below the API server's.
func Path(operatorNamespace string, transfer types.NamespacedName) string {
	return "/api/v1/namespaces/" + operatorNamespace + "/services/" + serviceName + "/proxy" + routePrefix + transfer.String()
}
