// Package scaffold writes the program that hands a Go or Python function to its middleware.
//
// The middleware closes its port as soon as it gets SIGTERM, while the Service still sends requests to the pod for a moment.
// So an image of ours names another StopSignal, on which the program goes on serving for drainSeconds before it stops.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"os"
	"path/filepath"
	"text/template"
)

// StopSignal is ignored by the middleware, and by a program that does not handle it.
const StopSignal = "SIGWINCH"

const drainSeconds = 5

// Options say which program is written.
type Options struct {
	// Middleware is the version.
	Middleware  string
	CloudEvents bool
}

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.ParseFS(templateFiles, "templates/*"))

type values struct {
	Options
	DrainSeconds int
	// Module, Instanced and Kafka are for Go.
	Module           string
	Instanced, Kafka bool
}

func render(target, name string, v values) error {
	var text bytes.Buffer
	v.DrainSeconds = drainSeconds
	if err := errors.Join(templates.ExecuteTemplate(&text, name, v), os.MkdirAll(filepath.Dir(target), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(target, text.Bytes(), 0o644)
}

// PythonMain is where Python writes the program, below the folder that it is given.
const PythonMain = "service/main.py"

// Python writes the program into dir. It imports the function as an installed package.
func Python(dir string, o Options) error {
	return render(filepath.Join(dir, PythonMain), "main.py.tmpl", values{Options: o})
}
