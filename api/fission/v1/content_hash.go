package v1

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// ContentHash is the value that Fission releases after v1.27 keep in
// status.contentHash. They rebuild a Package whose stored value differs.
func (s *PackageSpec) ContentHash() string {
	role, archive := "source", &s.Source
	if archive.IsEmpty() {
		role, archive = "deployment", &s.Deployment
	}
	items := []string{role, archive.Type}
	if oci := archive.OCI; oci != nil {
		items = append(items, "oci", oci.Image, oci.Digest, strings.Trim(oci.SubPath, "/"))
	}
	if archive.Checksum.Sum != "" {
		items = append(items, "checksum", archive.Checksum.Type, archive.Checksum.Sum)
	} else {
		items = append(items, "url", archive.URL)
	}
	if len(archive.Literal) > 0 {
		items = append(items, "literal", string(archive.Literal))
	}
	var framed []byte
	for _, item := range items {
		framed = fmt.Appendf(framed, "%d:%s", len(item), item)
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(framed))
}
