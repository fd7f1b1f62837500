package server

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/buildermgr/builder-manager/internal/storage"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	// stopTimeout is within the time that Kubernetes gives a pod by default.
	stopTimeout = 25 * time.Second
)

var masterVariables = []string{"FISSION_INTERNAL_AUTH_SECRET", "FISSION_INTERNAL_AUTH_SECRET_OLD", "BUILDERMGR_STORAGE_SECRET"}

// Run is the storage command. It serves until ctx ends, then lets transfers in progress finish.
func Run(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("storage", flag.ContinueOnError)
	dir := flags.String("dir", "", "directory that holds the archives (required)")
	listen := flags.String("listen", ":8000", "address to serve on")
	unsigned := flags.Bool("unsigned", false, "accept every request, signed or not")
	cluster := flags.String("cluster", "", "identity of this cluster, which is marked in the names of its archives")
	capacity := flags.Int64("capacity", 0, "bytes that --dir may hold; by default as many as its volume has room for")
	var bucket Bucket
	flags.StringVar(&bucket.Name, "s3-bucket", "", "keep the archives in this bucket, and move those of --dir there")
	flags.StringVar(&bucket.Endpoint, "s3-endpoint", "https://s3.amazonaws.com", "URL of the S3 service")
	flags.StringVar(&bucket.Region, "s3-region", "", "the bucket's region; by default it is asked for")
	flags.StringVar(&bucket.Prefix, "s3-prefix", "", "folder of the bucket that holds the archives")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return nil
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; see --help", flags.Arg(0))
	case *dir == "":
		return errors.New("name the directory for the archives with --dir")
	}

	cfg := Config{Dir: *dir, Cluster: *cluster, Capacity: *capacity, Log: slog.New(slog.NewJSONHandler(os.Stderr, nil))}
	if bucket.Name != "" {
		cfg.Bucket = &bucket
	}
	var err error
	if cfg.MaxArchiveBytes, err = capFromEnv(); err != nil {
		return err
	}
	if !*unsigned {
		if cfg.Masters, err = mastersFromEnv(); err != nil {
			return err
		}
	}
	// Listening comes first, so that a second server started by mistake clears no uploads of the first.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *listen)
	if err != nil {
		return err
	}
	server, err := New(cfg)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	cfg.Log.Info("Serving archives", "address", listener.Addr().String(), "dir", *dir, "signed", !*unsigned, "maxBytes", server.maxBytes)
	if moving, ok := server.backend.(*bucketStore); ok {
		go moving.moveIn(ctx, cfg.Log)
	}
	return server.serve(ctx, listener)
}

func mastersFromEnv() ([][]byte, error) {
	var masters [][]byte
	for _, variable := range masterVariables {
		value := os.Getenv(variable)
		if value == "" {
			continue
		}
		if strings.TrimSpace(value) == "" {
			return nil, fmt.Errorf("%s holds only white space; give it a secret or unset it", variable)
		}
		masters = append(masters, []byte(value))
	}
	if len(masters) == 0 {
		return nil, fmt.Errorf("storage has no secret: set one of %s, or pass --unsigned to let anyone read and write archives",
			strings.Join(masterVariables, ", "))
	}
	return masters, nil
}

func capFromEnv() (int64, error) {
	value := strings.TrimSpace(os.Getenv(storage.MaxSizeVariable))
	if value == "" {
		return DefaultMaxArchiveBytes, nil
	}
	mib, err := strconv.ParseInt(value, 10, 64)
	if err != nil || mib < 1 || mib > maxCapBytes>>20 {
		return 0, fmt.Errorf("%s is %q; it must be a whole number of MiB from 1 to %d", storage.MaxSizeVariable, value, maxCapBytes>>20)
	}
	return mib << 20, nil
}

func (s *Server) serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.log.Info("Stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if err := web.Shutdown(grace); err != nil {
		s.log.Warn("Ending the transfers that did not finish in time", "error", err)
		return web.Close()
	}
	return nil
}
