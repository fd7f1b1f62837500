// Package network holds what the clients of agents, storage, Git servers and registries have in common.
package network

import (
	"bytes"
	"crypto/x509"
)

// Roots gives the system's CAs and those of the bundles. allRead is false if a bundle holds text but no certificate in PEM form.
func Roots(bundles ...[]byte) (roots *x509.CertPool, allRead bool) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	allRead = true
	for _, bundle := range bundles {
		bundle = bytes.TrimSpace(bytes.TrimPrefix(bundle, []byte("\xef\xbb\xbf")))
		allRead = (len(bundle) == 0 || roots.AppendCertsFromPEM(bundle)) && allRead
	}
	return roots, allRead
}
