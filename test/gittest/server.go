package gittest

import (
	"crypto/ed25519"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	sshserver "github.com/gliderlabs/ssh"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"

	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Must fails the spec on an error.
func Must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// FailWith matches an error that gives the reason and says the text.
func FailWith(reason, text string) types.GomegaMatcher {
	return And(HaveOccurred(),
		WithTransform(gitremote.Explain, And(HaveField("Reason", reason), HaveField("Message", ContainSubstring(text)))))
}

// Loopback is a policy that lets the manager reach these servers.
func Loopback() hostpolicy.Policy {
	return hostpolicy.Policy{Allow: Must(hostpolicy.ParseRules("127.0.0.1"))}
}

// Server serves a folder of repositories until the spec ends.
type Server struct {
	Root string
	// URL has no trailing slash, and Host is its host and port.
	URL, Host string
	// CA is an HTTPS server's certificate, and KnownHosts an SSH server's line.
	CA, KnownHosts string
	// Listings and Clones count HTTP requests, and Authorized those that carried credentials.
	Listings, Clones, Authorized atomic.Int64

	front atomic.Pointer[Front]
}

// Front sees each HTTP request before git, and reports whether it has answered.
type Front func(http.ResponseWriter, *http.Request) bool

// SetFront replaces the Front. It may be nil.
func (s *Server) SetFront(front Front) { s.front.Store(&front) }

// Require is a Front that insists on one Authorization header.
func Require(authorization string) Front {
	return func(w http.ResponseWriter, request *http.Request) bool {
		if request.Header.Get("Authorization") == authorization {
			return false
		}
		w.WriteHeader(http.StatusUnauthorized)
		return true
	}
}

// Answer is a Front that gives every request one status and header.
func Answer(status int, header, value string) Front {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set(header, value)
		w.WriteHeader(status)
		return true
	}
}

// Repo makes an empty repository at URL/name.
func (s *Server) Repo(name string, flags ...string) Repo {
	GinkgoHelper()
	return NewRepo(filepath.Join(s.Root, name), flags...)
}

// Remote reaches a repository with the keys of a Secret that lists only this server.
func (s *Server) Remote(name string, keys map[string]string) gitremote.Remote {
	GinkgoHelper()
	remote, data := gitremote.Remote{URL: Must(gitremote.ParseURL(s.URL + "/" + name))}, map[string][]byte{}
	for key, value := range keys {
		data[key] = []byte(value)
	}
	if len(data) > 0 {
		remote.Credentials = Must(gitremote.ReadCredentials(gitremote.Hosts(s.Host), data))
	}
	return remote
}

// ServeHTTP runs git http-backend behind start, which is one of httptest.Server's Start methods.
func ServeHTTP(start func(*httptest.Server)) *Server {
	GinkgoHelper()
	s := &Server{Root: GinkgoT().TempDir()}
	s.SetFront(nil)
	backend := &cgi.Handler{
		Path: Must(exec.LookPath("git")), Args: []string{"http-backend"}, Stderr: GinkgoWriter, Logger: log.New(io.Discard, "", 0),
		Env: append([]string{"GIT_PROJECT_ROOT=" + s.Root, "GIT_HTTP_EXPORT_ALL=1"}, environment...),
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			s.Clones.Add(1)
		} else {
			s.Listings.Add(1)
		}
		if request.Header.Get("Authorization") != "" {
			s.Authorized.Add(1)
		}
		if front := *s.front.Load(); front == nil || !front(w, request) {
			backend.ServeHTTP(w, request)
		}
	}))
	server.Config.ErrorLog = log.New(GinkgoWriter, "", 0)
	start(server)
	DeferCleanup(server.Close)
	s.URL, s.Host = server.URL, server.Listener.Addr().String()
	if certificate := server.Certificate(); certificate != nil {
		s.CA = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
	}
	return s
}

// Key is an SSH key pair.
type Key struct {
	ssh.Signer
	private ed25519.PrivateKey
}

// NewKey makes one.
func NewKey() Key {
	GinkgoHelper()
	_, private, err := ed25519.GenerateKey(nil)
	Expect(err).NotTo(HaveOccurred())
	return Key{Must(ssh.NewSignerFromKey(private)), private}
}

// PEM is the private key's file, encrypted unless the passphrase is empty.
func (k Key) PEM(passphrase string) string {
	GinkgoHelper()
	if passphrase == "" {
		return string(pem.EncodeToMemory(Must(ssh.MarshalPrivateKey(k.private, ""))))
	}
	return string(pem.EncodeToMemory(Must(ssh.MarshalPrivateKeyWithPassphrase(k.private, "", []byte(passphrase)))))
}

// KnownAs is the line of known_hosts that gives a host this key.
func (k Key) KnownAs(hostPort string) string {
	return knownhosts.Line([]string{hostPort}, k.PublicKey()) + "\n"
}

// ServeSSH runs git upload-pack for the holder of a key.
func ServeSSH(user Key) *Server {
	GinkgoHelper()
	listener, hostKey := Must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})), NewKey()
	s := &Server{Root: GinkgoT().TempDir(), Host: listener.Addr().String()}
	s.URL, s.KnownHosts = "ssh://git@"+s.Host, hostKey.KnownAs(s.Host)
	server := &sshserver.Server{
		HostSigners: []sshserver.Signer{hostKey},
		PublicKeyHandler: func(_ sshserver.Context, key sshserver.PublicKey) bool {
			return sshserver.KeysEqual(key, user.PublicKey())
		},
		Handler: func(session sshserver.Session) {
			words := session.Command()
			command := exec.CommandContext(session.Context(), "git", "upload-pack", filepath.Join(s.Root, words[len(words)-1]))
			command.Env, command.Stdout, command.Stderr = environment, session, session.Stderr()
			if stdin, err := command.StdinPipe(); err == nil {
				go func() { _, _ = io.Copy(stdin, session) }()
			}
			_ = command.Run()
			_ = session.Exit(command.ProcessState.ExitCode())
		},
	}
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(func() { _ = server.Close() })
	return s
}
