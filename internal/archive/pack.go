package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Pack writes the deployment archive of output, a directory or a file, to w. The same output always gives the same bytes.
// The zip holds only files and folders, because function pods refuse links. After an error, w may hold part of an archive.
func Pack(ctx context.Context, output string, w io.Writer, o PackOptions) (Packed, error) {
	o.Limits = o.Limits.effective()
	o.EntryName = cmp.Or(o.EntryName, filepath.Base(output))
	packed, err := pack(ctx, output, w, o)
	return packed, classify("packing the build output", err)
}

func pack(ctx context.Context, output string, w io.Writer, o PackOptions) (Packed, error) {
	resolved, info, err := locate(output)
	if err != nil {
		return Packed{}, err
	}
	w = &cappedWriter{w: w, left: o.Limits.ArchiveBytes,
		overflow: theOutput.tooLarge("packs to more than the archive size limit of %s", byteSize(o.Limits.ArchiveBytes))}
	switch {
	case info.Mode().IsRegular():
		return Packed{}, packFile(ctx, resolved, info, w, o)
	case !info.IsDir():
		return Packed{}, invalid("$DEPLOY_PKG is %s; the build command must leave a file or a directory there", describeSpecial(info.Mode()))
	case o.KeepArchive:
		return Packed{}, invalid("the Environment sets keeparchive, which needs one file at $DEPLOY_PKG, but the build left a directory; " +
			"write a single file there, or turn keeparchive off")
	}
	return packDirectory(ctx, resolved, w, o)
}

// locate finds what output really is, since a build may leave a link in its place.
func locate(output string) (string, fs.FileInfo, error) {
	info, err := os.Stat(output)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return "", nil, &Error{Missing, "the build command left nothing at $DEPLOY_PKG; it must write the function's file or directory there"}
	}
	if err != nil {
		return "", nil, outputFault(".", err)
	}
	absolute, err := filepath.Abs(output)
	if err != nil {
		return "", nil, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return resolved, info, err
}

func packDirectory(ctx context.Context, dir string, w io.Writer, o PackOptions) (Packed, error) {
	s := scanner{location: dir, output: ".", limits: o.Limits, copies: map[string]string{}}
	if source, err := filepath.EvalSymlinks(o.Source); err == nil && o.Source != "" {
		if output, below := strings.CutPrefix(dir, filepath.Dir(source)+"/"); below {
			s.location, s.output, s.source = filepath.Dir(source), output, filepath.Base(source)
		}
	}
	root, err := os.OpenRoot(s.location + "/.")
	if err != nil {
		return Packed{}, outputFault(".", err)
	}
	defer root.Close()
	s.root = root
	if err := s.scanFolder(ctx, ".", s.output); err != nil {
		return Packed{}, err
	}
	if err := s.checkModules(ctx); err != nil {
		return Packed{}, err
	}
	packed := Packed{Omitted: s.omissions()}
	if s.files == 0 {
		message := "the build command left no file in the directory $DEPLOY_PKG; it must copy the function's files there"
		if len(packed.Omitted) > 0 {
			message += " (left out: " + packed.Omitted[0] + ")"
		}
		return packed, &Error{Missing, message}
	}
	return packed, writeArtifact(ctx, root, s.items, w, o)
}

func packFile(ctx context.Context, location string, info fs.FileInfo, w io.Writer, o PackOptions) error {
	root, err := os.OpenRoot(filepath.Dir(location))
	if err != nil {
		return outputFault(".", err)
	}
	defer root.Close()
	it := fileItem(o.EntryName, filepath.Base(location), info)
	if o.KeepArchive {
		return copyUnchanged(ctx, root, it, w, o.Limits)
	}
	if !fs.ValidPath(o.EntryName) || o.EntryName == "." {
		return fmt.Errorf("entry name %q: %w", o.EntryName, fs.ErrInvalid)
	}
	if it.size > o.Limits.UnpackedBytes {
		return theOutput.tooManyBytes(it.name, o.Limits)
	}
	return writeArtifact(ctx, root, []item{it}, w, o)
}

func copyUnchanged(ctx context.Context, dir *os.Root, it item, w io.Writer, l Limits) error {
	if it.size > l.ArchiveBytes {
		return theOutput.archiveTooBig(it.size, l)
	}
	file, err := it.open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	n, err := io.Copy(w, cancellable(ctx, file))
	if err == nil && n != it.size {
		return changed(it.name)
	}
	return err
}

// outputFault blames the build for output that cannot be read or that is still changing.
func outputFault(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return invalid("%s in $DEPLOY_PKG cannot be read; end the build with chmod -R u+rX \"$DEPLOY_PKG\"", quote(name))
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, io.EOF):
		return changed(name)
	}
	return err
}

func changed(name string) error {
	return invalid("%s in $DEPLOY_PKG changed while it was packed; the build command must wait for the processes that it starts", quote(name))
}

// launcher is the script that stands in for a link to a program. A copy would lose the program's relative imports.
func launcher(relativeTarget string) string {
	quoted := "'" + strings.ReplaceAll(relativeTarget, "'", `'\''`) + "'"
	return "#!/bin/sh\ncase $0 in /*) _launcher=$0 ;; *) _launcher=./$0 ;; esac\nexec \"${_launcher%/*}\"/" + quoted + " \"$@\"\n"
}
