package remote

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// The schemes.
const (
	schemeHTTP  = "http"
	schemeHTTPS = "https"
	schemeSSH   = "ssh"
)

var (
	defaultPorts = map[string]string{schemeHTTP: "80", schemeHTTPS: "443", schemeSSH: "22"}
	scpForm      = regexp.MustCompile(`^(?:([^/:@]+)@)?(\[[^/\]]+\]|[^/:@\[]{2,}):([^:].*)$`)
	hostName     = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.-]*$`)
	sshUser      = regexp.MustCompile(`^[^/:@]*$`)
)

// URL is the address of a repository on a server.
type URL struct {
	Scheme, User, Host, Port string
	// Path has no leading slash if it is relative to an SSH user's home.
	Path string
}

// ParseURL reads an HTTP(S) or SSH address. Its errors never quote the address, which may hold a password.
func ParseURL(raw string) (URL, error) {
	raw = strings.TrimSpace(raw)
	if parts := scpForm.FindStringSubmatch(raw); parts != nil && !strings.Contains(raw, "://") {
		return URL{Scheme: schemeSSH, User: parts[1], Host: strings.Trim(parts[2], "[]"), Path: parts[3]}.checked()
	}
	parsed, err := url.Parse(raw)
	if err != nil {
		return URL{}, invalidURL("is malformed. Write ssh://USER@HOST:PORT/PATH or USER@HOST:PATH, but not a mix of them")
	}
	_, hasPassword := parsed.User.Password()
	switch {
	case defaultPorts[parsed.Scheme] == "":
		return URL{}, invalidURL("must start with https://, http://, ssh:// or USER@HOST:. Local paths and git:// are refused")
	case hasPassword:
		return URL{}, invalidURL("holds a password. Put it in the Secret that authSecretRef names")
	case strings.ContainsAny(raw, "?#"):
		return URL{}, invalidURL("has a query or a fragment. Give the address that git clone takes")
	}
	return URL{Scheme: parsed.Scheme, User: parsed.User.Username(), Host: parsed.Hostname(), Port: parsed.Port(), Path: parsed.Path}.checked()
}

func invalidURL(why string) error {
	return cause.Errorf(v1alpha1.InvalidSourceReason, "The repository's URL %s.", why)
}

func (u URL) checked() (URL, error) {
	u.Host, u.Path = strings.ToLower(u.Host), strings.TrimRight(u.Path, "/")
	u.Port = cmp.Or(u.Port, defaultPorts[u.Scheme])
	address, err := netip.ParseAddr(u.Host)
	if !hostName.MatchString(u.Host) && (err != nil || address.Zone() != "") {
		return URL{}, invalidURL("names no valid host")
	}
	if port, err := strconv.ParseUint(u.Port, 10, 16); err != nil || port == 0 {
		return URL{}, invalidURL("names no valid port")
	}
	if u.Scheme == schemeSSH && (u.Path == "" || u.Path[0] == '-' || !sshUser.MatchString(u.User)) {
		return URL{}, invalidURL("names no valid user and repository")
	}
	if strings.ContainsFunc(u.User+u.Path, unicode.IsControl) {
		return URL{}, invalidURL("holds a control character")
	}
	return u, nil
}

// HostPort is what to dial.
func (u URL) HostPort() string { return net.JoinHostPort(u.Host, u.Port) }

// String leaves out an HTTP user, which is often a token.
func (u URL) String() string {
	shown := url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(u.HostPort(), ":"+defaultPorts[u.Scheme]), Path: u.Path}
	if u.Scheme == schemeSSH {
		shown.User = url.User(u.sshUser())
		if !strings.HasPrefix(u.Path, "/") {
			return u.sshUser() + "@" + shown.Host + ":" + u.Path
		}
	}
	return shown.String()
}

func (u URL) sshUser() string { return cmp.Or(u.User, "git") }

// Identity is the same for the HTTP and SSH addresses that forges give one repository.
func (u URL) Identity() string {
	return u.Host + "/" + strings.TrimSuffix(strings.ToLower(strings.Trim(u.Path, "/")), ".git")
}

// Submodule reads the URL of one of this repository's submodules, which may be relative.
func (u URL) Submodule(raw string) (URL, error) {
	if !strings.HasPrefix(raw, "./") && !strings.HasPrefix(raw, "../") {
		return ParseURL(raw)
	}
	u.Path = path.Join(cmp.Or(u.Path, "/"), raw)
	return u.checked()
}

// Web is the address over HTTP. For an SSH one, that is the usual one of a forge.
func (u URL) Web() URL {
	if u.Scheme != schemeSSH {
		return u
	}
	return URL{Scheme: schemeHTTPS, Host: u.Host, Port: defaultPorts[schemeHTTPS], Path: "/" + strings.TrimPrefix(u.Path, "/")}
}

// Root is the address without its path.
func (u URL) Root() string {
	u.Path = ""
	return u.String()
}
