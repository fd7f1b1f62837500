// Package launch stands in for Fission beside one of its runtime images: it starts the runtime, and has it load a function.
// Only then does it listen, and pass requests on. So an open port means that the function is ready.
package launch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// RuntimePort is the port on which Fission's runtimes listen, also for requests that load a function.
const RuntimePort = 8888

// Run ends when the runtime does.
func Run(args []string) error {
	var function loadRequest
	flags := flag.NewFlagSet("agent launch", flag.ContinueOnError)
	flags.StringVar(&function.Path, "function", "", "the unpacked archive")
	flags.StringVar(&function.Name, "entrypoint", "", "the function in it")
	dir := flags.String("dir", "", "the runtime's working directory")
	var address netip.AddrPort
	flags.TextVar(&address, "runtime-address", netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), RuntimePort), "where the runtime listens")
	listen := flags.String("listen", ":"+cmp.Or(os.Getenv("PORT"), "8080"), "where requests come in")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("give the runtime's command after --")
	}
	stopping, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	alive, end := context.WithCancel(context.Background())
	defer end()
	runtime := exec.CommandContext(alive, flags.Arg(0), flags.Args()[1:]...)
	runtime.Dir, runtime.Stdout, runtime.Stderr, runtime.WaitDelay = *dir, os.Stdout, os.Stderr, 5*time.Second
	runtime.Cancel = func() error { return runtime.Process.Signal(syscall.SIGTERM) }
	runtime.Env = slices.DeleteFunc(runtime.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "PORT=") })
	if err := startOnLoopback(runtime, address.Port()); err != nil {
		return fmt.Errorf("starting the runtime: %w", err)
	}
	ctx, ended := context.WithCancelCause(stopping)
	reaped := make(chan struct{})
	go func() {
		defer close(reaped)
		_ = runtime.Wait() // its state says the same
		ended(fmt.Errorf("the runtime has ended (%s)", runtime.ProcessState))
	}()
	upstream := &url.URL{Scheme: "http", Host: address.String()}
	err := function.load(ctx, upstream)
	if err == nil {
		err = serve(ctx, *listen, upstream)
	}
	err = cmp.Or(context.Cause(ctx), err)
	end()
	if <-reaped; stopping.Err() != nil {
		return nil
	}
	return err
}

type loadRequest struct {
	Path string `json:"filepath"`
	Name string `json:"functionName"`
}

// load waits for the runtime to listen.
func (l loadRequest) load(ctx context.Context, runtime *url.URL) error {
	body, err := json.Marshal(l)
	if err != nil {
		return err
	}
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, runtime.JoinPath("v2/specialize").String(), bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Content-Type", "application/json")
		response, err := (&http.Client{Transport: runtimeTransport}).Do(request)
		if errors.Is(err, syscall.ECONNREFUSED) {
			continue
		} else if err != nil {
			return fmt.Errorf("loading %q: %w", l.Name, err)
		}
		answer, _ := io.ReadAll(io.LimitReader(response.Body, 2048))
		if _ = response.Body.Close(); response.StatusCode >= http.StatusMultipleChoices {
			return fmt.Errorf("the runtime could not load %q (%s): %s", l.Name, response.Status, answer)
		}
		return nil
	}
	return ctx.Err()
}
