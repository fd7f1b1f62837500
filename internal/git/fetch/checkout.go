package fetch

import (
	"archive/tar"
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/klauspost/compress/gzip"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/ignore"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	gitstore "github.com/buildermgr/builder-manager/internal/git/store"
)

// Request names a folder at one commit.
type Request struct {
	// Tenant is whose turn the work takes.
	Tenant   string
	Remote   gitremote.Remote
	Revision gitremote.Revision
	// Path is the folder, or empty for the whole repository.
	Path string
	// Include names further folders and files. With any, the archive is laid out as the repository is.
	Include    []string
	Submodules bool
	// Whole takes the files that .sourceignore names too.
	Whole bool
	// NotBefore is the time since which another caller's failure to clone counts as this one's too.
	NotBefore time.Time
	// Unwanted is the Content of an archive that the caller has. It is not packed again.
	Unwanted string
}

// Archive is a folder as a tar.gz. The same files always give the same bytes.
type Archive struct {
	// Content identifies the names, modes and bytes of the files.
	Content string
	// LeftOut has a line for each of the first paths that are not in it, with the reason.
	LeftOut string
	// File is nil if Content is the request's Unwanted.
	File   *os.File
	Size   int64
	SHA256 string
}

// Checkout clones, packs the folder and calls use. The archive's file lasts until that returns.
func (f *Fetcher) Checkout(ctx context.Context, request Request, use func(Archive) error) error {
	return f.withCheckout(ctx, request, func(limited context.Context, c *checkout) error {
		file, err := archive.TempFile("")
		if err != nil {
			return noRoom(err)
		}
		defer file.Close()
		packed, err := c.archive(limited, file)
		if err != nil {
			return err
		}
		c.stopClock()
		return use(packed)
	})
}

// withCheckout waits for a turn, and gives work the time that a fetch may take.
func (f *Fetcher) withCheckout(ctx context.Context, request Request, work func(context.Context, *checkout) error) error {
	return f.cloning.run(ctx, request.Tenant, func() error {
		key := fmt.Sprint(request.Remote.Key(), request.Revision.Commit, request.Revision.Depth)
		c, err := f.useClone(key)
		if err != nil {
			return err
		}
		defer f.leaveClone(key)
		limited, cancel := withTimeout(ctx, f.config.Git.Timeout, "%s was not fetched within %s (BUILDERMGR_GIT_TIMEOUT).", request.Remote.URL)
		defer cancel()
		switch err := work(limited, &checkout{Request: request, fetcher: f, clone: c, stopClock: cancel}); {
		case err != nil && errors.Is(limited.Err(), context.DeadlineExceeded):
			return context.Cause(limited)
		case errors.Is(err, gitstore.ErrMalformed) || errors.Is(err, gitstore.ErrMissing):
			return invalidTree("Commit %s cannot be read: %v", request.Revision.Commit, err)
		default:
			return err
		}
	})
}

type checkout struct {
	Request
	fetcher *Fetcher
	clone   *clone
	// stopClock ends the fetch, so that what follows is not held to its time limit.
	stopClock func()
	// leftOut is that of the last walk.
	leftOut leftOut
	large   largeFiles
}

// archive walks twice, so that an unchanged folder costs no packing and no list of files is held.
func (c *checkout) archive(ctx context.Context, target *os.File) (Archive, error) {
	archive, err := c.describe(ctx)
	if err != nil || archive.Content == c.Unwanted {
		return archive, err
	}
	sum := sha256.New()
	bounded := &boundedWriter{to: io.MultiWriter(target, sum), limit: c.fetcher.config.Limits.ArchiveBytes}
	err = c.pack(ctx, bounded)
	archive.File, archive.Size, archive.SHA256 = target, bounded.written, hex.EncodeToString(sum.Sum(nil))
	return archive, err
}

// describe gives an Archive without its file.
func (c *checkout) describe(ctx context.Context) (Archive, error) {
	content, files := sha256.New(), 0
	err := c.walk(ctx, func(f File) error {
		if f.Mode != filemode.Dir {
			files++
		}
		_, _ = fmt.Fprintf(content, "%o %s %s\x00", f.Mode, f.Hash, f.Name)
		return c.expect(f)
	})
	if err != nil {
		return Archive{}, err
	}
	if files == 0 {
		return Archive{}, cause.Errorf(v1alpha1.PathNotFoundReason,
			"The folder %q has no file at commit %s, or %s leaves out all of them. %.300s", "/"+c.Path, c.Revision.Commit, ignore.File, c.leftOut)
	}
	return Archive{Content: hex.EncodeToString(content.Sum(nil)), LeftOut: c.leftOut.String()}, nil
}

func (c *checkout) pack(ctx context.Context, out io.Writer) error {
	buffered := bufio.NewWriterSize(out, 64<<10)
	compressed := gzip.NewWriter(buffered)
	entries, buffer := tar.NewWriter(compressed), make([]byte, 64<<10)
	defer c.large.close()
	if err := c.walk(ctx, func(f File) error { return c.addFile(ctx, entries, f, buffer) }); err != nil {
		return err
	}
	return errors.Join(entries.Close(), compressed.Close(), buffered.Flush())
}

func (c *checkout) addFile(ctx context.Context, entries *tar.Writer, f File, buffer []byte) error {
	header := &tar.Header{Typeflag: tar.TypeReg, Name: f.Name, Mode: 0o644, Size: f.size()}
	switch f.Mode {
	case filemode.Executable:
		header.Mode = 0o755
	case filemode.Symlink:
		header.Typeflag, header.Linkname, header.Mode, header.Size = tar.TypeSymlink, f.target, 0o777, 0
	case filemode.Dir:
		header.Typeflag, header.Name, header.Mode = tar.TypeDir, f.Name+"/", 0o755
	}
	switch err := entries.WriteHeader(header); {
	case err != nil || header.Size == 0:
		return err
	case f.large != nil:
		return about(c.copyLarge(ctx, entries, f.large), "File", f.Name)
	}
	_, err := io.CopyBuffer(entries, f.Content, buffer)
	return err
}

// about starts the message of an error with the file or submodule that it is about.
func about(err error, kind, name string) error {
	if err == nil {
		return nil
	}
	failure := *gitremote.Explain(err)
	failure.Message = fmt.Sprintf("%s %.200q: %s", kind, name, failure.Message)
	return &failure
}

type boundedWriter struct {
	to             io.Writer
	written, limit int64
}

func (w *boundedWriter) Write(data []byte) (int, error) {
	if w.written += int64(len(data)); w.written > w.limit {
		return 0, tooLarge("The packed folder has more than %d bytes (BUILDERMGR_MAX_ARCHIVE_SIZE). Leave files out with %s.", w.limit,
			ignore.File)
	}
	n, err := w.to.Write(data)
	if err != nil {
		return n, noRoom(err)
	}
	return n, nil
}
