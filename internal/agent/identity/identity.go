// Package identity holds the keys by which the manager and its agents know each other.
//
// Each side pins the other's public key. No authority, name or date takes part,
// so nothing expires and a wrong clock does no harm.
package identity

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
)

// ErrWrongPeer ends a handshake with a key other than the pinned one.
var ErrWrongPeer = errors.New("the peer's key is not the pinned one")

// Identity is a private key with a self-signed certificate.
type Identity struct {
	certificate tls.Certificate
	fingerprint string
}

// Generate makes a new identity, as PEM for Load.
func Generate() ([]byte, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("generating a key: %w", err)
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotBefore:    time.Unix(0, 0),
		NotAfter:     time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC), // RFC 5280: no expiry
		KeyUsage:     x509.KeyUsageDigitalSignature,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, fmt.Errorf("signing a certificate: %w", err)
	}
	key, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return nil, fmt.Errorf("encoding a key: %w", err)
	}
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(encoded, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), nil
}

// Load reads what Generate gave.
func Load(encoded []byte) (Identity, error) {
	certificate, err := tls.X509KeyPair(encoded, encoded)
	if err != nil {
		return Identity{}, fmt.Errorf("reading an identity: %w", err)
	}
	return Identity{certificate: certificate, fingerprint: fingerprintOf(certificate.Leaf)}, nil
}

// Fingerprint is the hex SHA-256 of the public key.
func (i Identity) Fingerprint() string { return i.fingerprint }

// DeriveKey returns a 256-bit key that depends on the private key and on purpose.
func (i Identity) DeriveKey(purpose string) ([]byte, error) {
	private, isEd25519 := i.certificate.PrivateKey.(ed25519.PrivateKey)
	if !isEd25519 {
		return nil, fmt.Errorf("the identity's private key has type %T, expected Ed25519", i.certificate.PrivateKey)
	}
	return hkdf.Key(sha256.New, private.Seed(), nil, purpose, 32)
}

// CheckFingerprint refuses text that no key could match.
func CheckFingerprint(text string) error {
	if sum, err := hex.DecodeString(text); err != nil || len(sum) != sha256.Size {
		return fmt.Errorf("%.80q is not a key's fingerprint (64 hex digits)", text)
	}
	return nil
}

// TLS configures either end of a connection to accept only the peer with this fingerprint.
func (i Identity) TLS(peer string) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		Certificates:           []tls.Certificate{i.certificate},
		ClientAuth:             tls.RequireAnyClientCert,
		SessionTicketsDisabled: true,
		InsecureSkipVerify:     true, // the pin below takes the place of chain and name
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !strings.EqualFold(fingerprintOf(state.PeerCertificates[0]), peer) {
				return ErrWrongPeer
			}
			return nil
		},
	}
}

func fingerprintOf(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return hex.EncodeToString(sum[:])
}
