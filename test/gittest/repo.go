// Package gittest makes repositories with the real git, and serves them on loopback. It is for Ginkgo specs.
package gittest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Files maps names to contents. A content that starts with "#!" is executable, and one that starts with "->" is a link.
type Files map[string]string

// environment keeps the developer's own Git configuration out.
var environment = []string{
	"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Repo is a working copy whose default branch is "trunk".
type Repo struct{ Dir string }

// NewRepo makes an empty one. flags go to git init.
func NewRepo(dir string, flags ...string) Repo {
	GinkgoHelper()
	Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	repo := Repo{dir}
	repo.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=trunk"}, flags...)...)
	return repo
}

// Git runs git in the working copy, and returns its output.
func (r Repo) Git(args ...string) string {
	GinkgoHelper()
	return strings.TrimSpace(r.Feed("", args...))
}

// Feed is Git with a standard input, and with its output untrimmed.
func (r Repo) Feed(input string, args ...string) string {
	GinkgoHelper()
	command := exec.CommandContext(context.Background(), "git", args...)
	command.Dir, command.Env, command.Stdin, command.Stderr = r.Dir, environment, strings.NewReader(input), GinkgoWriter
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "git %s", strings.Join(args, " "))
	return string(output)
}

// Commit writes the files beside those that are there, and returns the commit's hash.
func (r Repo) Commit(files Files) string {
	GinkgoHelper()
	for name, content := range files {
		path, mode := filepath.Join(r.Dir, name), os.FileMode(0o644)
		Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		Expect(os.RemoveAll(path)).To(Succeed())
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			Expect(os.Symlink(target, path)).To(Succeed())
			continue
		}
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		Expect(os.WriteFile(path, []byte(content), mode)).To(Succeed())
	}
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

// AddSubmodule stages a submodule for the next Commit.
func (r Repo) AddSubmodule(path, url, commit string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Join(r.Dir, path), 0o755)).To(Succeed())
	r.Git("config", "--file=.gitmodules", "submodule."+path+".path", path)
	r.Git("config", "--file=.gitmodules", "submodule."+path+".url", url)
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
}

// LFSPointer is what Git LFS commits in place of a file that no server has.
const LFSPointer = "version https://git-lfs.github.com/spec/v1\n" +
	"oid sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae\nsize 3\n"
