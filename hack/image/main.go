// Image assembles the project's images and pushes them, with no container engine. Run it from the project's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

// A recipe declares its flags, and returns what assembles its image once they are parsed.
type recipe func(flags *flag.FlagSet) (assemble func() (ociimage.Artifact, error))

var recipes = map[string]recipe{
	"operator":  operatorRecipe,
	"catalog":   catalogRecipe,
	"scorecard": scorecardRecipe,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	usage := fmt.Errorf("usage: image %s REGISTRY/NAME:TAG [FLAGS]", strings.Join(slices.Sorted(maps.Keys(recipes)), "|"))
	if len(args) == 0 || recipes[args[0]] == nil {
		return usage
	}
	flags := flag.NewFlagSet("image "+args[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	insecure := flags.Bool("insecure", false, "allow plain HTTP to a registry that is not on this machine")
	assemble := recipes[args[0]](flags)
	names, err := parseAnywhere(flags, args[1:])
	if err != nil {
		return err
	}
	if len(names) != 1 {
		return usage
	}
	tag, err := ociimage.ParseTag(names[0], *insecure)
	if err != nil {
		return err
	}
	artifact, err := assemble()
	if err != nil {
		return err
	}
	pushed, err := ociimage.Push(ctx, tag, artifact, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(stdout, pushed)
	return err
}

// parseAnywhere accepts flags before and after the other arguments, which it returns.
func parseAnywhere(flags *flag.FlagSet, args []string) ([]string, error) {
	var others []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			return others, nil
		}
		others, args = append(others, flags.Arg(0)), flags.Args()[1:]
	}
}
