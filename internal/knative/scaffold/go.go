package scaffold

import (
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/buildermgr/builder-manager/internal/knative/middleware"
)

// kafkaSince is the first func-go that has the Kafka transport, and goOfKafka the Go that it needs.
const kafkaSince, goOfKafka = "v0.22.0", "1.25.0"

// Go writes a main module into dir for the module in functionDir. Building it with -mod=mod completes its requirements.
// As in func, the function's replace lines and vendor folder play no part.
func Go(dir, functionDir string, o Options) error {
	content, err := os.ReadFile(filepath.Join(functionDir, "go.mod"))
	if err != nil {
		return fmt.Errorf("a Go function needs a go.mod beside its func.yaml: %w", err)
	}
	theirs, err := modfile.ParseLax("go.mod", content, nil)
	if err != nil {
		return err
	}
	if theirs.Module == nil {
		return errors.New("go.mod has no module line")
	}
	v := values{Options: o, Module: theirs.Module.Mod.Path, Kafka: o.CloudEvents && !middleware.IsOlder(o.Middleware, kafkaSince)}
	if v.Instanced, err = isInstanced(functionDir); err != nil {
		return err
	}
	relative, err := filepath.Rel(dir, functionDir)
	if err != nil {
		return err
	}
	ours, err := mainModule(theirs, "./"+relative, o.Middleware)
	if err != nil {
		return err
	}
	sums, err := os.ReadFile(filepath.Join(functionDir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(render(filepath.Join(dir, "main.go"), "main.go.tmpl", v),
		os.WriteFile(filepath.Join(dir, "go.mod"), ours, 0o644), os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o644))
}

func mainModule(function *modfile.File, folder, middlewareVersion string) ([]byte, error) {
	goLine, path := "1.21", function.Module.Mod.Path
	if !middleware.IsOlder(middlewareVersion, kafkaSince) {
		goLine = goOfKafka // buildpacks choose the toolchain by this line
	}
	if function.Go != nil && version.Compare("go"+function.Go.Version, "go"+goLine) > 0 {
		goLine = function.Go.Version
	}
	_, major, _ := module.SplitPathVersion(path)
	main := &modfile.File{}
	err := errors.Join(main.AddModuleStmt("buildermgr.dev/scaffold"), main.AddGoStmt(goLine), main.AddReplace(path, "", folder, ""),
		main.AddRequire(path, module.ZeroPseudoVersion(module.PathMajorPrefix(major))),
		main.AddRequire(middleware.Of(middleware.Go).Name, middlewareVersion))
	return modfile.Format(main.Syntax), err
}

// isInstanced tells a function with New from one with Handle.
func isInstanced(dir string) (bool, error) {
	target := build.Default
	target.GOOS, target.CgoEnabled = "linux", false
	pkg, err := target.ImportDir(dir, 0)
	if err != nil {
		return false, fmt.Errorf("reading the function's package: %w", err)
	}
	declared := map[string]bool{}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return false, err
		}
		for _, declaration := range file.Decls {
			if function, is := declaration.(*ast.FuncDecl); is && function.Recv == nil {
				declared[function.Name.Name] = true
			}
		}
	}
	if declared["New"] == declared["Handle"] {
		return false, errors.New("the function's package must have exactly one of the functions New and Handle")
	}
	return declared["New"], nil
}
