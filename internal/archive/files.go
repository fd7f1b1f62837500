package archive

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

const (
	plainMode      fs.FileMode = 0o644
	executableMode fs.FileMode = 0o755
	folderMode     fs.FileMode = 0o755
	bufferBytes                = 128 << 10
)

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferBytes) }}

// permissions is what an archive says about a file's mode.
type permissions struct {
	executable bool
	// recorded is false where the archive's maker had no Unix mode to give.
	recorded bool
}

func permissionsOf(mode fs.FileMode) permissions {
	// Programs on Windows report 0666 for every writable file.
	return permissions{executable: mode&0o111 != 0, recorded: mode.Perm() != 0 && mode.Perm() != 0o666}
}

func looksRunnable(name string, content *bufio.Reader) bool {
	head, _ := content.Peek(len("\ufeff#!"))
	return hasAnyPrefix(head, []string{"#!", "\ufeff#!", "\x7fELF"}) || strings.EqualFold(path.Ext(name), ".sh")
}

// isFinderLitter reports whether a name is one that only macOS's Finder makes.
func isFinderLitter(parts []string) bool {
	return slices.Contains(parts, "__MACOSX") || len(parts) > 0 && parts[len(parts)-1] == ".DS_Store"
}

func hasAppleDoubleName(parts []string) bool {
	return len(parts) > 0 && strings.HasPrefix(parts[len(parts)-1], "._")
}

const appleDoubleSignature = "\x00\x05\x16\x07"

// writeFile creates the file n in dir, and records its size, hash and executable bit.
func (t *tree) writeFile(dir *os.Root, n *node, p permissions, r io.Reader) (err error) {
	content := readers.Get().(*bufio.Reader)
	defer func() { content.Reset(nil); readers.Put(content) }()
	content.Reset(&faultReader{r: r, entry: n})

	mode := plainMode
	if n.executable = p.executable || !p.recorded && looksRunnable(n.name, content); n.executable {
		mode = executableMode
	}
	file, err := dir.OpenFile(n.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	hash := sha256.New()
	n.size, err = content.WriteTo(io.MultiWriter(hash, file, t.words.inFile()))
	hash.Sum(n.sum[:0])
	return cmp.Or(err, dir.Chtimes(n.name, t.written, t.written))
}

// faultReader tells faults of reading an entry from those of writing it. Its error is sticky, so a Peek cannot lose it.
type faultReader struct {
	r     io.Reader
	entry *node
	err   error
}

func (f *faultReader) Read(p []byte) (n int, err error) {
	if f.err != nil {
		return 0, f.err
	}
	if n, f.err = f.r.Read(p); f.err != nil && !errors.Is(f.err, io.EOF) {
		f.err = readFault(f.entry.path(), f.err)
	}
	return n, f.err
}

// readFault blames the archive for a failed read, unless the disk, the context or a limit caused it.
func readFault(entry string, err error) error {
	_, ours := errors.AsType[*Error](err)
	_, disk := errors.AsType[*fs.PathError](err)
	if ours || disk || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	where := ""
	if entry != "" {
		where = " at " + quote(entry)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return invalid("the source archive is truncated%s; make or upload it again", where)
	}
	return invalid("the source archive is damaged%s (%v); make or upload it again", where, err)
}

// directoryCache keeps the last used directory of root open, since a Root opens every element of a path each time.
type directoryCache struct {
	root *os.Root
	name string
	dir  *os.Root
}

func (c *directoryCache) open(name string) (*os.Root, error) {
	if c.dir != nil && c.name == name {
		return c.dir, nil
	}
	c.close()
	// With the final dot, a named pipe in the folder's place is an error and not a wait.
	dir, err := c.root.OpenRoot(name + "/.")
	c.name, c.dir = name, dir
	return dir, err
}

func (c *directoryCache) close() {
	if c.dir != nil {
		_ = c.dir.Close()
		c.dir = nil
	}
}
