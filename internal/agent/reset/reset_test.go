package reset

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/moby/sys/mountinfo"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func TestReset(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reset")
}

func filesUnder(root string) (names []string) {
	GinkgoHelper()
	Expect(fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})).To(Succeed())
	return names
}

var _ = Describe("A snapshot", func() {
	var root, outside string
	var noted *snapshot
	var image []string
	shell := func(ctx context.Context, script string) {
		GinkgoHelper()
		command := exec.CommandContext(ctx, "sh", "-ec", script)
		command.Dir, command.Env = root, append(os.Environ(), "OUTSIDE="+outside)
		Expect(command.CombinedOutput()).To(BeEmpty())
	}
	BeforeEach(func(ctx context.Context) {
		root, outside = GinkgoT().TempDir(), GinkgoT().TempDir()
		shell(ctx, `mkdir -p tmp home lib/__pycache__ usr var/volume go/cache; touch lib/os.py usr/re.py go/cache/old $OUTSIDE/file
			echo old > lib/tool; echo old > hosts; touch lib/io.py lib/__pycache__/io.c.pyc; ln -s lib link; sleep 0.02`)
		var err error
		noted, err = takeSnapshot(root, spared{
			mounts: []string{root + "/var/volume", root + "/hosts"},
			caches: []string{root + "/home/.cache/pip", root + "/home/.npm", root + "/go/cache"},
		})
		Expect(err).NotTo(HaveOccurred())
		image = filesUnder(root)
	})

	DescribeTable("removes what was added", func(ctx context.Context, script string, lasting ...string) {
		shell(ctx, script)
		Expect(noted.restore()).To(Succeed())
		Expect(filesUnder(root)).To(ConsistOf(append(image, lasting...)))
		Expect(filesUnder(outside)).To(ConsistOf("file"))
		Expect(noted.restore()).To(Succeed())
	},
		Entry("anywhere", "mkdir -p tmp/build/a new; touch tmp/build/a/b home/.npmrc lib/dep new/file"),
		Entry("in a folder that it made read-only", "mkdir tmp/a; touch tmp/a/b; chmod 500 tmp/a"),
		Entry("but not what a link points to", "ln -s $OUTSIDE tmp/link; ln -s $OUTSIDE home/.cache; ln -s $OUTSIDE home/.npm"),
		Entry("but not in a mount", "touch var/volume/data var/other", "var/volume/data"),
		Entry("and lets a mounted file be written anew with the same content", "echo old > hosts; touch tmp/a"),
		Entry("and lets the bytecode of the image be renewed", "echo new > tmp/a; mv tmp/a lib/__pycache__/io.c.pyc"),
		Entry("but not in a cache", "mkdir -p home/.cache/pip; touch home/.cache/pip/wheel home/.cache/other; echo new > go/cache/old",
			"home/.cache/pip/wheel"),
		Entry("but not the bytecode of the image's own modules",
			"mkdir usr/__pycache__; touch lib/dep.py lib/__pycache__/dep.c.pyc lib/__pycache__/os.c.pyc usr/__pycache__/re.c.pyc usr/__pycache__/x",
			"lib/__pycache__/os.c.pyc", "usr/__pycache__/re.c.pyc"),
	)

	DescribeTable("removes nothing, and names the place", func(ctx context.Context, script, complaint string) {
		shell(ctx, script+"; touch tmp/added")
		Expect(noted.restore()).To(MatchError(ContainSubstring(complaint)))
		Expect(filepath.Join(root, "tmp/added")).To(BeARegularFile())
	},
		Entry("of a write that keeps the size and the time", "touch -r lib/tool tmp/t; echo new > lib/tool; touch -r tmp/t lib/tool",
			"lib/tool was changed"),
		Entry("of a mounted file with other content", "echo new > hosts", "hosts was changed"),
		Entry("of a new mode", "chmod 700 lib", "lib was changed"),
		Entry("of a link that points elsewhere", "rm link; ln -s usr link", "link was changed"),
		Entry("of a removed file", "rm lib/os.py", "lib was removed"),
		Entry("of a folder that was moved with its mount", "mv var moved", "was removed"),
	)
})

var _ = DescribeTable("A builder container is known", func(program, dir, agentOptions string, workIsMounted, want bool) {
	mounts := []*mountinfo.Info{{Mountpoint: "/", Options: "rw"}}
	if agentOptions != "" {
		mounts = append(mounts, &mountinfo.Info{Mountpoint: protocol.AgentDir, Options: agentOptions})
	}
	if workIsMounted {
		mounts = append(mounts, &mountinfo.Info{Mountpoint: protocol.WorkDir, Options: "rw"})
	}
	Expect(isBuilderContainer(program, dir, mounts)).To(Equal(want))
},
	Entry("by the operator's program and both its volumes", "/.buildermgr/agent", "/packages", "ro,relatime", true, true),
	Entry("not by another program in it", "/tmp/kubectl-buildermgr", "/packages", "ro", true, false),
	Entry("not by the folders alone", "/.buildermgr/agent", "/packages", "", false, false),
	Entry("not by a volume that can be written", "/.buildermgr/agent", "/packages", "rw,errors=remount-ro", true, false),
	Entry("not without the builds' volume", "/.buildermgr/agent", "/packages", "ro", false, false),
	Entry("not with another folder for builds", "/.buildermgr/agent", "/tmp/work", "ro", true, false),
)

var _ = It("Outside a builder container, only the builds' folder is noted, whatever is asked for", func() {
	baseline, err := New(Options{Dir: GinkgoT().TempDir(), Container: true})
	Expect(err).NotTo(HaveOccurred())
	Expect(baseline.container()).To(BeNil())
})
