package download

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// logins chooses the login anew for each hop of a redirect.
type logins struct {
	first *url.URL
	netrc []machine
	next  http.RoundTripper
}

func (l logins) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Authorization")
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20") // as a browser sends it
	if user := l.loginFor(request.URL); user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	return l.next.RoundTrip(request)
}

func (l logins) loginFor(to *url.URL) *url.Userinfo {
	isFirst, written := sameServer(l.first, to), to.User // which the user or a redirect has put into this very URL
	if written == nil && isFirst {
		written = l.first.User
	}
	if _, complete := written.Password(); complete || l.first.Scheme == "https" && to.Scheme != "https" {
		return written
	}
	for _, m := range l.netrc {
		if (strings.EqualFold(m.host, to.Hostname()) || m.host == "" && isFirst) && (written == nil || written.Username() == m.login) {
			return url.UserPassword(m.login, m.password)
		}
	}
	return written
}

// sameServer also holds of a move from HTTP to HTTPS on the usual ports.
func sameServer(from, to *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(from.Scheme == to.Scheme && port(from) == port(to) || port(from) == "80" && to.Scheme == "https" && port(to) == "443")
}
