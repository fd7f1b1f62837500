// The manager runs the builder-manager operator, or with the argument "storage" its storage service.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	_ "k8s.io/client-go/plugin/pkg/client/auth"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/buildermgr/builder-manager/internal/packageimage/produce"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/storage/server"
	"github.com/buildermgr/builder-manager/internal/version"
)

func main() {
	serve := runOperator
	if len(os.Args) > 1 && os.Args[1] == "storage" {
		serve = func(ctx context.Context) error { return server.Run(ctx, os.Args[2:]) }
	}
	if err := serve(ctrl.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "manager:", err)
		os.Exit(1)
	}
}

// addresses are where the manager serves what is not its work.
type addresses struct{ metrics, probes, profiles string }

func runOperator(ctx context.Context) error {
	var listen addresses
	flag.StringVar(&listen.metrics, "metrics-bind-address", ":8443",
		`where to serve metrics, over HTTPS to authorized callers; "0" for nowhere`)
	flag.StringVar(&listen.probes, "health-probe-bind-address", ":8081", `where to serve /healthz and /readyz; "0" for nowhere`)
	flag.StringVar(&listen.profiles, "pprof-bind-address", "", "where to serve Go's profiles, to anyone; by default nowhere")
	printVersion := flag.Bool("version", false, "print the version and exit")
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	if *printVersion {
		fmt.Println(version.Version)
		return nil
	}
	if flag.NArg() > 0 {
		return fmt.Errorf(`unknown argument %q; the only subcommand is "storage"`, flag.Arg(0))
	}
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	klog.SetLogger(ctrl.Log)

	cfg, err := config.Load(os.Getenv)
	if err != nil {
		return err
	}
	if err := produce.RemoveStaleWorkDirs(); err != nil {
		ctrl.Log.Error(err, "Could not remove the temporary directories of an earlier run")
	}
	return operateAndRestart(ctx, &cfg, listen)
}
