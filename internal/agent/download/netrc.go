package download

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/jdx/go-netrc"
)

// netrcWord matches a comment or a word.
var netrcWord = regexp.MustCompile(`(?m)(^[ \t]*#.*|[ \t]#[ \t].*)|"(?:[^"\\\n]|\\.)*"|\S+`)

// machine is an entry of a .netrc. The default one has no host.
type machine struct{ host, login, password string }

// readNetrc gives the library plain words on one line, since it misreads comments, quotes and all but ASCII,
// and panics if "machine" comes last.
func readNetrc(text string) (machines []machine) {
	const longestWord = 16 << 10
	var words []string
	for _, found := range netrcWord.FindAllStringSubmatch(strings.TrimPrefix(text, "\ufeff"), -1) {
		if found[1] == "" && len(found[0]) <= longestWord {
			words = append(words, url.PathEscape(found[0]))
		}
	}
	parsed, err := netrc.ParseString(strings.Join(append(words, "end"), " "))
	if err != nil {
		return nil
	}
	for _, entry := range parsed.Machines() {
		m := machine{login: plainWord(entry.Get("login")), password: plainWord(entry.Get("password"))}
		if !entry.IsDefault {
			m.host = entry.Name
		}
		machines = append(machines, m)
	}
	return machines
}

func plainWord(escaped string) string {
	word, _ := url.PathUnescape(escaped) // which undoes our own work
	if unquoted, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return unquoted
	}
	return word
}
