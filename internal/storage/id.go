package storage

import (
	"net/url"
	"strings"
)

// ID returns the id in rawURL, if that is the URL of an archive in this storage.
// A Service's host may be spelled name.namespace, name.namespace.svc or name.namespace.svc.<cluster domain>.
// Requests always go to the base URL, whichever spelling was given.
func (c *Client) ID(rawURL string) (id string, ok bool) {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil || u.User != nil || u.Scheme != c.base.Scheme || u.Path != c.base.Path+ArchivePath {
		return "", false
	}
	if shortHost(u) != shortHost(c.base) || port(u) != port(c.base) {
		return "", false
	}
	ids := u.Query()["id"]
	if len(ids) != 1 || ids[0] == "" {
		return "", false
	}
	return ids[0], true
}

// ReferencedID returns the id parameter of rawURL whatever its host, so that pruning errs on the side of keeping.
func ReferencedID(rawURL string) (string, bool) {
	withoutFragment, _, _ := strings.Cut(strings.TrimSpace(rawURL), "#")
	_, query, _ := strings.Cut(withoutFragment, "?")
	values, _ := url.ParseQuery(query) // a malformed parameter does not hide the others
	id := values.Get("id")
	return id, id != ""
}

// IsArchiveURL reports whether a URL has the form of an archive in some storage service.
func IsArchiveURL(rawURL string) bool {
	u, err := url.Parse(strings.TrimSpace(rawURL))
	return err == nil && strings.HasSuffix(u.Path, ArchivePath) && u.Query().Get("id") != ""
}

// URL is the address that Packages have for an archive.
func (c *Client) URL(id string) string {
	return c.BaseURL() + ArchivePath + "?id=" + url.QueryEscape(id)
}

func shortHost(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if labels := strings.Split(host, "."); len(labels) > 2 && labels[2] == "svc" {
		return labels[0] + "." + labels[1]
	}
	return host
}

func port(u *url.URL) string {
	switch {
	case u.Port() != "":
		return u.Port()
	case u.Scheme == "https":
		return "443"
	default:
		return "80"
	}
}

// MayRead reports whether namespace may read id. The server cannot be left to decide:
// when it is unsigned, or knows no namespace keys, it serves every archive to the manager.
func MayRead(namespace, id string) bool {
	if namespace == "" {
		return id != ""
	}
	segments := strings.FieldsFunc(id, func(r rune) bool { return r == '/' || r == '\\' })
	for i, segment := range segments {
		if segment == ".." {
			return false
		}
		if segment == TenantMarker && (i+1 == len(segments) || segments[i+1] != namespace) {
			return false
		}
	}
	return len(segments) > 0
}
