package cli

import (
	"archive/zip"
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/buildermgr/builder-manager/internal/agent/buildlog"
)

func TestCLI(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Plugin")
}

func run(ctx context.Context, args ...string) (code int, stdout, stderr string) {
	streams, _, out, errOut := genericiooptions.NewTestIOStreams()
	return Run(ctx, append([]string{"kubectl-buildermgr"}, args...), streams), out.String(), errOut.String()
}

func namesIn(tree fs.FS) (names []string) {
	GinkgoHelper()
	Expect(fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})).To(Succeed())
	return names
}

var _ = Describe("build --local", func() {
	var dir, archive string
	write := func(name, content string) {
		GinkgoHelper()
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755)).To(Succeed())
	}
	build := func(ctx context.Context, script string, flags ...string) (int, string, string) {
		write("build.sh", "#!/bin/sh\nset -e\n"+script+"\n"+`cp -R "$SRC_PKG" "$DEPLOY_PKG"`)
		return run(ctx, append([]string{"build", dir, "--local", "--command", "./build.sh", "--archive", archive}, flags...)...)
	}
	BeforeEach(func() {
		dir = filepath.Join(GinkgoT().TempDir(), "my fünction")
		archive = filepath.Join(GinkgoT().TempDir(), "out.zip")
	})

	It("builds a copy without what is ignored, and leaves the folder untouched", func(ctx context.Context) {
		write(".sourceignore", "\ufeff*.log\r\nnode_modules/\r\n!keep.log\r\n")
		write("lib/.sourceignore", "/local\n")
		for _, name := range []string{".git/HEAD", "a.log", "keep.log", "node_modules/x/index.js", "lib/local", "lib/日本語.js", "local"} {
			write(name, "x")
		}
		Expect(os.Symlink("keep.log", filepath.Join(dir, "link"))).To(Succeed())
		write("build.sh", "")
		before := namesIn(os.DirFS(dir))

		code, stdout, stderr := build(ctx, `test -L link; rm local; touch made; printf '\033[31mred\033[0m\n'`)
		Expect(code).To(BeZero(), stderr)
		Expect(stdout).To(HavePrefix("red\nWrote " + archive))
		Expect(stderr).To(MatchRegexp(`^Packed 7 files \(.*\)\.\nLeft out, as ignored: a.log, lib/local, node_modules/\. .*\n$`))
		built, err := zip.OpenReader(archive)
		Expect(err).NotTo(HaveOccurred())
		defer built.Close()
		Expect(namesIn(built)).To(ConsistOf(".sourceignore", "build.sh", "keep.log", "lib/.sourceignore", "lib/日本語.js", "link", "made"))
		Expect(namesIn(os.DirFS(dir))).To(Equal(before))
	})

	It("gives the same archive each time, even when that lies in the folder, and prints only JSON when asked", func(ctx context.Context) {
		archive = filepath.Join(dir, "out.zip")
		_, first, stderr := build(ctx, "echo a line", "-o", "json")
		_, second, _ := build(ctx, "echo a line", "-o", "json")
		Expect(first).To(And(ContainSubstring(`"sha256"`), MatchJSON(second)))
		Expect(stderr).To(ContainSubstring("a line\n"))
	})

	DescribeTable("keeps an earlier archive, and names the cause", func(ctx context.Context, script, rules string, want int, text string) {
		write(".sourceignore", rules)
		Expect(os.WriteFile(archive, []byte("earlier"), 0o600)).To(Succeed())
		code, _, stderr := build(ctx, script, "--timeout", map[bool]string{true: "100ms", false: "5m"}[want == exitTimeout])
		Expect(stderr).To(ContainSubstring(text))
		Expect(code).To(Equal(want))
		Expect(os.ReadFile(archive)).To(BeEquivalentTo("earlier"))
	},
		Entry("of a failure", "echo oops; exit 9", "", exitFailed,
			"CommandFailed: the build command exited with code 9; its log ends with: oops"),
		Entry("of a login that npm's registry refuses", `cat <<END
npm error code E401
npm error 401 Unauthorized - GET https://npm.example.com/left-pad
npm error A complete log of this run can be found in: /home/builder/.npm/_logs/debug-0.log
END
exit 1`, "", exitFailed, "401 Unauthorized - GET https://npm.example.com/left-pad"),
		Entry("of a missing output", "exit 0", "", exitFailed, "OutputMissing"),
		Entry("of a timeout", "sleep 600", "", exitTimeout, "time limit"),
		Entry("of an ignore file in UTF-16", "", "\xff\xfe*\x00\n\x00", exitError, "Save it as UTF-8"),
		Entry("of an ignore file that leaves nothing", "", "*", exitError, "leaves out all"),
	)
})

var _ = DescribeTable("Wrong usage is named, before any cluster is asked", func(ctx context.Context, line, text string) {
	code, stdout, stderr := run(ctx, append(strings.Fields(line), "--kubeconfig", filepath.Join(GinkgoT().TempDir(), "absent"))...)
	Expect(stderr).To(And(ContainSubstring(text), ContainSubstring("--help")))
	Expect(code).To(Equal(exitUsage))
	Expect(stdout).To(BeEmpty())
},
	Entry(nil, "biuld", "Did you mean"),
	Entry(nil, "build", "the folder to build"),
	Entry(nil, "build absent", "not a folder"),
	Entry(nil, "build . --local", "needs --archive"),
	Entry(nil, "build . --archive out.zip", "need --local"),
	Entry(nil, "build . --name Hello_World", "give --name"),
	Entry(nil, "build . --command a&&b", "--command"),
	Entry(nil, "build . --option build-timeout", "NAME=VALUE"),
	Entry(nil, "build . --option build-timeuot=1h", "did you mean buildermgr.dev/build-timeout?"),
	Entry(nil, "build . --option build-timeout=soon", "soon"),
	Entry(nil, "build . --secret Not_A_Name", "Not_A_Name"),
	Entry(nil, "rollback hello --to 0", "a build's number"),
	Entry(nil, "download hello --build -1", "a build's number"),
	Entry(nil, "wait hello -o xml", "json or yaml"),
	Entry(nil, "wait hello --timeout soon", "--timeout"),
	Entry(nil, "wait hello --for pods", "must be build or rollout"),
	Entry(nil, "logs", "the name of a Package"),
	Entry(nil, "rebuild hello --env python", "either"),
)

var _ = It("picks one build's lines from a pod's log", func() {
	podLog := buildlog.Started("old") + "[hello] earlier\n" + buildlog.Ended("old") + buildlog.Started("new") + "[hello] one\n[hello-2] " +
		"other\n" +
		"[hello] " + buildlog.Ended("new") + "[hello] builder: succeeded\n" + buildlog.Ended("new") + "[hello] later\n"
	var picked bytes.Buffer
	Expect(pickLines(&picked, strings.NewReader(podLog), "hello", "new")).To(Equal(2))
	Expect(picked.String()).To(Equal("one\n" + buildlog.Ended("new")))
})
