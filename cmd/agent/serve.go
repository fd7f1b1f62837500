package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
	"github.com/buildermgr/builder-manager/internal/agent/identity"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/runner"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

func serve(args []string) error {
	var options server.Options
	flags := flag.NewFlagSet("agent serve", flag.ContinueOnError)
	identityDir := flags.String("identity", "", "directory that agent install filled")
	dir := flags.String("dir", protocol.WorkDir, "directory for the builds' files; it is emptied at start")
	listen := flags.String("listen", ":8001", "address for the manager's calls")
	health := flags.String("health", ":8000", "address for GET /healthz in plain HTTP; empty turns it off")
	probeWithin := flags.Duration("probe-within", 0, "stop if --health has had no request by then; 0 waits for ever")
	cacheDir := flags.String("cache", "", "directory for dependency caches that outlive the agent")
	cacheSize := flags.Int64("cache-size", 0, "the bytes that --cache may hold")
	flags.StringVar(&options.Manager, "manager", "", "fingerprint of the manager's key")
	flags.BoolVar(&options.SingleUse, "single-use", false, "take one build only")
	_, err := parse(flags, args, 0)
	if err != nil {
		return err
	}
	if err := identity.CheckFingerprint(options.Manager); err != nil {
		return fmt.Errorf("--manager: %w", err)
	}
	var caches *cache.Cache
	if *cacheDir != "" {
		if caches, err = cache.New(*cacheDir, *cacheSize, os.Stdout); err != nil {
			return fmt.Errorf("--cache, --cache-size: %w", err)
		}
	}
	if options.Identity, err = loadIdentity(*identityDir); err != nil {
		return fmt.Errorf("--identity must name the directory that agent install filled: %w", err)
	}

	signalled, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	// Caught rather than ignored, since builds would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)

	// Listening comes first, so that a second agent started by mistake clears nothing.
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", *listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	if options.Runner, err = runner.New(runner.Options{
		Dir: *dir, Keep: []string{filepath.Join(*identityDir, identityFile)}, Environ: os.Environ(), Output: os.Stdout, Cache: caches,
		ResetContainer: !options.SingleUse,
	}); err != nil {
		return fmt.Errorf("--dir: %w", err)
	}
	alive, cancel := context.WithCancel(context.Background())
	defer cancel()
	draining, drain := context.WithCancel(signalled)
	defer drain()
	if err := startHealth(alive, *health, *probeWithin, drain); err != nil {
		return fmt.Errorf("--health: %w", err)
	}
	fmt.Println("agent: ready for builds on", listener.Addr())
	return server.Serve(draining, listener, options)
}

// startHealth calls stop if no probe comes in time, since that is the only sign of a lost SIGTERM.
// The kernel drops the signal while process 1 has no handler yet, and the kubelet sends no second one.
// But it ends its probes before it sends the signal.
func startHealth(ctx context.Context, address string, probeWithin time.Duration, stop func()) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	fmt.Println("agent: health on", listener.Addr())
	unprobed := time.AfterFunc(cmp.Or(probeWithin, math.MaxInt64), func() {
		fmt.Println("agent: no probe has come in", probeWithin, "so the pod is being deleted, or the kubelet cannot reach it")
		stop()
	})
	go func() {
		if err := server.ServeHealth(ctx, listener, func() { unprobed.Stop() }); err != nil {
			fmt.Fprintln(os.Stderr, "agent: health:", err)
		}
	}()
	return nil
}
