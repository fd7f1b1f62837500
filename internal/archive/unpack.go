package archive

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const rootAnnotation = "buildermgr.dev/source-root"

// Unpack turns file into dest, which must not exist. A zip or a tar, told by content, becomes a directory.
// Anything else becomes a single file, and file may be moved there. After an error, dest does not exist.
func Unpack(ctx context.Context, file, dest string, o UnpackOptions) (Source, error) {
	o.Limits = o.Limits.effective()
	source, err := unpack(ctx, file, filepath.Clean(dest), o)
	return source, classify("unpacking the source", err)
}

// classify returns a user's fault bare, and any other error with what was being done.
func classify(doing string, err error) error {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault
	}
	if err != nil {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return nil
}

func unpack(ctx context.Context, name, dest string, o UnpackOptions) (Source, error) {
	if _, err := os.Lstat(dest); err == nil {
		return Source{}, &fs.PathError{Op: "create", Path: dest, Err: fs.ErrExist}
	}
	file, err := os.Open(name)
	if err != nil {
		return Source{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Source{}, err
	}
	if info.Size() > o.Limits.ArchiveBytes {
		return Source{}, theSource.archiveTooBig(info.Size(), o.Limits)
	}
	content := io.NewSectionReader(file, 0, info.Size())
	found, err := detect(content, o.Name)
	if err != nil {
		return Source{}, err
	}
	if found == formatSingle {
		return placeSingle(ctx, content, name, dest, o)
	}
	return extract(ctx, content, found, dest, o)
}

// extract fills a folder beside dest, and moves the chosen root into place once all is well.
func extract(ctx context.Context, content *io.SectionReader, f format, dest string, o UnpackOptions) (Source, error) {
	scratch, err := os.MkdirTemp(filepath.Dir(dest), ".unpack-")
	if err != nil {
		return Source{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	staged := filepath.Join(scratch, "source")
	if err := os.Mkdir(staged, folderMode); err != nil {
		return Source{}, err
	}
	stage, err := os.OpenRoot(staged)
	if err != nil {
		return Source{}, err
	}
	defer stage.Close()

	index, extractor := newTree(o), extractTar
	if f == formatZip {
		extractor = extractZip
	}
	root, err := extractor(ctx, content, stage, index, o)
	if err != nil {
		return Source{}, err
	}
	if err := createLinks(stage, root); err != nil {
		return Source{}, err
	}
	if err := moveRoot(scratch, root, dest); err != nil {
		return Source{}, err
	}
	source := Source{IsDir: true, Digest: root.digest(), Mentions: index.words.found.Load()}
	if only := root.onlyFolder(); only != nil {
		source.OnlyFolder = only.name
	}
	return source, nil
}

// moveRoot goes by way of a fixed name, so that the root's own name is only ever given to an os.Root.
func moveRoot(scratch string, root *node, dest string) error {
	dir, err := os.OpenRoot(scratch)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Rename(filepath.Join("source", root.path()), "root"); err != nil {
		return err
	}
	return os.Rename(filepath.Join(scratch, "root"), dest)
}

func placeSingle(ctx context.Context, content *io.SectionReader, name, dest string, o UnpackOptions) (Source, error) {
	if !isAuto(o.Root) && len(rootParts(o.Root)) > 0 {
		return Source{}, invalid("the source is a single file, so it has no folder %s; remove %s, or use an archive",
			quote(o.Root), rootAnnotation)
	}
	if content.Size() > o.Limits.UnpackedBytes {
		return Source{}, theSource.tooLarge("is %s, over the unpacked size limit of %s",
			byteSize(content.Size()), byteSize(o.Limits.UnpackedBytes))
	}
	hash, search := sha256.New(), &wordSearch{words: o.Words}
	if _, err := io.Copy(io.MultiWriter(hash, search.inFile()), cancellable(ctx, fromStart(content))); err != nil {
		return Source{}, err
	}
	if err := os.Chmod(name, plainMode); err != nil {
		return Source{}, err
	}
	err := os.Rename(name, dest)
	if errors.Is(err, syscall.EXDEV) {
		err = copyTo(dest, cancellable(ctx, fromStart(content)))
	}
	if err != nil {
		return Source{}, err
	}
	single := node{kind: kindFile, sum: [sha256.Size]byte(hash.Sum(nil))}
	return Source{Digest: single.digest(), Mentions: search.found.Load()}, nil
}

func copyTo(dest string, r io.Reader) error {
	file, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_EXCL, plainMode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, r)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(dest)
	}
	return err
}
