// Demo builds and calls an example function, on a cluster that lasts as long as it does. `make demo` runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

type mode string

const (
	modeAuto     mode = "auto"
	modeSandbox  mode = "sandbox"
	modeEmbedded mode = "embedded"
)

const exitInterrupted = 130

var errCleaning = errors.New("cleaning up")

// cleanUp is deferred, and adds its failure to the caller's.
func cleanUp(result *error, clean func() error) {
	if err := clean(); err != nil {
		*result = errors.Join(*result, fmt.Errorf("%w: %w", errCleaning, err))
	}
}

func main() {
	log.SetLogger(logr.Discard())
	// Signals stay caught to the end, so that a second Ctrl-C, or a closed pipe, does not cut the cleaning short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	inner := len(os.Args) == 2 && os.Args[1] == insideSandbox
	run := runDemo
	if inner {
		run = runInsideSandbox
	}
	switch err := run(ctx); {
	case ctx.Err() != nil && !errors.Is(err, errCleaning):
		if !inner {
			fmt.Fprintln(os.Stderr, "\nInterrupted. The cluster and its files are gone.")
		}
		os.Exit(exitInterrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, "\ndemo:", err)
		os.Exit(1)
	}
}

func runDemo(ctx context.Context) error {
	chosen, why, err := chooseMode(os.Getenv("DEMO_MODE"), func() error { return checkSandbox(ctx) })
	if err != nil {
		return err
	}
	fmt.Println("builder-manager turns a folder of source into a running function. Watch it do that once.")
	if err := runOn(ctx, chosen, why, runSandbox, runEmbedded); err != nil {
		return err
	}
	step("Done")
	say("The cluster and its files are gone. Downloads stay in your cache folder, so the next run is quicker.")
	say("On a cluster of your own:  make image-push deploy IMG=REGISTRY/builder-manager:dev")
	return nil
}

// showOn runs the demo on one kind of cluster. why follows "because".
type showOn func(ctx context.Context, why string) error

func runOn(ctx context.Context, chosen mode, why string, sandbox, embedded showOn) error {
	if chosen == modeEmbedded {
		return embedded(ctx, why)
	}
	err := sandbox(ctx, why)
	if !errors.Is(err, errNotUp) || errors.Is(err, errCleaning) || ctx.Err() != nil {
		return err
	}
	if chosen == modeSandbox {
		return fmt.Errorf("%w: mend that, or use DEMO_MODE=embedded", err)
	}
	say("The sandbox did not come up, and has been stopped. To keep its logs next time, set SANDBOX_DIR to a folder.")
	say("The demo goes on without it.")
	return embedded(ctx, err.Error())
}

// chooseMode also gives the reason, to follow "because". modeAuto is the sandbox, unless that does not come up.
func chooseMode(setting string, checkSandbox func() error) (chosen mode, why string, err error) {
	chosen = modeAuto
	if spelling.Clean(setting) != "" {
		if chosen, err = spelling.Choice(setting, modeAuto, modeSandbox, modeEmbedded); err != nil {
			return "", "", fmt.Errorf("DEMO_MODE: %w", err)
		}
	}
	if chosen == modeEmbedded {
		return chosen, "DEMO_MODE asks for it", nil
	}
	switch obstacle := checkSandbox(); {
	case obstacle != nil && chosen == modeSandbox:
		return "", "", fmt.Errorf("DEMO_MODE asks for the sandbox, which cannot run here (%w): mend that, or use DEMO_MODE=embedded", obstacle)
	case obstacle != nil:
		return modeEmbedded, fmt.Sprintf("the sandbox, which has real pods, cannot run here (%v)", obstacle), nil
	case chosen == modeSandbox:
		return chosen, "DEMO_MODE asks for it", nil
	}
	return modeAuto, "this machine can run it", nil
}

func checkSandbox(ctx context.Context) error {
	output, err := exec.CommandContext(ctx, sandboxProgram, "check").CombinedOutput()
	if reason := strings.TrimPrefix(strings.TrimSpace(string(output)), "sandbox: "); err != nil && reason != "" {
		return errors.New(reason)
	}
	return err
}
