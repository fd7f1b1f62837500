// Package strategy builds a function's layers inside a builder pod, as func's builders host, pack and s2i would.
// It is the agent's command `agent function`, and so runs like any build script: from SRC_PKG to DEPLOY_PKG.
package strategy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/buildermgr/builder-manager/internal/image/layers"
	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
	"github.com/buildermgr/builder-manager/internal/knative/scaffold"
)

// JobFile is where the manager has the Job put, below the build's home directory.
const JobFile = ".buildermgr-function.json"

// Job is what the manager asks for.
type Job struct {
	Builder     string `json:"builder"`
	Runtime     string `json:"runtime"`
	Middleware  string `json:"middleware,omitempty"`
	CloudEvents bool   `json:"cloudEvents,omitempty"`
	// FromGit is false for the source of the deployed image, which func has already sifted.
	FromGit bool `json:"fromGit,omitempty"`
	// Platforms are those of the deployed image, such as linux/arm/v7.
	Platforms []string `json:"platforms,omitempty"`

	// ImageEnv, ImageLabels and WorkDir are from the configuration of the builder image.
	ImageEnv    []string          `json:"imageEnv,omitempty"`
	ImageLabels map[string]string `json:"imageLabels,omitempty"`
	WorkDir     string            `json:"workDir,omitempty"`
	RunImage    *RunImage         `json:"runImage,omitempty"`
}

// build is one run of a Job.
type build struct {
	Job
	source, scratch string
	settings        funcyaml.File
	output          *layers.Writer
}

// Run carries out the Job in the build's home directory.
func Run(ctx context.Context) (err error) {
	b := &build{source: os.Getenv("SRC_PKG"), scratch: os.TempDir()}
	jobFile := filepath.Join(os.Getenv("HOME"), JobFile)
	if err := errors.Join(readJSON(jobFile, &b.Job), os.Remove(jobFile)); err != nil {
		return fmt.Errorf("reading the job: %w", err)
	}
	strategy := map[string]func(context.Context) error{funcyaml.Host: b.host, funcyaml.Pack: b.pack, funcyaml.S2I: b.s2i}[b.Builder]
	if strategy == nil {
		return fmt.Errorf("there is no builder %q", b.Builder)
	}
	if err := b.readSource(); err != nil {
		return err
	}
	if b.output, err = layers.Create(os.Getenv("DEPLOY_PKG")); err != nil {
		return err
	}
	return errors.Join(strategy(ctx), b.output.Close())
}

func readJSON[T Job | layoutIndex | layoutManifest](name string, into *T) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}

// readSource goes by the source's own func.yaml, which may be older than the branch's. An image need not have one.
func (b *build) readSource() error {
	content, err := os.ReadFile(filepath.Join(b.source, funcyaml.Name))
	if err == nil {
		b.settings, err = funcyaml.Parse(content)
		b.CloudEvents = b.settings.CloudEvents
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !b.FromGit {
		return nil
	}
	return removeIgnored(b.source)
}

func removeIgnored(source string) error {
	content, err := os.ReadFile(filepath.Join(source, funcyaml.IgnoreFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ignored, err := funcyaml.ParseIgnored(content)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." || !ignored.Has(name) {
			return err
		}
		if err = os.RemoveAll(filepath.Join(source, name)); err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}

func (b *build) scaffolding() scaffold.Options {
	return scaffold.Options{Middleware: b.Middleware, CloudEvents: b.CloudEvents}
}

// buildEnvs gives func.yaml's build variables. plain are those that do not come from the pod, and so hold no secret.
func (b *build) buildEnvs() (all, plain []string, err error) {
	for _, variable := range b.settings.BuildEnvs {
		source := variable.Source()
		if source == "" {
			all, plain = append(all, variable.Name+"="+*variable.Value), append(plain, variable.Name+"="+*variable.Value)
			continue
		}
		value, set := os.LookupEnv(source)
		if !set {
			return nil, nil, fmt.Errorf("func.yaml takes %s from the variable %s, which the build does not have: "+
				"give it by the Function's annotation buildermgr.dev/build-env", variable.Name, source)
		}
		all = append(all, variable.Name+"="+value)
	}
	return all, plain, nil
}

// command runs in dir, with more variables than the build's own.
func command(ctx context.Context, dir string, env []string, words ...string) error {
	fmt.Println("+", strings.Join(words, " "))
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stdout, os.Stderr
	cmd.Env = append(cmd.Environ(), env...)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s failed (%w)", filepath.Base(words[0]), err)
	}
	return nil
}

// goFlags lets Go complete the scaffolding's requirements.
func goFlags() string { return strings.TrimSpace("GOFLAGS=-mod=mod " + os.Getenv("GOFLAGS")) }

// functionFolder holds the user's files where the scaffolding takes the root, for a builder image's own tools to find.
const functionFolder = "fn"

// layOutPython makes root an application that pip and a Procfile can handle.
func (b *build) layOutPython(root string) error {
	if err := b.checkPython(); err != nil {
		return err
	}
	requirements := fmt.Sprintf("func-python==%s\n./%s\n", b.Middleware, functionFolder)
	return errors.Join(os.CopyFS(filepath.Join(root, functionFolder), os.DirFS(b.source)), scaffold.Python(root, b.scaffolding()),
		os.WriteFile(filepath.Join(root, "requirements.txt"), []byte(requirements), 0o644))
}

func (b *build) checkPython() error {
	if _, err := os.Stat(filepath.Join(b.source, "pyproject.toml")); err != nil {
		return errors.New("a Python function needs a pyproject.toml; one written for parliament has no middleware that can be updated")
	}
	return nil
}
