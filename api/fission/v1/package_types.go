package v1

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/lenient"
)

// DeliveryAnnotation is "tarball" on a Package that keeps its archive out of the registry.
const DeliveryAnnotation = "fission.io/package-delivery"

// Package holds a function's source and the deployment archive built from it.
// +kubebuilder:object:root=true
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	lenient.Mark      `json:"-"`

	Spec   PackageSpec   `json:"spec"`
	Status PackageStatus `json:"status,omitzero"`
}

// PackageSpec says what to build, and with which Environment.
type PackageSpec struct {
	Environment  EnvironmentReference `json:"environment"`
	Source       Archive              `json:"source,omitzero"`
	Deployment   Archive              `json:"deployment,omitzero"`
	BuildCommand string               `json:"buildcmd,omitempty"`

	// Oversize names a field that DropOversize has taken out.
	Oversize string `json:"-"`
}

// EnvironmentReference names an Environment.
type EnvironmentReference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name,omitempty"`
}

// Archive is a payload, held in place or by reference. Readers ignore Type.
type Archive struct {
	Type     string      `json:"type,omitempty"`
	Literal  []byte      `json:"literal,omitempty"`
	URL      string      `json:"url,omitempty"`
	Checksum Checksum    `json:"checksum,omitzero"`
	OCI      *OCIArchive `json:"oci,omitempty"`

	// DroppedLiteralSum stands in for Literal after DropLiteral.
	DroppedLiteralSum string `json:"-"`
}

// Checksum is the digest of an archive's bytes.
type Checksum struct {
	Type string `json:"type,omitempty"`
	Sum  string `json:"sum,omitempty"`
}

// OCIArchive is an archive kept as an image.
type OCIArchive struct {
	Image            string       `json:"image"`
	Digest           string       `json:"digest,omitempty"`
	SubPath          string       `json:"subPath,omitempty"`
	ImagePullSecrets []PullSecret `json:"imagePullSecrets,omitempty"`
}

// Reference is the image with its digest, if one is given.
func (o *OCIArchive) Reference() string {
	if o.Digest == "" || strings.Contains(o.Image, "@") {
		return o.Image
	}
	return o.Image + "@" + o.Digest
}

// PullSecret names a registry Secret.
type PullSecret struct {
	Name string `json:"name,omitempty"`
}

// URLArchive is the form in which a built archive is published.
func URLArchive(url, sha256Sum string) Archive {
	return Archive{Type: "url", URL: url, Checksum: Checksum{Type: "sha256", Sum: sha256Sum}}
}

// IsEmpty reports whether there is no payload. Go clients write an empty
// archive as {"checksum":{}}, so the key's presence means nothing.
func (a *Archive) IsEmpty() bool {
	return len(a.Literal) == 0 && a.DroppedLiteralSum == "" && a.URL == "" && a.OCI == nil
}

// LiteralSum is the hex SHA-256 of the literal bytes, or empty without any.
func (a *Archive) LiteralSum() string {
	if len(a.Literal) == 0 {
		return a.DroppedLiteralSum
	}
	sum := sha256.Sum256(a.Literal)
	return hex.EncodeToString(sum[:])
}

// DropLiteral frees the literal bytes and keeps their identity.
func (a *Archive) DropLiteral() {
	a.DroppedLiteralSum, a.Literal = a.LiteralSum(), nil
}

// BuildStatus is the state that Fission's components act on.
type BuildStatus string

// The values of BuildStatus.
const (
	BuildStatusPending   BuildStatus = "pending"
	BuildStatusRunning   BuildStatus = "running"
	BuildStatusSucceeded BuildStatus = "succeeded"
	BuildStatusFailed    BuildStatus = "failed"
	BuildStatusNone      BuildStatus = "none"
)

// PackageStatus is the outcome of the last build.
type PackageStatus struct {
	BuildStatus         BuildStatus        `json:"buildstatus,omitempty"`
	BuildLog            string             `json:"buildlog,omitempty"`
	LastUpdateTimestamp *metav1.Time       `json:"lastUpdateTimestamp,omitempty"`
	Conditions          []metav1.Condition `json:"conditions,omitempty"`
	ContentHash         string             `json:"contentHash,omitempty"`
}

// PackageList is a list of Packages.
// +kubebuilder:object:root=true
type PackageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Package `json:"items"`
}
