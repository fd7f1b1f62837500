package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

type colour string

const red, green, yellow, faint colour = "31", "32", "33", "2"

// printer sends results to Out, and all that is said along the way to ErrOut.
type printer struct {
	genericiooptions.IOStreams
	// format is empty for people.
	format string
	// logs, unless nil, takes a build's log in place of a terminal.
	logs io.Writer
}

func (p *printer) addFormatFlag(command *cobra.Command) *cobra.Command {
	command.Flags().StringVarP(&p.format, "output", "o", "", "print the result as json or yaml")
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (p *printer) checkFormat() error {
	if p.format != "" && p.format != "json" && p.format != "yaml" {
		return usageError("--output is %q, and must be json or yaml", p.format)
	}
	return nil
}

type result interface {
	summary | []summary | []finding | saved | v1alpha1.PackageBuildList | functionSummary | []functionsv1.HistoryEntry | []behind |
		deployed | rolloutSummary | whySummary | promoted | buildLog | environmentManifest
}

// show prints a result in the format that was asked for, or else calls forPeople.
func show[T result](p *printer, value T, forPeople func()) error {
	if p.format == "" {
		forPeople()
		return nil
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	if encoded = append(encoded, '\n'); err == nil && p.format == "yaml" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err == nil {
		_, err = p.Out.Write(encoded)
	}
	return err
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p.Out, format+"\n", args...) }

func (p *printer) notef(format string, args ...any) { fmt.Fprintf(p.ErrOut, format+"\n", args...) }

// logOut is where a build's log goes: it must not spoil a result that a program reads.
func (p *printer) logOut() io.Writer {
	if p.format != "" {
		return cmp.Or(p.logs, p.ErrOut)
	}
	return p.Out
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (p *printer) paint(to io.Writer, c colour, text string) string {
	if !isTerminal(to) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// progress counts the bytes written to it. size is -1 when it is unknown.
func (p *printer) progress(doing string, size int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(size, progressbar.OptionSetDescription(doing), progressbar.OptionSetWriter(p.ErrOut),
		progressbar.OptionSetVisibility(isTerminal(p.ErrOut)), progressbar.OptionShowBytes(true), progressbar.OptionUseIECUnits(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetWidth(25))
}

// plain keeps text that came from a build from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, colourCodes.ReplaceAllString(text, ""))
}

var colourCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)
