package npm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/buildermgr/builder-manager/internal/digest"
)

const (
	manifestFile = "package.json"
	// keyFormat changes with whatever decides what is kept, or how.
	keyFormat = "1"
)

var (
	installCommands = []string{"ci", "clean-install", "install", "i"}
	// lockFiles are in the order of npm's preference.
	lockFiles = []string{"npm-shrinkwrap.json", "package-lock.json"}
)

// These are compiled where they are used, since the agent starts often and is rarely npm.
const (
	plainOption = `^(-[sq]|--(omit=dev|include=dev|only=prod(uction)?|production|ignore-scripts|legacy-peer-deps|` +
		`(prefer-)?offline|no-(audit|fund|progress|color)|(audit|fund|progress)=false|silent|quiet|loglevel=\w+))$`
	// An unclearSetting sets the lock file aside, or leads to other settings, projects or platforms.
	unclearSetting = `(?im)^[^\w;#]*(?:npm_config_)?(package.lock|shrinkwrap|userconfig|globalconfig|prefix|workspaces?|os|cpu|libc)\b`
	// A relevantVariable can change what npm installs.
	relevantVariable = `(?i)^(npm_config_.*|NODE_ENV|NODE_OPTIONS)$`
)

// install is one call of npm in the working folder.
type install struct {
	program string
	args    []string
	// manifest and lock are as they were before the call.
	manifest, lock []byte
	// key covers all that decides the result.
	key string
}

// describe fails with the reason why the call's result may depend on more than it can name.
func describe(program string, args []string) (*install, error) {
	plain := regexp.MustCompile(plainOption)
	if i := slices.IndexFunc(args[1:], func(arg string) bool { return !plain.MatchString(arg) }); i >= 0 {
		return nil, fmt.Errorf("npm is given %q", args[1+i])
	}
	if err := checkFolder(); err != nil {
		return nil, err
	}
	in := &install{program: program, args: args}
	var err error
	if in.manifest, in.lock, err = readProject(); err != nil {
		return nil, err
	}
	node, err := lookPath("node")
	if err != nil {
		return nil, err
	}
	if node, err = filepath.EvalSymlinks(node); err != nil {
		return nil, err
	}
	settings, err := readSettings(filepath.Dir(filepath.Dir(node)))
	if err != nil {
		return nil, err
	}
	umask := syscall.Umask(0)
	syscall.Umask(umask)
	in.key = digest.Of(keyFormat, runtime.GOARCH, fmt.Sprint(umask), identify(program), identify(node), digest.Of(args...),
		string(in.manifest), string(in.lock), digest.Of(settings...))
	return in, nil
}

func checkFolder() error {
	if exists(ModulesDir) {
		return errors.New("there is a node_modules already")
	}
	dir, err := syscall.Getwd() // without links, as npm sees it
	for err == nil && dir != "/" {
		dir = filepath.Dir(dir)
		if above, _ := os.ReadFile(filepath.Join(dir, manifestFile)); bytes.Contains(above, []byte(`"workspaces"`)) {
			return errors.New("a folder above has workspaces")
		}
	}
	return err
}

func readProject() (manifest, lock []byte, err error) {
	i := slices.IndexFunc(lockFiles, exists)
	if i < 0 {
		return nil, nil, errors.New("there is no package-lock.json")
	}
	if lock, err = os.ReadFile(lockFiles[i]); err != nil {
		return nil, nil, err
	}
	manifest, err = os.ReadFile(manifestFile)
	return manifest, lock, err
}

// readSettings gives npm's files of settings, and the variables that it reads or that they name.
func readSettings(nodePrefix string) (settings []string, err error) {
	const global = "etc/npmrc"
	for _, file := range []string{
		".npmrc", filepath.Join(os.Getenv("HOME"), ".npmrc"),
		filepath.Join("/", os.Getenv("DESTDIR"), nodePrefix, global), filepath.Join("/", os.Getenv("PREFIX"), global),
	} {
		content, err := os.ReadFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		settings = append(settings, string(content))
	}
	files, relevant := strings.Join(settings, "\n"), regexp.MustCompile(relevantVariable)
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if name, _, _ := strings.Cut(variable, "="); relevant.MatchString(name) || strings.Contains(files, "${"+name) {
			settings = append(settings, variable)
		}
	}
	if found := regexp.MustCompile(unclearSetting).FindStringSubmatch(strings.Join(settings, "\n")); found != nil {
		return nil, fmt.Errorf("npm's settings have %q", found[1])
	}
	return settings, nil
}

// identify tells apart the image's program and one that a build has installed.
func identify(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return program
	}
	return fmt.Sprint(program, " ", info.Size(), " ", info.ModTime().Unix())
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
