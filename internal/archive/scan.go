package archive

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
	"strings"
	"syscall"
)

const (
	maxOmitted       = 20
	leadsOutOfOutput = "a link that leads out of the output"
	leadsNowhere     = "a link to nothing"
	leadsBack        = "a link that loops"
)

// item is an entry of the zip to be written.
type item struct {
	name string
	mode fs.FileMode
	size int64
	// A file's bytes come from source, a path in the output that has no link in it, or else from script.
	source, script string
}

func fileItem(name, source string, info fs.FileInfo) item {
	it := item{name: name, source: source, size: info.Size(), mode: plainMode}
	if info.Mode()&0o111 != 0 {
		it.mode = executableMode
	}
	return it
}

// open opens the item in its folder. It does not block if a named pipe has taken the file's place.
func (it item) open(folder *os.Root) (*os.File, error) {
	file, err := folder.OpenFile(path.Base(it.source), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, outputFault(it.name, err)
	}
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() != it.size) {
		err = changed(it.name)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// scanner lists the output with its links expanded, so that limits refuse it before a byte is compressed.
// In its methods, name is a path in the zip and source is where that really is below the root.
type scanner struct {
	root     *os.Root
	location string
	// output and source are the folders below the root that may be read. source may be empty.
	output, source string
	limits         Limits
	// copies has the source of each name that a link has led to, or that lies below one.
	copies map[string]string
	// omitsModule says that a link in a node_modules was left out.
	omitsModule bool

	items   []item
	omitted []string
	// open holds the sources of the folders being scanned, outermost first.
	open                  []string
	seen, files, omitting int
	bytes, nameBytes      int64
}

func (s *scanner) scanFolder(ctx context.Context, name, source string) error {
	children, err := s.list(source)
	if err != nil {
		return outputFault(name, err)
	}
	s.open = append(s.open, source)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	for _, child := range children {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.scan(ctx, path.Join(name, child.Name()), path.Join(source, child.Name()), child); err != nil {
			return err
		}
	}
	return nil
}

// list counts what will be left out too, since links can multiply that as well.
func (s *scanner) list(source string) ([]fs.FileInfo, error) {
	dir, err := s.root.OpenFile(source, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var children []fs.FileInfo
	for {
		some, err := dir.Readdir(1024)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(children, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
			return children, nil
		}
		if err != nil {
			return nil, err
		}
		if s.seen += len(some); s.seen > s.limits.Entries {
			return nil, theOutput.tooManyEntries(s.limits)
		}
		children = append(children, some...)
	}
}

func (s *scanner) scan(ctx context.Context, name, source string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink == 0 && !s.isInPlace(name, source) {
		s.copies[name] = source
	}
	switch {
	case len(s.open) > s.limits.Depth:
		return theOutput.tooDeep(name, s.limits)
	case len(name) > maxPathBytes:
		return invalid("the path %s in $DEPLOY_PKG is longer than %d bytes; shorten it", quote(name), maxPathBytes)
	case info.Mode().IsRegular():
		return s.add(fileItem(name, source, info))
	case info.IsDir():
		if err := s.add(item{name: name + "/", mode: fs.ModeDir | folderMode}); err != nil {
			return err
		}
		return s.scanFolder(ctx, name, source)
	case info.Mode()&fs.ModeSymlink != 0:
		return s.scanLink(ctx, name, source)
	}
	s.omit(name, describeSpecial(info.Mode()))
	return nil
}

func (s *scanner) isInPlace(name, source string) bool {
	return s.output == "." && name == source ||
		len(source) == len(s.output)+1+len(name) && contains(s.output, source) && strings.HasSuffix(source, name)
}

func (s *scanner) add(it item) error {
	if it.size > s.limits.UnpackedBytes-s.bytes {
		return theOutput.tooManyBytes(it.name, s.limits)
	}
	if s.nameBytes += int64(len(it.name)); s.nameBytes > s.limits.indexBytes() {
		return theOutput.indexTooBig(s.limits)
	}
	if !it.mode.IsDir() {
		s.files++
	}
	s.bytes += it.size
	s.items = append(s.items, it)
	return nil
}

func (s *scanner) scanLink(ctx context.Context, name, source string) error {
	text, err := s.root.Readlink(source)
	if err != nil {
		return outputFault(name, err)
	}
	target, problem := s.resolve(source)
	if problem != "" {
		s.omit(name, problem)
		return s.checkOmittedLink(name, source, text, problem)
	}
	info, err := s.root.Lstat(target)
	switch {
	case err != nil:
		return outputFault(name, err)
	case info.Mode()&fs.ModeSymlink != 0:
		return changed(name)
	case slices.ContainsFunc(s.open, func(folder string) bool { return contains(target, folder) }):
		s.omit(name, leadsBack)
		return s.checkOmittedLink(name, source, text, leadsBack)
	case info.Mode().IsRegular() && (inBinFolder(name) || inBinFolder(source)):
		program := text // one of the source is in the zip only by way of the links that lead to it
		if inOutput, err := filepath.Rel(s.output, target); err == nil && filepath.IsLocal(inOutput) {
			program = strings.Repeat("../", strings.Count(name, "/")) + inOutput
		}
		script := launcher(program)
		return s.add(item{name: name, mode: executableMode, size: int64(len(script)), script: script})
	}
	return s.scan(ctx, name, target, info)
}

// resolve gives the place in the output where a link ends, or the reason why there is none.
// It reads no file: whatever it names is then opened through the root.
func (s *scanner) resolve(link string) (target, problem string) {
	absolute := filepath.Join(s.location, link)
	end, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		if _, err := os.Stat(absolute); errors.Is(err, syscall.ELOOP) {
			return "", leadsBack
		}
		return "", leadsNowhere
	}
	target, err = filepath.Rel(s.location, end)
	if err != nil || !filepath.IsLocal(target) || !contains(s.output, target) && (s.source == "" || !contains(s.source, target)) {
		return "", leadsOutOfOutput
	}
	return target, ""
}

func contains(folder, name string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

func inBinFolder(name string) bool {
	return strings.HasSuffix("/"+path.Dir(name), "/node_modules/.bin")
}

func (s *scanner) omit(name, why string) {
	if s.omitting++; s.omitting > maxOmitted {
		return
	}
	if quoted := quote(name); quoted != `"`+name+`"` {
		name = quoted
	}
	s.omitted = append(s.omitted, name+": "+why)
}

func (s *scanner) omissions() []string {
	if more := s.omitting - len(s.omitted); more > 0 {
		return append(slices.Clip(s.omitted), fmt.Sprintf("and %d more", more))
	}
	return s.omitted
}
