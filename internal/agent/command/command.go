// Package command splits a build command into the words of a program call.
package command

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBytes = 64 << 10
	// maxOpeners bounds how deep the parser can recurse.
	maxOpeners = 4096
	// hash stands in for '#' while parsing, which would otherwise start a comment.
	hash = "\x01"
)

var assignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

// Error is the type of Split's errors.
type Error struct {
	// Problem is the message without its subject, such as "names no program".
	Problem string
}

func (e *Error) Error() string { return "the build command " + e.Problem }

// Split applies shell quoting to line, and nothing else of the shell: patterns,
// '~', '#', braces and keywords stay as written. What only a shell could carry
// out is refused with advice.
func Split(line string) ([]string, error) {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if err := checkText(line); err != nil {
		return nil, err
	}
	line = strings.NewReplacer("\r\n", "\n", "#", hash).Replace(line)
	if name := assignment.FindString(line); name != "" {
		return nil, needsShell("starts by setting a variable (" + name + ")")
	}

	var out words
	end := uint(0)
	for word, err := range syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).WordsSeq(strings.NewReader(line)) {
		if err != nil {
			return nil, explain(err)
		}
		if gap := line[min(end, word.Pos().Offset()):word.Pos().Offset()]; hasLineBreak(gap) {
			return nil, needsShell("has several lines")
		}
		end = word.End().Offset()
		if err := out.addParts(word.Parts, false); err != nil {
			return nil, err
		}
		out.endWord()
	}
	if len(out.done) == 0 || out.done[0] == "" {
		return nil, &Error{"names no program"}
	}
	return out.done, nil
}

func checkText(line string) error {
	switch {
	case len(line) > maxBytes, strings.Count(line, "(")+strings.Count(line, "{") > maxOpeners:
		return &Error{fmt.Sprintf("is too long (%d bytes): put it in a script", len(line))}
	case !utf8.ValidString(line), strings.ContainsAny(line, "\x00"+hash):
		return &Error{"holds bytes that are not text: type it again"}
	}
	return nil
}

func hasLineBreak(gap string) bool {
	return strings.ContainsAny(strings.ReplaceAll(gap, "\\\n", ""), "\r\n")
}

func explain(err error) error {
	cause := err.Error()
	var parse syntax.ParseError
	if errors.As(err, &parse) {
		cause = parse.Text
	}
	if strings.Contains(cause, "closing quote") {
		return &Error{`has a quote that is never closed: close it, or write \' or \" for the character itself`}
	}
	return needsShell("uses shell syntax (" + strings.ReplaceAll(cause, hash, "#") + ")")
}

func needsShell(what string) error {
	return &Error{fmt.Sprintf("%s, but no shell runs it: put it in a script, or write it as sh -c '…'", what)}
}

// words collects the text of parsed words, without their quotes.
type words struct {
	done    []string
	current strings.Builder
	// started tells an empty quoted word from no word.
	started bool
}

func (w *words) write(text string) {
	w.current.WriteString(text)
	w.started = true
}

func (w *words) endWord() {
	if w.started {
		w.done = append(w.done, strings.ReplaceAll(w.current.String(), hash, "#"))
	}
	w.current.Reset()
	w.started = false
}

func (w *words) addParts(parts []syntax.WordPart, quoted bool) error {
	for _, part := range parts {
		var err error
		switch part := part.(type) {
		case *syntax.Lit:
			err = w.addLiteral(part.Value, quoted)
		case *syntax.SglQuoted:
			w.write(part.Value)
		case *syntax.DblQuoted:
			w.write("")
			err = w.addParts(part.Parts, true)
		case *syntax.ParamExp:
			err = needsShell("uses a variable ($)")
		default:
			err = needsShell("uses a substitution")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *words) addLiteral(text string, quoted bool) error {
	escaped := false
	for _, r := range text {
		switch {
		case escaped:
			if quoted && !strings.ContainsRune("$`\"\\", r) {
				w.write(`\`)
			}
			w.write(string(r))
			escaped = false
		case r == '\\':
			escaped = true
		case !quoted && r == '$':
			return needsShell("uses an unquoted $")
		case !quoted && unicode.IsSpace(r): // Fission also splits on a pasted no-break space
			w.endWord()
		default:
			w.write(string(r))
		}
	}
	if escaped {
		w.write(`\`)
	}
	return nil
}
