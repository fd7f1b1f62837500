//go:build e2e

package caches_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// listing has every name, mode, link and byte below dir.
func listing(dir string) texts {
	GinkgoHelper()
	found, tree := texts{}, os.DirFS(dir)
	Expect(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			target, _ := fs.ReadLink(tree, name)
			content, _ := fs.ReadFile(tree, name)
			found[name] = fmt.Sprint(must(entry.Info()).Mode(), " ", target, " ", string(content))
		}
		return err
	})).To(Succeed())
	return found
}

// build is what a script printed, and the files that it left.
type build struct {
	Log   string
	Code  int
	Files texts
}

var (
	beRepeated  = And(HaveField("Code", 0), HaveField("Log", And(ContainSubstring("from the cache"), Not(ContainSubstring("added ")))))
	beInstalled = And(HaveField("Code", 0), HaveField("Log", And(ContainSubstring("added "), Not(ContainSubstring("from the cache")))))
)

var _ = Describe("The agent as npm", func() {
	var source, store string
	var packages *registry

	runIn := func(ctx context.Context, dir, script string) build {
		GinkgoHelper()
		cmd := exec.CommandContext(ctx, "/bin/sh", "-ec", script)
		cmd.Dir, cmd.Env = dir, []string{
			"PATH=" + agentDir + ":" + imagePath, "BUILDERMGR_NPM_INSTALLS=" + store, "HOME=" + GinkgoT().TempDir(), "IMAGE_PATH=" + imagePath,
			"npm_config_registry=" + packages.URL, "npm_config_audit=false", "npm_config_update_notifier=false",
			"NODE_EXTRA_CA_CERTS=" + filepath.Join(dir, "index.js"), // which differs in every build
		}
		log, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			Expect(err).NotTo(HaveOccurred())
		}
		return build{string(log), cmd.ProcessState.ExitCode(), listing(dir)}
	}
	// run builds a copy of the source, as a new pod would.
	run := func(ctx context.Context, script string) build {
		GinkgoHelper()
		dir := filepath.Join(GinkgoT().TempDir(), "function")
		Expect(os.CopyFS(dir, os.DirFS(source))).To(Succeed())
		return runIn(ctx, dir, script)
	}
	edit := func(ctx context.Context, script string) {
		GinkgoHelper()
		Expect(runIn(ctx, source, "PATH=$IMAGE_PATH; "+script)).To(HaveField("Code", 0))
	}
	write := func(ctx context.Context, project manifest, first string) {
		GinkgoHelper()
		project.Name, project.Version = "function", "1.0.0"
		Expect(os.WriteFile(source+"/package.json", []byte(project.text()), 0o644)).To(Succeed())
		edit(ctx, "touch index.js\n"+first+"\nnpm install --package-lock-only --ignore-scripts")
	}
	usual := manifest{
		Dependencies: texts{"@scope/tool": "1.0.0", "leaf": "2.0.0", "portable": "1.0.0"}, Dev: texts{"other": "npm:leaf@1.0.0"},
	}
	BeforeEach(func() {
		source, store, packages = GinkgoT().TempDir(), GinkgoT().TempDir()+"/installs", startRegistry()
	})

	DescribeTable("leaves the very files that npm does, without the registry", func(ctx context.Context, saved, command string) {
		write(ctx, usual, "")
		edit(ctx, saved)
		plain := run(ctx, "PATH=$IMAGE_PATH; "+command)
		Expect(plain).To(And(beInstalled, HaveField("Files", HaveKey("node_modules/@scope/tool/node_modules/leaf/index.js"))))
		Expect(run(ctx, command)).To(And(beInstalled, HaveField("Files", plain.Files)))
		packages.Close()
		Expect(run(ctx, command+"; node_modules/.bin/tool")).
			To(And(beRepeated, HaveField("Files", plain.Files), HaveField("Log", HaveSuffix("\n1.0.0\n"))))
	},
		Entry("for npm ci", "", "npm ci --omit=dev --no-audit --no-fund"),
		Entry("for npm install", "", "npm install"),
		Entry("under another umask", "", "umask 077; npm ci"),
		Entry("of files saved on Windows", `sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' package.json package-lock.json`, "npm ci"),
	)

	It("runs npm again for each change that could matter, and for no other", func(ctx context.Context) {
		write(ctx, usual, `echo 'omit=${LEFT_OUT}' > .npmrc`)
		const before = "export LEFT_OUT=peer\n"
		Expect(run(ctx, before+"npm ci")).To(beInstalled)
		for _, changed := range []string{
			"npm ci --omit=dev", "NODE_ENV=production npm ci", "NPM_CONFIG_BIN_LINKS=false npm ci", "LEFT_OUT=dev npm ci", "umask 027; npm ci",
			"echo bin-links=false >> .npmrc; npm ci", "echo bin-links=false > ~/.npmrc; npm ci", "echo >> package.json; npm ci",
			"echo >> package-lock.json; npm ci", "BUILDERMGR_NPM_RENEW=true npm ci",
		} {
			Expect(run(ctx, before+changed)).To(beInstalled, changed)
		}
		Expect(run(ctx, before+"echo // > index.js; HOSTNAME=another npm ci")).To(beRepeated)
	})

	DescribeTable("keeps nothing, and says why,", func(ctx context.Context, project manifest, first, command, why string) {
		write(ctx, project, first)
		Expect(run(ctx, command)).To(And(HaveField("Code", 0), HaveField("Log", MatchRegexp("this install is not cached: .*"+why))))
		Expect(filepath.Glob(store + "/*")).To(BeEmpty())
	},
		Entry("of a dependency's script", manifest{Dependencies: texts{"scripted": "1.0.0"}}, "", "npm ci; test -f node_modules/scripted/made",
			`scripted/package.json has a "postinstall" script`),
		Entry("of the project's script", manifest{Dependencies: usual.Dependencies, Scripts: texts{"prepare": "cp index.js made"}}, "",
			"npm ci; test -f made", `"prepare" script`),
		Entry("of a package in a file", manifest{Dependencies: texts{"own": "file:own-1.0.0.tgz"}},
			`mkdir own; echo '{"name":"own","version":"1.0.0"}' > own/package.json; npm pack ./own`, "npm ci", "checksum for node_modules/own"),
		Entry("of a workspace", manifest{Workspaces: []string{"own"}}, `mkdir own; echo '{"name":"own"}' > own/package.json`, "npm ci",
			"checksum for node_modules/own"),
		Entry("inside a workspace", manifest{Workspaces: []string{"own"}}, `mkdir own; echo '{"name":"own"}' > own/package.json`,
			"cd own; npm ci", "above has workspaces"),
		Entry("without a lock file", usual, "", "rm package-lock.json; npm install", "no package-lock.json"),
		Entry("with an old lock file", usual, "echo lockfile-version=1 > .npmrc", "npm ci", "npm 7 or later"),
		Entry("with a lock file that is behind", usual, "", "npm pkg set dependencies.leaf=1.0.0; npm install", "npm has changed"),
		Entry("with a lock file that is not updated", usual, "", "npm pkg set dependencies.leaf=1.0.0; npm_config_save=false npm install",
			"checksum for node_modules/leaf"),
		Entry("with a lock file that is set aside", usual, "", "echo 'package-lock = false' > .npmrc; npm install", `"package-lock"`),
		Entry("beside an earlier node_modules", usual, "", "mkdir node_modules; npm ci", "node_modules already"),
		Entry("of a named package", usual, "", "npm install for-here", `given "for-here"`),
		Entry("of a dry run", usual, "", "npm_config_dry_run=true npm ci", "no list"),
	)

	It("keeps an install whose scripts are not run", func(ctx context.Context) {
		write(ctx, manifest{Dependencies: texts{"scripted": "1.0.0"}}, "")
		Expect(run(ctx, "npm ci --ignore-scripts")).To(beInstalled)
		Expect(run(ctx, "npm ci --ignore-scripts")).To(beRepeated)
	})

	It("keeps no install that a failed download has spoiled, even one that npm calls a success", func(ctx context.Context) {
		write(ctx, usual, "")
		packages.withheld.Store("leaf")
		Expect(run(ctx, "npm ci")).To(And(HaveField("Code", 1), HaveField("Log", ContainSubstring("404"))))
		packages.withheld.Store("for-here")
		Expect(run(ctx, "npm ci")).To(And(beInstalled, HaveField("Log", ContainSubstring("left out the optional package for-here"))))
		packages.withheld.Store("")
		Expect(run(ctx, "npm ci")).To(And(beInstalled, HaveField("Files", HaveKey("node_modules/for-here"))))
	})

	It("replaces a kept install that is damaged", func(ctx context.Context) {
		write(ctx, usual, "")
		whole := run(ctx, "npm ci")
		file := must(filepath.Glob(store + "/*"))[0]
		content := must(os.ReadFile(file))
		for _, length := range []int{0, len(content) / 2, len(content) - 1} {
			Expect(os.WriteFile(file, content[:length], 0o644)).To(Succeed())
			Expect(run(ctx, "npm ci")).To(And(beInstalled, HaveField("Log", ContainSubstring("unusable")), HaveField("Files", whole.Files)))
		}
		Expect(run(ctx, "npm ci")).To(beRepeated)
	})

	It("builds without a cache that it cannot write", func(ctx context.Context) {
		write(ctx, usual, "")
		Expect(os.WriteFile(store, nil, 0o644)).To(Succeed())
		Expect(run(ctx, "npm ci")).To(And(beInstalled, HaveField("Log", ContainSubstring("not cached"))))
	})

	It("hands other commands to npm, with their input and exit code, and with the image's PATH", func(ctx context.Context) {
		write(ctx, manifest{Scripts: texts{"echo": "cat; command -v npm; exit 7"}}, "")
		Expect(run(ctx, "echo input | npm run -s echo")).
			To(And(HaveField("Code", 7), HaveField("Log", And(HavePrefix("input\n"), HaveSuffix("/conda/bin/npm\n")))))
	})
})
