package runner

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
)

var (
	// closingWords are what package managers print after the cause of a failure.
	closingWords = regexp.MustCompile(`^(npm (error|ERR!)\s*$|npm notice|\[notice\]|info Visit|` +
		`\[ERROR\]\s*($|To see the full|Re-run Maven|For more information|` +
		`\[Help \d|After correcting|mvn <args>|-> \[Help))|A complete log of this run|_logs/.*\.log$|Log files were not written`)
	npmError       = regexp.MustCompile(`^npm (?:error|ERR!) (.*)`)
	npmBookkeeping = regexp.MustCompile(`^(errno|syscall|path|location|workspace|command failed$|\S*$)`)
	saysNotFound   = regexp.MustCompile(`(?i)not found|no such file|ModuleNotFoundError`)
	saysDenied     = regexp.MustCompile(`(?i)permission denied|EACCES|operation not permitted|are you root|read-only file system`)
)

// lastWord is the line at the end of a log that says most about its failure. npm says that first, and then explains at length.
func lastWord(log string) string {
	lines := strings.FieldsFunc(log, func(r rune) bool { return r == '\n' || r == '\r' })
	var said []string
	for _, line := range slices.Backward(lines) {
		line = strings.TrimSpace(line)
		switch ofNPM := npmError.FindStringSubmatch(line); {
		case line == "" || closingWords.MatchString(line):
		case ofNPM == nil && said == nil:
			return line
		case ofNPM == nil:
			return "npm error " + strings.Join(said, ": ")
		case !npmBookkeeping.MatchString(ofNPM[1]):
			said = append([]string{ofNPM[1]}, said[:min(len(said), 1)]...)
		}
	}
	if said == nil {
		return lines[len(lines)-1]
	}
	return "npm error " + strings.Join(said, ": ")
}

func (j *job) withHints(err error) error {
	var failure *protocol.Failure
	if !errors.As(err, &failure) ||
		!slices.Contains([]protocol.Reason{protocol.CommandInvalid, protocol.CommandFailed, protocol.OutputMissing}, failure.Reason) {
		return err
	}
	log := j.log.String()
	evidence := failure.Message + "\n" + log[max(0, len(log)-evidenceBytes):]
	hidden := j.hiddenAmong(j.request.Command + "\n" + evidence)
	hints := slices.Concat([]string{failure.Message}, hidden, j.hints)
	missing := failure.ExitCode != nil && *failure.ExitCode == 127 || strings.Contains(failure.Message, "builder image's PATH") ||
		strings.Contains(failure.Message, "builder image does not have")
	switch entrypoint := j.request.Entrypoint; {
	case len(hidden) > 0 || j.runner.Dir != protocol.WorkDir:
	case entrypoint != "" && (missing || saysNotFound.MatchString(evidence)):
		hints = append(hints, fmt.Sprintf("a build does not run the image's ENTRYPOINT, `%s`. "+
			"If that sets up PATH, put it first in the build command: %[1]s %s", entrypoint, strings.Join(j.words, " ")))
	case missing:
		hints = append(hints, "a build does not run the image's ENTRYPOINT. If it has one that sets up PATH, put that first in the build command")
	}
	if os.Getuid() != 0 && j.runner.Dir == protocol.WorkDir && saysDenied.MatchString(evidence) {
		hints = append(hints, fmt.Sprintf("the build ran as user %d, who may not be the image's own. Under buildermgr.dev/security: restricted, "+
			"the image must let every user read what a build needs, and only HOME and the source can be written", os.Getuid()))
	}
	failure.Message = strings.Join(hints, ". Hint: ")
	return failure
}

// hiddenAmong explains the paths in a text that an ignore file has kept out of the source.
func (j *job) hiddenAmong(text string) (hints []string) {
	const mostHints = 3
	for line := range strings.Lines(j.request.LeftOut) {
		name, why, found := strings.Cut(strings.TrimSpace(line), ": ")
		name = strings.TrimPrefix(name, j.request.Source.WorkDir+"/")
		asWord := `(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "?")) + `($|[^\w.-])`
		if found && len(hints) < mostHints && regexp.MustCompile(asWord).MatchString(text) {
			hints = append(hints, fmt.Sprintf("%s is left out of the source by %s", name, why))
		}
	}
	return hints
}

// noteHiddenEvidence matters because a recipe is chosen by the files that are there.
func (j *job) noteHiddenEvidence() {
	for _, hint := range j.hiddenAmong(strings.Join(recipe.Files, " ")) {
		j.log.Notef("%s", hint)
	}
}
