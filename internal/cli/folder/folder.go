// Package folder packs a user's folder as a source archive. The same files always give the same bytes.
package folder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/klauspost/compress/zip" // unlike archive/zip, its bytes do not depend on the Go release

	"github.com/buildermgr/builder-manager/internal/git/ignore"
)

// Packed says what went into an archive, and what did not.
type Packed struct {
	Files int
	// LeftOut names the files and folders that an ignore file names. A folder ends in "/".
	LeftOut []string
	// Linked names the links that lead out of the folder, and were replaced by what they lead to.
	Linked []string
}

type packer struct {
	*Packed
	// root is the folder on disk, with no link in its path. prefix is its name in the archive.
	root, prefix string
	// links counts those that were followed to get here.
	links int
	// above is the root's name from the top of its repository.
	above   []string
	archive *zip.Writer
	skip    []fs.FileInfo
}

// Pack writes dir as a zip, with modes and links. It only reads dir.
// It leaves out .git, what Git ignores, what ignore.File names, and the files in skip.
func Pack(ctx context.Context, dir string, out io.Writer, skip ...string) (Packed, error) {
	if info, err := os.Stat(dir); err != nil {
		return Packed{}, err
	} else if !info.IsDir() {
		return Packed{}, fmt.Errorf("%s is not a folder", dir)
	}
	inherited, above, err := rulesAbove(dir)
	if err != nil {
		return Packed{}, err
	}
	if dir, err = realPath(dir); err != nil {
		return Packed{}, err
	}
	p := &packer{Packed: &Packed{}, root: dir, above: above, archive: zip.NewWriter(out)}
	for _, name := range skip {
		if info, err := os.Stat(name); err == nil {
			p.skip = append(p.skip, info)
		}
	}
	if err := p.addFolder(ctx, nil, inherited); err != nil {
		return Packed{}, err
	}
	if p.Files == 0 {
		return Packed{}, fmt.Errorf("%s has no file, or a %s or %s leaves out all of them", dir, gitIgnoreFile, ignore.File)
	}
	return *p.Packed, p.archive.Close()
}

// PackFile writes a zip that has one file.
func PackFile(file string, out io.Writer) (Packed, error) {
	target, err := realPath(file)
	if err != nil {
		return Packed{}, err
	}
	info, err := os.Stat(target)
	if err != nil {
		return Packed{}, err
	}
	p := &packer{Packed: &Packed{}, archive: zip.NewWriter(out)}
	err = errors.Join(p.add(filepath.Base(file), target, info), p.archive.Close())
	return *p.Packed, err
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func (p *packer) onDisk(name []string) string { return filepath.Join(p.root, filepath.Join(name...)) }

func (p *packer) inArchive(name []string) string { return path.Join(p.prefix, path.Join(name...)) }

func (p *packer) addFolder(ctx context.Context, folder []string, inherited rules) error {
	rules, err := inherited.enter(p.onDisk(folder), slices.Concat(p.above, folder))
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(p.onDisk(folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			if err := errors.Join(ctx.Err(), p.visit(ctx, slices.Concat(folder, []string{entry.Name()}), entry, rules)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *packer) visit(ctx context.Context, name []string, entry fs.DirEntry, rules rules) error {
	verdict, before := rules.judge(slices.Concat(p.above, name), entry.IsDir()), *p.Packed
	rules.hidden = verdict == search
	if verdict == keep {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if target := p.targetOutside(p.onDisk(name)); target != "" {
			return p.addTarget(ctx, p.inArchive(name), target)
		}
		if err := p.add(p.inArchive(name), p.onDisk(name), info); err != nil || !entry.IsDir() {
			return err
		}
	}
	if verdict != leaveOut {
		if err := p.addFolder(ctx, name, rules); err != nil || verdict == keep || p.Files > before.Files {
			return err
		}
	}
	shown := p.inArchive(name)
	if entry.IsDir() {
		shown += "/"
	}
	p.LeftOut = append(before.LeftOut, shown)
	return nil
}

func (p *packer) add(name, onDisk string, info fs.FileInfo) error {
	if slices.ContainsFunc(p.skip, func(skipped fs.FileInfo) bool { return os.SameFile(skipped, info) }) {
		return nil
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
	mode := info.Mode().Type() | 0o644
	if info.Mode()&0o111 != 0 {
		mode |= 0o111
	}
	header.SetMode(mode)
	switch mode.Type() {
	case fs.ModeDir:
		header.Name += "/"
		_, err := p.archive.CreateHeader(header)
		return err
	case 0, fs.ModeSymlink:
		p.Files++
		return p.addContent(header, onDisk)
	}
	return fmt.Errorf("%s is not a file, a folder or a link: leave it out with %s", onDisk, ignore.File)
}

func (p *packer) addContent(header *zip.FileHeader, source string) error {
	to, err := p.archive.CreateHeader(header)
	if err != nil {
		return err
	}
	if header.Mode().Type() == fs.ModeSymlink {
		target, err := p.linkText(source)
		if err == nil {
			_, err = io.WriteString(to, target)
		}
		return err
	}
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
	return err
}
