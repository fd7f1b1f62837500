package runner

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// HomeFolder lies in the builds' folder. It is the home of a user who can write no other.
const HomeFolder = "_home"

// settingsFiles are where the package managers and Git look for a user's settings.
var settingsFiles = []string{
	".npmrc", ".yarnrc", ".yarnrc.yml", ".m2/settings.xml", ".m2/settings-security.xml", ".m2/toolchains.xml", ".gradle/gradle.properties",
	".gradle/init.gradle", ".config/pip/pip.conf", ".pip/pip.conf", ".condarc", ".config/go/env", ".cargo/config.toml", ".gitconfig", ".netrc",
}

func isWritable(dir string) bool {
	return filepath.IsAbs(dir) && unix.Access(dir+"/.", unix.W_OK) == nil
}

// furnishHome puts the image's settings and the build's input files where tools will look for them.
func (j *job) furnishHome(env environment) error {
	home := env["HOME"]
	if j.runner.Dir != protocol.WorkDir { // outside a pod, the user's own home is left alone
		return j.writeInputFiles(home)
	}
	if home == filepath.Join(j.runner.Dir, HomeFolder) {
		if err := j.copySettings(home); err != nil {
			return err
		}
	}
	// Java and ssh take the home from /etc/passwd, whatever HOME says.
	switch listed := j.listedHome(); {
	case listed == home:
	case listed != "/" && isWritable(listed):
		if err := j.writeInputFiles(listed); err != nil {
			return err
		}
	case !strings.Contains(env["MAVEN_OPTS"], "user.home"):
		env["MAVEN_OPTS"] = strings.TrimSpace(env["MAVEN_OPTS"] + " -Duser.home=" + home)
	}
	return j.writeInputFiles(home)
}

// copySettings takes each file from the first home of the image that has it, and lets this user read it.
func (j *job) copySettings(home string) error {
	users, _ := fs.Glob(j.runner.System, "home/*") // the pattern is well formed
	for _, name := range settingsFiles {
		for _, dir := range slices.Concat([]string{strings.Trim(j.runner.variables["HOME"], "/"), "root"}, users) {
			if content, err := fs.ReadFile(j.runner.System, path.Join(dir, name)); err == nil {
				if err := writePrivate(home, name, content); err != nil {
					return err
				}
				break
			}
		}
	}
	return nil
}

// listedHome is empty for a user that /etc/passwd lacks.
func (j *job) listedHome() string {
	users, _ := fs.ReadFile(j.runner.System, "etc/passwd")
	for line := range strings.Lines(string(users)) {
		if fields := strings.Split(line, ":"); len(fields) > 5 && fields[2] == strconv.Itoa(os.Getuid()) {
			return fields[5]
		}
	}
	return ""
}

// withWritableHome puts HOME into the builds' folder if the user cannot write the one that it names.
func (r *Runner) withWritableHome(env environment) environment {
	env = maps.Clone(env)
	if !isWritable(env["HOME"]) {
		env["HOME"] = filepath.Join(r.Dir, HomeFolder)
	}
	return env
}

func (j *job) writeInputFiles(home string) error {
	for _, input := range j.request.Inputs {
		if input.File == "" {
			continue
		}
		name := filepath.Clean(strings.TrimPrefix(input.File, "~/"))
		if !filepath.IsLocal(name) || name == "." {
			return protocol.Failf(protocol.CommandInvalid, "the build input's path %q must name a file below the home directory", input.File)
		}
		err := writePrivate(home, name, input.Value)
		if isDiskFull(err) {
			return err
		}
		if err != nil {
			return protocol.Failf(protocol.CommandInvalid, "cannot write the build input %q below %s (%v): choose another path", name, home, err)
		}
		j.inputFiles = append(j.inputFiles, filepath.Join(home, name))
	}
	return nil
}

func writePrivate(dir, name string, value []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	_ = root.Remove(name) // a file of the image would keep its mode
	return root.WriteFile(name, value, 0o600)
}
