//go:build linux

// Sandbox runs a Kubernetes with one or two nodes and real pods, in namespaces of its own and with no route out.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const usage = `Usage: sandbox COMMAND

  check        exit 0 if this host can run a sandbox, else say why not
  install      put the cluster's programs in the user's cache folder
  up           start an empty cluster; the registry keeps its images
  down         stop it
  run CMD...   run CMD on the cluster's network, with kubectl, KUBECONFIG and REGISTRY
  with CMD...  install, up, run, and always down; exit 125 if the cluster did not come up

  SANDBOX_DIR           holds one sandbox's state, and its logs in cluster/log
  SANDBOX_NODES=2       makes up and with start a second node
  SANDBOX_NO_FSYNC=true makes etcd skip fsync, which spoils timings of API writes
`

var stopSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

func main() {
	code, err := dispatch(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		code = max(code, 1)
	}
	os.Exit(code)
}

func dispatch(args []string) (int, error) {
	if len(args) == 0 || (args[0] == "run" || args[0] == "with") != (len(args) > 1) {
		fmt.Fprint(os.Stderr, usage)
		return 2, nil
	}
	if args[0] == probeCommand {
		return 0, probeMounts()
	}
	s, err := locate()
	if err != nil && args[0] == "with" {
		return exitNotUp, err
	} else if err != nil {
		return 1, err
	}
	if args[0] == "run" {
		return s.run(args[1:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	switch args[0] {
	case "check":
		return 0, s.check(ctx)
	case "install":
		return 0, s.install(ctx)
	case "up":
		return 0, s.up(ctx, nil)
	case "down":
		return 0, s.down()
	case "with":
		return s.with(ctx, args[1:])
	case initCommand:
		return s.serveAsInit(ctx)
	case nodeCommand:
		return 0, s.serveAsNode(ctx)
	case secondCommand:
		return 0, serveAsSecondNode(ctx)
	case "help", "-h", "--help":
		fmt.Print(usage)
		return 0, nil
	default:
		return 2, fmt.Errorf("unknown command %q\n\n%s", args[0], usage)
	}
}
