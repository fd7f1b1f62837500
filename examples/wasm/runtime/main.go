// Wasm-runtime is a Fission environment that runs a WASI program once for each request, on wazero.
// The program gets the body as its standard input and REQUEST_METHOD and QUERY_STRING as variables, and no file or network.
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const (
	mostResponseBytes = 32 << 20
	// mostPages of 64 KiB make 256 MiB for each request.
	mostPages = 4096
)

type server struct {
	runtime wazero.Runtime
	program atomic.Pointer[wazero.CompiledModule]
}

func main() {
	ctx := context.Background()
	s := &server{
		runtime: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithMemoryLimitPages(mostPages)),
	}
	wasi_snapshot_preview1.MustInstantiate(ctx, s.runtime)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /v2/specialize", s.specialize)
	mux.HandleFunc("/", s.call)
	log.Fatal((&http.Server{Addr: ":8888", Handler: mux, ReadHeaderTimeout: 10 * time.Second}).ListenAndServe())
}

// specialize is how Fission hands a pod its function: the unpacked archive, and the entry point in it.
func (s *server) specialize(w http.ResponseWriter, r *http.Request) {
	var function struct{ FilePath, FunctionName string }
	if err := json.NewDecoder(r.Body).Decode(&function); err != nil || s.program.Load() != nil {
		http.Error(w, "a pod is specialized once, with a JSON body", http.StatusBadRequest)
		return
	}
	file := function.FilePath
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, cmp.Or(function.FunctionName, "main.wasm"))
	}
	code, err := os.ReadFile(file)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	program, err := s.runtime.CompileModule(r.Context(), code)
	if err != nil {
		http.Error(w, file+" is not WebAssembly: "+err.Error(), http.StatusUnprocessableEntity)
		return
	}
	s.program.CompareAndSwap(nil, &program)
}

func (s *server) call(w http.ResponseWriter, r *http.Request) {
	program := s.program.Load()
	if program == nil {
		http.Error(w, "this pod has no function yet", http.StatusServiceUnavailable)
		return
	}
	var output boundedBuffer
	instance, err := s.runtime.InstantiateModule(r.Context(), *program, wazero.NewModuleConfig().
		WithName("").WithArgs("function").WithEnv("REQUEST_METHOD", r.Method).WithEnv("QUERY_STRING", r.URL.RawQuery).
		WithStdin(r.Body).WithStdout(&output).WithStderr(os.Stderr).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
	if err == nil {
		err = errors.Join(output.err, instance.Close(r.Context()))
	}
	if err != nil {
		log.Print(err)
		http.Error(w, "the function failed; see its pod's log", http.StatusInternalServerError)
		return
	}
	_, _ = output.content.WriteTo(w)
}

// boundedBuffer holds the response back until the exit code is known.
type boundedBuffer struct {
	content bytes.Buffer
	err     error
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.content.Len()+len(p) > mostResponseBytes {
		b.err = errors.New("the response is over 32 MiB")
		return 0, b.err
	}
	return b.content.Write(p)
}
