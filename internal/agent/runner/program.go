package runner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/agent/process"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
	"github.com/buildermgr/builder-manager/internal/archive"
)

const (
	utf8BOM = "\ufeff"
	// headBytes is how much of a file tells a script from a binary, and shows its line ends.
	headBytes = 4096
	// maxMendBytes bounds a script that is rewritten in memory.
	maxMendBytes = 8 << 20
	// maxHintWords bounds how many words of the command are tried as names of scripts.
	maxHintWords = 32
)

func (j *job) workDir() string {
	if j.source.IsDir {
		return j.paths.source
	}
	return j.runner.Dir
}

func (j *job) inWorkDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(j.workDir(), path)
}

// handleOnlyFolder makes a lone folder the source if the program is in it. Otherwise
// the folder may be meant, as a Python package is, so it is only pointed out.
func (j *job) handleOnlyFolder() error {
	folder := j.source.OnlyFolder
	if folder == "" || j.request.Source.Root != "" || j.request.Source.WorkDir != "" {
		return nil
	}
	program := j.programIn(filepath.Join(j.paths.source, folder))
	if program == "" {
		hint := fmt.Sprintf("the whole source is inside the folder %q; to build in that folder, "+
			"annotate the Package with buildermgr.dev/source-root: auto", folder)
		j.log.Notef("%s", hint)
		j.hints = append(j.hints, hint)
		return nil
	}
	j.log.Notef("building inside %q, the source's only folder, because %s is there", folder, program)
	if err := os.Rename(j.paths.source, j.paths.staging); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(j.paths.staging, folder), j.paths.source); err != nil {
		return err
	}
	return archive.RemoveAll(j.paths.staging)
}

// programIn names what the build would start from in a folder, and would not find outside it. It is empty if there is none.
func (j *job) programIn(folder string) string {
	if j.words == nil {
		return strings.Join(recipe.Evidence(os.DirFS(folder)), " and ")
	}
	program := j.words[0]
	if strings.Contains(program, "/") && filepath.IsLocal(program) && !isFile(j.inWorkDir(program)) && isFile(filepath.Join(folder, program)) {
		return program
	}
	return ""
}

// resolveCommand finds the program and makes it fit to start, or says why it is not.
func (j *job) resolveCommand(env environment) (process.Command, error) {
	path, err := j.findProgram(env["PATH"])
	if err != nil {
		return process.Command{}, err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && within(j.paths.unpacked, target) {
		if err := j.mend(target, j.words[0]); err != nil {
			return process.Command{}, err
		}
	}
	command := process.Command{Path: path, Args: j.words, Env: env.list()}
	name, head := j.words[0], readHead(path)
	switch {
	case !isExecutable(path):
		return command, invalid("%s may not be executed by user %d: give it the execute bit, on a volume that allows it", path, os.Getuid())
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		return command, invalid("%s is saved as UTF-16: save it as UTF-8 with LF line ends", name)
	case !isText(head):
		return command, nil
	case savedOnWindows(head):
		return command, invalid("%s has Windows line ends (CRLF) or a byte order mark: save it as plain UTF-8 with LF line ends", name)
	case bytes.HasPrefix(head, []byte("#!")):
		return command, j.checkInterpreter(head, env["PATH"])
	}
	if command.Path = j.lookPath("sh", env["PATH"]+":/bin"); command.Path == "" {
		return command, invalid("%s has no #! line, and the builder image has no sh to run it with: add a #! line", name)
	}
	j.log.Notef("%s has no #! line, so sh runs it", name)
	command.Args = append([]string{"sh", path}, j.words[1:]...)
	return command, nil
}

func invalid(format string, args ...any) error {
	return protocol.Failf(protocol.CommandInvalid, format, args...)
}

func (j *job) findProgram(searchPath string) (string, error) {
	name := j.words[0]
	if !strings.Contains(name, "/") {
		if path := j.lookPath(name, searchPath); path != "" {
			return path, nil
		}
		if isFile(filepath.Join(j.paths.source, j.source.OnlyFolder, name)) {
			return "", invalid("%q was not found in the builder image's PATH, but the source has it: write ./%s", name, name)
		}
		return "", invalid("%q was not found in the builder image's PATH (%s): correct the build command, or the image", name, searchPath)
	}
	path := j.inWorkDir(name)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return path, nil
	case err == nil:
		return "", invalid("%s is a folder or a device, not a program: correct the build command", name)
	case errors.Is(err, os.ErrPermission):
		return "", invalid("%s is in a folder that user %d may not enter: mend the builder image", name, os.Getuid())
	case filepath.IsAbs(name):
		return "", invalid("%s was not found in the builder image: correct the Package's buildcmd or the Environment's builder.command", name)
	case !j.source.IsDir:
		return "", invalid("%s was not found: the source is a single file, not an archive, and lies at $SRC_PKG", name)
	}
	return "", invalid("%s was not found in the source: check its name and case, and that the archive includes it", name)
}

// lookPath prefers a file that can be executed, and gives "" if there is none at all.
func (j *job) lookPath(name, searchPath string) string {
	fallback := ""
	for _, dir := range filepath.SplitList(searchPath) {
		switch path := j.inWorkDir(filepath.Join(dir, name)); {
		case !isFile(path):
		case isExecutable(path):
			return path
		case fallback == "":
			fallback = path
		}
	}
	return fallback
}

// mend gives a program of the source what saving or zipping it on Windows took away.
func (j *job) mend(path, name string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	head := readHead(path)
	readByShell := name != j.words[0] && isText(head) && bytes.Contains(head, []byte("\r\n"))
	rewrite := (savedOnWindows(head) || readByShell) && info.Size() <= maxMendBytes
	if !rewrite && isExecutable(path) {
		return nil
	}
	if err := os.Chmod(path, info.Mode()|0o755); err != nil || !rewrite {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	j.log.Notef("%s has Windows line ends (CRLF) or a byte order mark, which were removed for this build", name)
	return os.WriteFile(path, bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(utf8BOM)), []byte("\r\n"), []byte("\n")), 0)
}

func (j *job) checkInterpreter(head []byte, searchPath string) error {
	line, _, _ := bytes.Cut(head[len("#!"):], []byte("\n"))
	words := strings.Fields(string(line))
	const missing = "%s needs the interpreter %q, which the builder image does not have: change its #! line, or the image"
	switch {
	case len(words) == 0:
		return invalid("the #! line of %s names no interpreter: write #!/bin/sh", j.words[0])
	case !isFile(j.inWorkDir(words[0])):
		return invalid(missing, j.words[0], words[0])
	case filepath.Base(words[0]) == "env" && len(words) == 2 && !strings.ContainsAny(words[1], "-=/"):
		if j.lookPath(words[1], searchPath) == "" {
			return invalid(missing, j.words[0], words[1])
		}
	}
	return nil
}

var shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "busybox", "env"}

// mendNamedScripts treats the scripts in "sh build.sh" and "sh -c ./build.sh" as the one in "./build.sh".
func (j *job) mendNamedScripts() error {
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`;&|"'`, r) }
	words := strings.FieldsFunc(strings.Join(j.words[1:], " "), endsWord)
	expand := strings.NewReplacer("$SRC_PKG", j.paths.source, "${SRC_PKG}", j.paths.source).Replace
	for i, word := range slices.Concat(j.words[1:min(len(j.words), maxHintWords)], words[:min(len(words), maxHintWords)]) {
		path, err := filepath.EvalSymlinks(j.inWorkDir(expand(word)))
		head := readHead(path)
		isScript := filepath.Ext(word) == ".sh" || bytes.HasPrefix(bytes.TrimPrefix(head, []byte(utf8BOM)), []byte("#!")) || i == 0
		switch {
		case err != nil || !isText(head) || !savedOnWindows(head) && !bytes.Contains(head, []byte("\r\n")):
		case isScript && slices.Contains(shells, filepath.Base(j.words[0])) && within(j.paths.unpacked, path):
			if err := j.mend(path, word); err != nil {
				return err
			}
		case isScript && !slices.ContainsFunc(j.hints, func(hint string) bool { return strings.HasPrefix(hint, word) }):
			j.hints = append(j.hints, word+" has Windows line ends (CRLF) or a byte order mark, which shells misread; save it with LF")
		}
	}
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isExecutable(path string) bool { return unix.Access(path, unix.X_OK) == nil }

// readHead gives nil for what is not a readable file.
func readHead(path string) []byte { return readStart(path, headBytes) }

func readStart(path string, most int64) []byte {
	if !isFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, most))
	return head
}

func isText(head []byte) bool { return head != nil && bytes.IndexByte(head, 0) < 0 }

func savedOnWindows(head []byte) bool {
	line, _, _ := bytes.Cut(head, []byte("\n"))
	return isText(head) && (bytes.HasPrefix(line, []byte(utf8BOM)) || bytes.HasSuffix(line, []byte("\r")))
}
