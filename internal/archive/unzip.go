package archive

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"
)

// One task writes files of one folder, up to about this much.
const (
	taskFiles = 128
	taskBytes = 1 << 20
)

// zipExtractor checks every entry before it writes any, and then writes in parallel.
type zipExtractor struct {
	tree    *tree
	stage   *os.Root
	files   []*zip.File
	dialect zipDialect
}

func extractZip(ctx context.Context, file *io.SectionReader, stage *os.Root, index *tree, o UnpackOptions) (*node, error) {
	reader, err := openZip(file, o.Limits)
	if err != nil {
		return nil, err
	}
	x := zipExtractor{tree: index, stage: stage, files: reader.File, dialect: dialectOf(reader)}
	for i := range x.files {
		if err := cmp.Or(ctx.Err(), x.index(i)); err != nil {
			return nil, err
		}
	}
	root, err := x.tree.selectRoot(o.Root)
	if err != nil {
		return nil, err
	}
	return root, x.write(ctx, root)
}

func (x *zipExtractor) index(i int) error {
	f := x.files[i]
	name := x.dialect.name(f)
	parts, err := x.tree.splitName(name)
	if err != nil || isFinderLitter(parts) {
		return err
	}
	mode := f.Mode()
	if strings.HasSuffix(name, "/") || mode.IsDir() && f.UncompressedSize64 == 0 {
		return x.tree.add(parts, &node{kind: kindDir})
	}
	// The zip package fails an entry as soon as it yields more than it declared.
	if err := cmp.Or(checkReadable(f, name), x.tree.reserve(name, f.UncompressedSize64)); err != nil {
		return err
	}
	if hasAppleDoubleName(parts) {
		if start, err := readStart(f, name, len(appleDoubleSignature)); err != nil || start == appleDoubleSignature {
			return err
		}
	}
	switch kind := mode.Type() &^ fs.ModeDir; {
	case kind == 0, kind != fs.ModeSymlink && f.UncompressedSize64 > 0: // zip gives what it has read from a pipe the pipe's mode
		return x.tree.add(parts, &node{kind: kindFile, zipIndex: i, size: int64(f.UncompressedSize64)})
	case kind == fs.ModeSymlink:
		target, err := readStart(f, name, maxPathBytes+1)
		if err != nil {
			return err
		}
		link, err := newLink(name, target)
		if err != nil {
			return err
		}
		return x.tree.add(parts, link)
	}
	return specialEntry(name, mode)
}

func (x *zipExtractor) write(ctx context.Context, root *node) error {
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.SetLimit(workers())
	err := root.walk(func(dir *node) error {
		if dir.kind != kindDir {
			return nil
		}
		if err := cmp.Or(ctx.Err(), x.stage.MkdirAll(dir.path(), folderMode)); err != nil {
			return err
		}
		for _, files := range splitTasks(dir) {
			tasks.Go(func() error { return x.writeFiles(ctx, dir, files) })
		}
		return nil
	})
	return cmp.Or(tasks.Wait(), err)
}

func splitTasks(dir *node) [][]*node {
	var tasks [][]*node
	var size int64
	for _, n := range dir.sorted() {
		if n.kind != kindFile {
			continue
		}
		if tasks == nil || size >= taskBytes || len(tasks[len(tasks)-1]) == taskFiles {
			tasks, size = append(tasks, nil), 0
		}
		tasks[len(tasks)-1] = append(tasks[len(tasks)-1], n)
		size += n.size
	}
	return tasks
}

func (x *zipExtractor) writeFiles(ctx context.Context, dir *node, files []*node) error {
	folder, err := x.stage.OpenRoot(dir.path())
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, n := range files {
		f := x.files[n.zipIndex]
		content, err := f.Open()
		if err != nil {
			return readFault(n.path(), err)
		}
		err = x.tree.writeFile(folder, n, x.dialect.permissions(f), cancellable(ctx, content))
		_ = content.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
