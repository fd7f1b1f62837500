package remote

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Hosts lists the servers that a Secret may be used with, each as HOST, HOST:PORT or a URL.
type Hosts string

// Lists reports whether the server is among them. An entry without a port stands for all ports.
func (h Hosts) Lists(address URL) bool {
	entries := strings.FieldsFunc(strings.ToLower(spelling.Clean(string(h))), func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
	return slices.ContainsFunc(entries, func(entry string) bool {
		if !strings.Contains(entry, "://") {
			entry = "//" + entry
		}
		listed, err := url.Parse(entry)
		return err == nil && listed.Hostname() == address.Host && (listed.Port() == "" || listed.Port() == address.Port)
	})
}

// Credentials are the contents of a Secret. The zero value is anonymous.
type Credentials struct {
	hosts                           Hosts
	username, password, bearerToken string
	ca, certificate, certificateKey string
	identity, passphrase            string
	knownHosts                      string
}

// ReadCredentials takes the keys that Flux and func-operator use, and those of Kubernetes' basic-auth, ssh-auth and tls Secrets.
func ReadCredentials(hosts Hosts, data map[string][]byte) (Credentials, error) {
	// A value saved from a file ends in a line break, and may have Windows' line ends and byte order mark.
	value := func(key string) string {
		return strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(string(data[key]), "\ufeff"), "\r\n", "\n"), "\n")
	}
	c := Credentials{
		username: strings.TrimSpace(value("username")), password: value("password"),
		bearerToken: strings.TrimSpace(value("bearerToken")),
		ca:          cmp.Or(value("ca.crt"), value("caFile")), certificate: value("tls.crt"), certificateKey: value("tls.key"),
		identity:   cmp.Or(value("identity"), value("ssh-privatekey"), value("sshPrivateKey")),
		passphrase: cmp.Or(value("passphrase"), value("sshPrivateKeyPassword")), knownHosts: value("known_hosts"),
	}
	if c == (Credentials{}) {
		return c, unusable("has none of the keys username and password, bearerToken, identity, ssh-privatekey, sshPrivateKey, " +
			"known_hosts, ca.crt and tls.crt")
	}
	c.hosts = hosts
	err := c.readIdentity()
	if err == nil {
		err = c.checkHTTP()
	}
	if err != nil {
		return Credentials{}, err
	}
	return c, nil
}

func unusable(why string) error {
	return cause.Errorf(v1alpha1.SecretNotUsableReason, "The Secret %s.", why)
}

// readIdentity decides whether "password" is the key's passphrase, which must then never reach an HTTP server.
func (c *Credentials) readIdentity() error {
	if c.identity == "" {
		return nil
	}
	_, err := ssh.ParsePrivateKey([]byte(c.identity))
	_, locked := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case err == nil:
		c.passphrase = ""
	case !locked:
		return unusable("holds an SSH key that cannot be read. It must be the private key, in OpenSSH or PEM format, not a .pub or .ppk file")
	case c.passphrase == "" && c.password == "":
		return unusable("holds an encrypted SSH key. Put its passphrase under the key password")
	case c.passphrase == "":
		c.passphrase, c.username, c.password = c.password, "", ""
	}
	if c.username == "" {
		c.password = ""
	}
	return nil
}

func (c *Credentials) checkHTTP() error {
	switch {
	case c.password != "" && c.bearerToken != "":
		return unusable("has both password and bearerToken. Keep one")
	case c.username != "" && c.password == "" && c.bearerToken == "" && c.identity == "":
		return unusable("has a username but no password. Put the password or access token under the key password")
	case strings.ContainsFunc(c.username+c.password+c.bearerToken, unicode.IsControl):
		return unusable("has a line break or another control character inside its username, password or bearerToken")
	case c.ca != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(c.ca)):
		return unusable("has a ca.crt that holds no certificate in PEM format")
	}
	_, err := c.clientCertificates()
	return err
}

func (c *Credentials) clientCertificates() ([]tls.Certificate, error) {
	if c.certificate == "" && c.certificateKey == "" {
		return nil, nil
	}
	pair, err := tls.X509KeyPair([]byte(c.certificate), []byte(c.certificateKey))
	if err != nil {
		return nil, unusable("has a tls.crt and tls.key that are not a certificate and its key in PEM format")
	}
	return []tls.Certificate{pair}, nil
}

// authorization is the value of the HTTP header, or empty. With an access token, Bitbucket needs its own user, and other forges take any.
func (c *Credentials) authorization(address URL) string {
	user := "git"
	if address.Host == "bitbucket.org" {
		user = "x-token-auth"
	}
	switch {
	case c.bearerToken != "":
		return "Bearer " + c.bearerToken
	case c.password != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(cmp.Or(c.username, address.User, user)+":"+c.password))
	}
	return ""
}

// signer is made only for a connection, since unlocking a key is slow on purpose.
func (c *Credentials) signer() (ssh.Signer, error) {
	if c.passphrase == "" {
		return ssh.ParsePrivateKey([]byte(c.identity))
	}
	signer, err := ssh.ParsePrivateKeyWithPassphrase([]byte(c.identity), []byte(c.passphrase))
	if err != nil {
		return nil, unusable("holds an encrypted SSH key that its password does not unlock: " + err.Error())
	}
	return signer, nil
}

func (c *Credentials) fingerprint() string {
	return digest.Of(string(c.hosts), c.username, c.password, c.bearerToken, c.ca, c.certificate, c.certificateKey,
		c.identity, c.passphrase, c.knownHosts)
}
