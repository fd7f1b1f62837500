package server

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const (
	childVariable     = "STORAGE_TEST_CHILD"
	smallDiskVariable = "STORAGE_TEST_SMALL_DISK"
	smallDiskBytes    = 1 << 20
)

// TestMain lets the test binary stand in for the storage command, so that tests can kill a real process.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	if err := runChild(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runChild() error {
	if os.Getenv(smallDiskVariable) != "" {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: smallDiskBytes, Max: smallDiskBytes}); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return Run(ctx, os.Args[1:])
}

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Server")
}
