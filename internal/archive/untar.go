package archive

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Entry types of GNU tar that archive/tar has no name for.
const (
	typeVolumeLabel = 'V'
	typeDumpDir     = 'D'
)

// tarExtractor writes entries as they come, because a tar has no index to plan from.
type tarExtractor struct {
	tree    *tree
	stage   *os.Root
	folders directoryCache
}

func extractTar(ctx context.Context, file *io.SectionReader, stage *os.Root, index *tree, o UnpackOptions) (*node, error) {
	plain, compression, err := decompress(file)
	if err != nil {
		return nil, readFault("", err)
	}
	defer plain.Close()
	// Headers and padding can be a bomb too.
	stream := &meteredReader{
		ctx: ctx, r: plain, limit: o.Limits.UnpackedBytes + 8*o.Limits.indexBytes(),
		overflow: theSource.tooLarge("inflates past the unpacked size limit of %s", byteSize(o.Limits.UnpackedBytes)),
	}
	x := tarExtractor{tree: index, stage: stage, folders: directoryCache{root: stage}}
	defer x.folders.close()
	watched := &tarEnd{r: stream}
	if err := x.readEntries(ctx, watched, o.Verified || compression != ""); err != nil {
		return nil, err
	}
	if compression != "" { // whose checksum comes last
		if _, err := io.Copy(io.Discard, watched); err != nil {
			return nil, readFault("", err)
		}
	}
	return x.tree.selectRoot(o.Root)
}

func (x *tarExtractor) readEntries(ctx context.Context, stream *tarEnd, whole bool) error {
	entries := tar.NewReader(stream)
	// A sparse file yields bytes without reading the stream, so it needs its own look at the context.
	content := bufio.NewReaderSize(cancellable(ctx, entries), len(appleDoubleSignature))
	for {
		stream.expectHeader()
		header, err := entries.Next()
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return stream.judge(err, whole)
		}
		content.Reset(cancellable(ctx, entries))
		if err := x.extract(ctx, header, content); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, content); err != nil {
			return readFault(header.Name, err)
		}
	}
}

func (x *tarExtractor) extract(ctx context.Context, h *tar.Header, content *bufio.Reader) error {
	if h.Typeflag == tar.TypeXGlobalHeader || h.Typeflag == typeVolumeLabel {
		return nil
	}
	parts, err := x.tree.splitName(h.Name)
	if err != nil {
		return err
	}
	if err := x.tree.reserve(h.Name, uint64(max(h.Size, 0))); err != nil {
		return err
	}
	if isFinderLitter(parts) || hasAppleDoubleName(parts) && startsAppleDouble(content) {
		return nil
	}
	if h.Typeflag == tar.TypeReg && strings.HasSuffix(h.Name, "/") { // as tar reads it
		h.Typeflag = tar.TypeDir
	}
	switch h.Typeflag {
	case tar.TypeDir, typeDumpDir:
		dir := &node{kind: kindDir}
		if err := x.tree.add(parts, dir); err != nil {
			return err
		}
		return x.stage.MkdirAll(x.tree.top.find(parts).path(), folderMode)
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		return x.addFile(parts, permissionsOf(fs.FileMode(h.Mode&0o777)), content)
	case tar.TypeSymlink:
		return x.addLink(parts, h.Name, h.Linkname)
	case tar.TypeLink:
		return x.addCopy(ctx, parts, h)
	}
	return specialEntry(h.Name, h.FileInfo().Mode())
}

func startsAppleDouble(content *bufio.Reader) bool {
	head, _ := content.Peek(len(appleDoubleSignature))
	return string(head) == appleDoubleSignature
}

// makeRoom adds a file or link to the index, removes a file that it replaces, and opens its folder.
func (x *tarExtractor) makeRoom(parts []string, n *node) (*os.Root, error) {
	old := x.tree.top.find(parts)
	if err := x.tree.add(parts, n); err != nil {
		return nil, err
	}
	folder := n.parent.path()
	dir, err := x.folders.open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		if err = x.stage.MkdirAll(folder, folderMode); err == nil {
			dir, err = x.folders.open(folder)
		}
	}
	if err == nil && old != nil && old.kind == kindFile {
		err = dir.Remove(n.name)
	}
	return dir, err
}

func (x *tarExtractor) addFile(parts []string, p permissions, content io.Reader) error {
	file := &node{kind: kindFile}
	dir, err := x.makeRoom(parts, file)
	if err != nil {
		return err
	}
	return x.tree.writeFile(dir, file, p, content)
}

func (x *tarExtractor) addLink(parts []string, name, target string) error {
	link, err := newLink(name, target)
	if err == nil {
		_, err = x.makeRoom(parts, link)
	}
	return err
}

// addCopy turns a hard link into a copy, so that sources with one digest behave alike when a build edits a file.
func (x *tarExtractor) addCopy(ctx context.Context, parts []string, h *tar.Header) error {
	targetParts, err := x.tree.splitName(h.Linkname)
	original := x.tree.top.find(targetParts)
	switch {
	case err != nil || original == nil || original.kind == kindDir:
		return invalid("the archive's hard link %s names %s, which is not an earlier file of the archive; make it with tar --hard-dereference",
			quote(h.Name), quote(h.Linkname))
	case original == x.tree.top.find(parts):
		// This is how tar stores a file that it was given twice.
		return nil
	case original.kind == kindLink:
		return x.addLink(parts, h.Name, original.target)
	}
	if err := x.tree.reserve(h.Name, uint64(original.size)); err != nil {
		return err
	}
	content, err := x.stage.Open(original.path())
	if err != nil {
		return err
	}
	defer content.Close()
	return x.addFile(parts, permissions{executable: original.executable, recorded: true}, cancellable(ctx, content))
}
