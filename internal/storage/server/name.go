package server

import (
	"regexp"
	"strings"

	"github.com/buildermgr/builder-manager/internal/storage"
)

const (
	// idPrefix makes ids look like those of Fission's local backend.
	idPrefix         = "/fission/fission-functions/"
	namespacePattern = `[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?`
	tenantPattern    = `(?:` + storage.TenantMarker + `/(` + namespacePattern + `)/)?`
	uuidPattern      = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

var (
	namespaceSyntax = regexp.MustCompile(`^` + namespacePattern + `$`)
	idSyntax        = regexp.MustCompile(`^` + idPrefix + tenantPattern + `(` + uuidPattern + `)$`)
	fileSyntax      = regexp.MustCompile(`^(?:(` + namespacePattern + `)\.)?(` + uuidPattern + `)$`)
)

// name identifies an archive. Each has one spelling as an id, so no reference can hide from
// the pruner, and one as a file name, which has no separator, so none can leave the directory.
type name struct {
	namespace string // empty if every namespace may read the archive
	uuid      string
}

func parseID(id string) (name, bool) { return parseName(idSyntax, id) }

func parseFile(file string) (name, bool) { return parseName(fileSyntax, file) }

func parseName(syntax *regexp.Regexp, text string) (name, bool) {
	match := syntax.FindStringSubmatch(text)
	if match == nil {
		return name{}, false
	}
	return name{namespace: match[1], uuid: match[2]}, true
}

func (n name) id() string {
	if n.namespace == "" {
		return idPrefix + n.uuid
	}
	return idPrefix + storage.TenantMarker + "/" + n.namespace + "/" + n.uuid
}

func (n name) file() string { return strings.TrimPrefix(n.namespace+"."+n.uuid, ".") }

// visibleTo reports whether a caller confined to scope may reach the archive.
func (n name) visibleTo(scope string) bool {
	return scope == "" || n.namespace == "" || n.namespace == scope
}
