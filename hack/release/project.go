package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

const (
	versionFile    = "internal/version/version.go"
	defaultChannel = "stable"
)

var (
	channels    = []string{defaultChannel, "fast"}
	versionLine = regexp.MustCompile(`(?m)^var Version = "([^"]*)"`)
)

// olmPackage is one of the two packages. Its sources are in config/manifests/NAME.
type olmPackage struct {
	name, dir, imageSuffix, accountFile string
}

var packages = []olmPackage{
	{"builder-manager", "bundle", "-bundle", "config/olm/v1/account.yaml"},
	{"builder-manager-fission", "config/fission-bundle", "-fission-bundle", "config/olm/v1/account-fission.yaml"},
}

func (k olmPackage) csvName(version string) string { return k.name + ".v" + version }

func (k olmPackage) csvFile() string { return "manifests/" + k.name + ".clusterserviceversion.yaml" }

// project is a checkout, and the release that its version file names.
type project struct {
	options
	stdout   io.Writer
	released ledger
	// current is the last of released, or a candidate that has not been cut.
	current release
}

func open(o options, stdout io.Writer) (*project, error) {
	if _, err := name.NewRepository(o.base); err != nil {
		return nil, fmt.Errorf("IMAGE_BASE must be a repository with no tag, such as registry.example/team/builder-manager: %w", err)
	}
	if _, err := name.ParseReference(cmp.Or(o.image, o.base)); err != nil {
		return nil, fmt.Errorf("the operator image: %w", err)
	}
	p := &project{options: o, stdout: stdout}
	source, err := p.read(versionFile)
	if err != nil {
		return nil, err
	}
	match := versionLine.FindSubmatch(source)
	if match == nil {
		return nil, fmt.Errorf("%s has no line that matches %s", versionFile, versionLine)
	}
	if p.released, err = p.readLedger(); err != nil {
		return nil, err
	}
	version := string(match[1])
	if last := len(p.released) - 1; last >= 0 && p.released[last].Version == version {
		if p.current = p.released[last]; !o.ownCopy || o.base == p.current.Base {
			return p, nil
		}
		p.released = p.released[:last]
	}
	p.current = p.candidate(version, channels)
	if err := p.released.admits(p.current); err != nil {
		return nil, fmt.Errorf("%s: %w", versionFile, err)
	}
	return p, nil
}

func (p *project) candidate(version string, channels []string) release {
	return release{Version: version, Channels: channels, Base: p.base, Image: cmp.Or(p.image, p.base+":v"+version)}
}

// read gives a text file with Unix line ends, so that a checkout on Windows generates the same bytes.
func (p *project) read(path string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(p.root, path))
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), err
}

func (p *project) tool(ctx context.Context, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, filepath.Join(p.tools, program), args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return output, nil
}

// imagePlaceholder stands for the manager's image, and for the variable from which builders and storage take theirs.
var imagePlaceholder = regexp.MustCompile(`(?m)\b(image|value): controller$`)

// kustomize builds a folder, with the operator's image filled in.
func (p *project) kustomize(ctx context.Context, dir string) ([]byte, error) {
	built, err := p.tool(ctx, "kustomize", "build", filepath.Join(p.root, dir))
	return imagePlaceholder.ReplaceAll(built, []byte("$1: "+p.current.Image)), err
}
