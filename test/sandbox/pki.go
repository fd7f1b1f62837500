//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

const kubeconfigFile = "kubeconfig"

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: sandbox
contexts: [{name: sandbox, context: {cluster: sandbox, user: admin}}]
clusters: [{name: sandbox, cluster: {server: "https://` + nodeIP + `:6443", certificate-authority-data: %s}}]
users: [{name: admin, user: {client-certificate-data: %s, client-key-data: %s}}]
`

type identity struct {
	certificate     *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM []byte
}

// writeCredentials writes NAME.crt and NAME.key for each party in dir/pki, and the administrator's kubeconfig in dir.
func writeCredentials(dir string) error {
	client := []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	parties := []struct {
		name, issuer string
		template     x509.Certificate
	}{
		{"ca", "", x509.Certificate{IsCA: true}},
		{"proxy-ca", "", x509.Certificate{IsCA: true}},
		{"service-accounts", "", x509.Certificate{}},
		{"admin", "ca", x509.Certificate{Subject: pkix.Name{Organization: []string{"system:masters"}}, ExtKeyUsage: client}},
		{"proxy", "proxy-ca", x509.Certificate{ExtKeyUsage: client}},
		{"server", "ca", x509.Certificate{
			ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
			DNSNames:    []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"},
			IPAddresses: []net.IP{net.ParseIP(first.ip), net.ParseIP(second.ip), net.ParseIP(apiServiceIP), net.IPv4(127, 0, 0, 1)},
		}},
	}
	if err := os.MkdirAll(filepath.Join(dir, "pki"), 0o700); err != nil {
		return err
	}
	issued := map[string]*identity{}
	for _, party := range parties {
		party.template.Subject.CommonName = party.name
		id, err := issue(&party.template, issued[party.issuer])
		if err != nil {
			return fmt.Errorf("making the certificate of %s: %w", party.name, err)
		}
		issued[party.name] = id
		base := filepath.Join(dir, "pki", party.name)
		if err := errors.Join(os.WriteFile(base+".crt", id.certPEM, 0o600), os.WriteFile(base+".key", id.keyPEM, 0o600)); err != nil {
			return err
		}
	}
	encode := base64.StdEncoding.EncodeToString
	kubeconfig := fmt.Appendf(nil, kubeconfigFormat,
		encode(issued["ca"].certPEM), encode(issued["admin"].certPEM), encode(issued["admin"].keyPEM))
	return os.WriteFile(filepath.Join(dir, kubeconfigFile), kubeconfig, 0o600)
}

// issue makes a key and its certificate, which is self-signed if issuer is nil.
func issue(template *x509.Certificate, issuer *identity) (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	template.BasicConstraintsValid, template.KeyUsage = true, x509.KeyUsageDigitalSignature
	if template.IsCA {
		template.KeyUsage |= x509.KeyUsageCertSign
	}
	if issuer == nil {
		issuer = &identity{certificate: template, key: key}
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(certDER)
	return &identity{
		certificate: certificate,
		key:         key,
		certPEM:     pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		keyPEM:      pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}),
	}, err
}
