// Release generates the OLM bundles, the catalog and install.yaml, and cuts releases. Run it from the project's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

const usage = `usage: release COMMAND [FLAGS]
  bundle      generate both bundles
  catalog     generate the catalog
  installer   generate install.yaml
  push        push both bundle images
  operatorhub write the folders to submit to the community catalogs
  previous    print the release before this one, and its commit if the ledger has it
  preflight   say whether OLM v1 can upgrade every release's CRDs to these
  check       say whether --version can be cut for --channels
  cut         record --version as released in --channels, and generate everything`

// options are the flags, which all commands share.
type options struct {
	root, tools       string
	base, image       string
	version, channels string
	publish, insecure bool
	ownCopy           bool
}

var commands = map[string]func(*project, context.Context) error{
	"bundle":      generator((*project).bundleFiles),
	"catalog":     generator((*project).catalogFiles),
	"installer":   generator((*project).installerFiles),
	"push":        (*project).push,
	"operatorhub": generator((*project).submissionFiles),
	"previous":    (*project).printPrevious,
	"preflight":   (*project).preflight,
	"check":       (*project).check,
	"cut":         (*project).cut,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 || commands[args[0]] == nil {
		return errors.New(usage)
	}
	var o options
	flags := flag.NewFlagSet("release "+args[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.root, "root", ".", "the project's `folder`")
	flags.StringVar(&o.tools, "tools", "bin", "the `folder` that holds kustomize and opm")
	flags.StringVar(&o.base, "base", "buildermgr/builder-manager", "the operator image's `repository`, after which the other images are named")
	flags.StringVar(&o.image, "image", "", "the operator `image` (default BASE:vVERSION)")
	flags.StringVar(&o.version, "version", "", "the `version` to cut")
	flags.StringVar(&o.channels, "channels", "", "the comma-separated `channels` to cut it for")
	flags.BoolVar(&o.publish, "publish", false, "when cutting, push the bundles and name them by digest")
	flags.BoolVar(&o.ownCopy, "own-copy", false, "treat a released version as a candidate, to push it under another --base")
	flags.BoolVar(&o.insecure, "insecure", false, "allow plain HTTP to a registry that is not on this machine")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unknown argument %q\n%s", flags.Arg(0), usage)
	}
	p, err := open(o, stdout)
	if err != nil {
		return err
	}
	return commands[args[0]](p, ctx)
}

func generator(generate func(*project, context.Context) (files, error)) func(*project, context.Context) error {
	return func(p *project, ctx context.Context) error {
		generated, err := generate(p, ctx)
		if err != nil {
			return err
		}
		return generated.write(p.root)
	}
}
