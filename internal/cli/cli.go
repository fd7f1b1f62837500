// Package cli is the kubectl plugin. It acts with the user's own rights, and reads a Package as package plan writes it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/buildermgr/builder-manager/internal/version"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitTimeout     = 3
	exitError       = 4
	exitOvertaken   = 5
	exitInterrupted = 130
)

// completerName is the name under which kubectl looks for a plugin's completion.
const completerName = "kubectl_complete-buildermgr"

// exit is an error with a code of its own. One without a message has been reported already.
type exit struct {
	code    int
	message string
}

func (e *exit) Error() string { return e.message }

func usageError(format string, args ...any) error {
	return &exit{exitUsage, fmt.Sprintf(format, args...)}
}

// app is what the commands share.
type app struct {
	*printer
	*cluster
	flags *genericclioptions.ConfigFlags
	// parsed tells an error of a command from one in its arguments.
	parsed bool
	// goesOn names the Package whose build is being waited for.
	goesOn string
}

// Run carries out a command line, and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	a := &app{printer: &printer{IOStreams: streams}, flags: genericclioptions.NewConfigFlags(true)}
	root := a.root()
	root.SetArgs(args[1:])
	if filepath.Base(args[0]) == completerName {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args[1:]...))
	}
	command, err := root.ExecuteContextC(ctx)
	ended := &exit{code: exitError}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		if a.goesOn != "" {
			a.notef("\nThe build goes on in the cluster. To stop it: kubectl buildermgr cancel %s -n %s", a.goesOn, a.namespace)
		}
		return exitInterrupted
	case errors.As(err, &ended):
	case !a.parsed:
		ended = &exit{exitUsage, err.Error()}
	default:
		ended.message = err.Error()
	}
	if ended.message != "" {
		a.notef("%s %s", a.paint(a.ErrOut, red, "error:"), plain(ended.message))
	}
	if ended.code == exitUsage {
		a.notef("See: %s --help", command.CommandPath())
	}
	return ended.code
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "kubectl-buildermgr", Version: version.Version, SilenceErrors: true, SilenceUsage: true,
		Short:       "Build function source into deployment archives",
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl buildermgr"},
		Long: "Build function source into deployment archives.\n\n" +
			"Exit codes: 0 success, 1 a build or check failed, 2 wrong usage, 3 --timeout passed, 4 any other error, " +
			"5 the commit was overtaken before it was built.",
		PersistentPreRunE: func(*cobra.Command, []string) error {
			a.parsed = true
			return a.checkFormat()
		},
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)
	a.flags.AddFlags(root.PersistentFlags())
	// kubectl's twenty connection flags would bury each command's own.
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}",
		"  -n, --namespace, --context, --kubeconfig and the others of `kubectl buildermgr --help`", 1))
	root.AddCommand(a.buildCommand(), a.logsCommand(), a.waitCommand(), a.orFunction(a.historyCommand(), a.functionHistory),
		a.orFunction(a.whyCommand(), a.whyFunction), a.rebuildCommand(), a.orFunction(a.cancelCommand(), a.cancelFunction),
		a.downloadCommand(), a.rollbackCommand(), a.promoteCommand(), a.initCommand(), a.deployCommand(),
		a.outdatedCommand(), a.doctorCommand())
	return root
}

// onPackage completes a command that takes one Package's name.
func (a *app) onPackage(command *cobra.Command, run func(ctx context.Context, name string) error) *cobra.Command {
	command.Args, command.ValidArgsFunction = oneArgument("the name of a Package"), a.completePackages
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		return run(command.Context(), packageName(args[0]))
	}
	return command
}

// packageName also takes what `kubectl get -o name` prints, and a GitSource, whose Package has its name.
func packageName(argument string) string {
	if kind, name, found := strings.Cut(argument, "/"); found && (strings.HasPrefix(kind, "package") || strings.HasPrefix(kind, "gits")) {
		return name
	}
	return argument
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give %s, and no other argument", what)
		}
		return nil
	}
}
