package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/command"
	"github.com/buildermgr/builder-manager/internal/git/ignore"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

type buildOptions struct {
	// dir is a folder, a single file or an archive.
	dir, name, env, command, archive  string
	force, noWait, local, keepArchive bool
	timeout                           *time.Duration
	secrets, options                  []string

	// complete works these out.
	nameGiven, commandGiven bool
	annotations             map[string]string
	// mayAddEnvironment creates one if none fits.
	mayAddEnvironment bool
}

// addBuildFlags adds those that build and deploy share.
func (a *app) addBuildFlags(command *cobra.Command, o *buildOptions) {
	flags := a.addFormatFlag(command).Flags()
	flags.StringVar(&o.env, "env", "", "the Environment that builds it (default: an existing Package's own, or else the one that fits)")
	flags.StringVar(&o.name, "name", "", "the Package's name (default: the folder's)")
	flags.StringVar(&o.command, "command", "", "the build command; '' clears it (default: the Package's, the Environment's, or else a recipe)")
	flags.BoolVar(&o.force, "force", false, "run the command even if nothing changed")
	flags.StringSliceVar(&o.secrets, "secret", nil,
		"a Secret whose keys the build gets as variables; NAME:FOLDER makes them files in ~/FOLDER")
	flags.StringArrayVar(&o.options, "option", nil, "an annotation of the Package, such as build-timeout=1h; NAME= removes it")
	o.timeout = addTimeoutFlag(command)
	_ = command.RegisterFlagCompletionFunc("env", a.completeEnvironments)
}

func (a *app) buildCommand() *cobra.Command {
	var o buildOptions
	build := &cobra.Command{
		Use: "build DIR", Short: "Build a folder as a Package, or on this machine", Args: oneArgument("the folder to build"),
		Long: "Pack a folder, create or update its Package, follow the log and exit with the result. A single file or an archive will do too.\n" +
			".git, what Git ignores and what " + ignore.File + " names are left out. The folder is only read.",
		Example: "  kubectl buildermgr build ./hello\n  kubectl buildermgr build ./hello --local --archive hello.zip",
	}
	a.addBuildFlags(build, &o)
	flags := build.Flags()
	flags.BoolVar(&o.noWait, "no-wait", false, "exit once the Package is written")
	flags.BoolVar(&o.local, "local", false, "run the command on this machine, as a builder would, with no cluster")
	flags.StringVar(&o.archive, "archive", "", "with --local, the file to write")
	flags.BoolVar(&o.keepArchive, "keep-archive", false, "with --local, take the output file as it is, like an Environment's keeparchive")
	build.RunE = func(build *cobra.Command, args []string) error {
		if err := o.complete(build, args[0]); err != nil {
			return usageError("%v", err)
		}
		if o.local {
			return a.buildLocally(build.Context(), &o)
		}
		ended, err := a.buildInCluster(build.Context(), &o)
		if err != nil {
			return err
		} else if o.noWait && !ended.hasEnded() {
			return show(a.printer, ended, func() {})
		}
		return a.conclude(ended)
	}
	return build
}

func (o *buildOptions) complete(cmd *cobra.Command, source string) (err error) {
	o.dir, o.nameGiven, o.commandGiven = source, o.name != "", cmd.Flags().Changed("command")
	info, err := os.Stat(o.dir)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a folder or a file", o.dir)
	}
	if _, err := command.Split(o.command); err != nil && o.command != "" {
		return fmt.Errorf("--command: %w", err)
	}
	if err := o.readOptions(); err != nil {
		return err
	}
	switch {
	case o.local && o.archive == "":
		return errors.New("--local needs --archive")
	case o.local && (o.env != "" || o.name != "" || o.force || o.noWait || len(o.annotations) > 0):
		return errors.New("--env, --name, --force, --no-wait, --secret and --option are about a Package, and --local makes none")
	case o.local:
		return nil
	case o.archive != "" || o.keepArchive:
		return errors.New("--archive and --keep-archive need --local; `download` fetches a Package's archive")
	}
	if o.name, err = spelling.ObjectName(cmp.Or(o.name, nameFor(o.dir, info.IsDir()))); err != nil {
		return fmt.Errorf("%w: give --name, in lower case letters, digits and dashes", err)
	}
	return nil
}

var notInNames, fileEnding = regexp.MustCompile(`[^a-z0-9]+`), regexp.MustCompile(`(\.tar)?\.\w+$`)

func nameFor(source string, isDir bool) string {
	source, _ = filepath.Abs(source) // it has been found
	if !isDir {
		source = fileEnding.ReplaceAllString(source, "")
	} else if filepath.Base(source) == "src" { // which would name every function alike
		source = filepath.Dir(source)
	}
	return strings.Trim(notInNames.ReplaceAllString(strings.ToLower(filepath.Base(source)), "-"), "-")
}

// readOptions refuses at once what the operator would refuse later.
func (o *buildOptions) readOptions() error {
	o.annotations = map[string]string{}
	for _, option := range o.options {
		key, value, found := strings.Cut(option, "=")
		if !found {
			return fmt.Errorf("--option %s: write it as NAME=VALUE", option)
		}
		o.annotations[v1alpha1.Prefix+strings.TrimPrefix(key, v1alpha1.Prefix)] = value
	}
	for _, secret := range o.secrets {
		key := v1alpha1.BuildEnvAnnotation
		if strings.Contains(secret, ":") {
			key = v1alpha1.BuildFilesAnnotation
		}
		o.annotations[key] = strings.TrimPrefix(o.annotations[key]+", secret/"+strings.TrimSuffix(secret, ":"), ", ")
	}
	if problems := options.OfPackage(o.annotations).Problems.Condition(); problems != nil {
		return errors.New(problems.Message)
	}
	return nil
}
