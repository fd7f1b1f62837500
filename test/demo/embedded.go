package main

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

func runEmbedded(ctx context.Context, why string) (err error) {
	step("Starting the embedded cluster")
	say("It is used because %s.", why)
	say("The API server, etcd, operator, storage and build agent are real, and run as local processes.")
	say("There are no containers, so the build uses this machine's Go in place of an image.")
	say("Compiling the operator, which takes a few minutes the first time...")
	prepared, err := embedded.Prepare(ctx, sayer{})
	if err != nil {
		return err
	}
	cluster, err := embedded.Start(ctx, embedded.Options{Programs: prepared})
	if err != nil {
		return err
	}
	defer cleanUp(&err, cluster.Stop)
	if _, err := cluster.StartManager(ctx, nil); err != nil {
		return err
	}
	say("The operator is running.")

	t := &tour{Client: cluster.Client, example: exampleNamed("go"), dependencies: "go.mod", image: "example.com/go-builder"}
	t.podLog = func(_ context.Context, pod *corev1.Pod) (string, error) { return cluster.PodLog(pod) }
	dir, err := os.MkdirTemp("", "demo-")
	if err != nil {
		return err
	}
	defer cleanUp(&err, func() error { return os.RemoveAll(dir) })
	var function *exec.Cmd
	defer func() {
		if function != nil {
			_ = function.Wait() // the end of the tour has killed it
		}
	}()
	t.start = func(ctx context.Context, _ *fissionv1.Package, archive []byte) (url string, err error) {
		function, url, err = startHere(ctx, dir, archive)
		return url, err
	}
	if t.storage, err = cluster.Storage(); err != nil {
		return err
	}
	if t.variables, err = goVariables(ctx); err != nil {
		return err
	}
	return t.run(ctx)
}

// goVariables give a build this machine's way to the network and its compiled standard library, but none of its modules.
func goVariables(ctx context.Context) (map[string]string, error) {
	settings, err := programs.Output(exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOPROXY", "GOCACHE"))
	if err != nil {
		return nil, err
	}
	variables := map[string]string{}
	if err := json.Unmarshal([]byte(settings), &variables); err != nil {
		return nil, err
	}
	// A version manager's stand-in for go would look for the real one in the build's empty home.
	variables["PATH"] = filepath.Join(variables["GOROOT"], "bin") + ":" + os.Getenv("PATH")
	for _, name := range []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	} {
		if value := os.Getenv(name); value != "" {
			variables[name] = value
		}
	}
	return variables, nil
}

// startHere does what the function's image would on a cluster that has containers.
func startHere(ctx context.Context, dir string, archive []byte) (function *exec.Cmd, url string, err error) {
	step("Starting the archive's program as a local process")
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, "", err
	}
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	if err := errors.Join(free.Close(), os.CopyFS(dir, files)); err != nil {
		return nil, "", err
	}
	function = exec.CommandContext(ctx, "./hello")
	function.Dir, function.Env = dir, []string{fmt.Sprint("PORT=", free.Addr().(*net.TCPAddr).Port)}
	say("$ %s ./hello", function.Env[0])
	return function, "http://" + free.Addr().String(), function.Start()
}
