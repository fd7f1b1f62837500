// Package content turns a deployment archive into the layers above a base, and finds out how to start it.
package content

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/image/assemble"
	"github.com/buildermgr/builder-manager/internal/image/layers"
)

// The places in an image.
const (
	WorkDir  = "/workspace"
	Launcher = "/.buildermgr/agent"
)

// The names of the layers above the base, in their order.
const (
	launcherLayer     = "launcher"
	dependenciesLayer = "dependencies"
	codeLayer         = "code"
)

// User owns the files, and runs them.
const User = 65532

// Options say how an archive is laid out.
type Options struct {
	Limits archive.Limits
	// OneFile keeps the archive as it is. FromImage says that it is a tar of an image's files.
	OneFile, FromImage bool
	// Agent is the path of the program that launches a runtime of Fission's, or empty if none is needed.
	Agent string
	// DefaultManifest applies to an archive that has no manifest.
	DefaultManifest artifact.Manifest
}

// Layers are ready to be pushed, until Close. Their directory may be removed before that.
type Layers struct {
	v1alpha1.ImageContent
	file *os.File
	// All is in the order of ImageContent.Layers.
	All []v1.Layer
}

// Close gives up the layers' file.
func (l *Layers) Close() error { return l.file.Close() }

// Make works in the folder of the archive, whose file it uses up. The same files always give the same layers.
func Make(ctx context.Context, archiveFile string, o Options) (*Layers, error) {
	manifest, err := readManifest(archiveFile)
	if err != nil {
		return nil, err
	}
	manifest = cmp.Or(manifest, &o.DefaultManifest)
	root := archiveFile + "-files"
	single, err := layOut(ctx, archiveFile, root, o)
	if err != nil {
		return nil, err
	}
	made := &Layers{ImageContent: v1alpha1.ImageContent{File: single, Command: commandOf(os.DirFS(root)), Language: manifest.Language}}
	for _, platform := range manifest.Platforms {
		if architecture, isLinux := strings.CutPrefix(platform, "linux/"); isLinux {
			made.Architectures = append(made.Architectures, architecture)
		}
	}
	if len(made.Architectures) == 0 {
		made.Architectures, err = architecturesIn(os.DirFS(root))
		if err != nil {
			return nil, err
		}
	}
	err = made.writeBundle(archiveFile+"-layers", func(bundle *layers.Writer) error { return write(bundle, root, o.Agent) })
	if err != nil {
		return nil, err
	}
	return made, nil
}

// readManifest returns nil if the archive has none.
func readManifest(archiveFile string) (*artifact.Manifest, error) {
	file, err := os.Open(archiveFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return artifact.ReadManifest(file, info.Size())
}

// writeBundle creates the file bundlePath with the layers that addLayers writes, and opens it.
func (l *Layers) writeBundle(bundlePath string, addLayers func(*layers.Writer) error) error {
	writer, err := layers.Create(bundlePath)
	if err != nil {
		return err
	}
	if err := addLayers(writer); err != nil {
		_ = writer.Close()
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	return l.open(bundlePath)
}

func (l *Layers) open(bundle string) error {
	info, err := os.Stat(bundle)
	if err != nil {
		return err
	}
	if l.file, err = os.Open(bundle); err != nil {
		return err
	}
	opened, err := assemble.OpenBundle(l.file, info.Size())
	if err != nil {
		return errors.Join(err, l.Close())
	}
	for _, layer := range opened.Layers {
		l.All = append(l.All, opened.ByName[layer.Name])
		l.Layers = append(l.Layers, v1alpha1.ImageLayer{Name: layer.Name, Digest: layer.Digest, DiffID: layer.DiffID, Size: layer.Size})
	}
	return nil
}

// layOut makes the folder root. It returns the archive's name in there, if that stays one file.
func layOut(ctx context.Context, file, root string, o Options) (single string, err error) {
	dir, name := os.DirFS(filepath.Dir(file)), filepath.Base(file)
	isZip := bytes.HasPrefix(readStart(dir, name, 4), []byte("PK\x03\x04")) // Fission unpacks nothing else either
	if single = "function"; isJar(dir, name) {
		single = "function.jar"
	} else if o.FromImage || isZip && !o.OneFile {
		_, err := archive.Unpack(ctx, file, root, archive.UnpackOptions{Limits: o.Limits})
		return "", err
	}
	return single, errors.Join(os.Mkdir(root, 0o755), os.Chmod(file, 0o755), os.Rename(file, filepath.Join(root, single)))
}

func write(bundle *layers.Writer, root, agent string) error {
	owner := layers.Owner{User: User, Group: User}
	if agent != "" {
		err := addLauncher(bundle, agent)
		if err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	installed, names := dependenciesIn(os.DirFS(root)), map[bool][]string{}
	for _, entry := range entries {
		names[installed[entry.Name()]] = append(names[installed[entry.Name()]], entry.Name())
	}
	add := func(layer string, names []string) error {
		if len(names) == 0 {
			return nil
		}
		return bundle.Add(layer, func(t layers.Tar) error {
			err := t.Entry(WorkDir, root, owner)
			for _, name := range names {
				err = errors.Join(err, t.Tree(path.Join(WorkDir, name), filepath.Join(root, name), owner))
			}
			return err
		})
	}
	return errors.Join(add(dependenciesLayer, names[true]), add(codeLayer, names[false]))
}

// dependenciesIn finds the entries at the top that npm or pip has installed.
func dependenciesIn(files fs.FS) map[string]bool {
	installed := map[string]bool{"node_modules": true}
	records, _ := fs.Glob(files, "*.dist-info/RECORD") // the pattern is well formed
	for _, record := range records {
		for line := range strings.Lines(string(readStart(files, record, 16<<20))) {
			if end := strings.IndexAny(line, "/,"); end > 0 {
				installed[line[:end]] = true
			}
		}
	}
	return installed
}

// readStart is empty for a file that cannot be read.
func readStart(files fs.FS, name string, most int64) []byte {
	file, err := files.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, most))
	return start
}
