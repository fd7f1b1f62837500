package cache_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/cache"
)

func TestCache(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	RunSpecs(t, "Dependency cache")
}

const volumeBytes = 1 << 20

func write(path string, size int, text ...string) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	Expect(os.WriteFile(path, append(bytes.Repeat([]byte("x"), size), strings.Join(text, "\n")...), 0o644)).To(Succeed())
}

var _ = Describe("The cache", func() {
	var volume, home string
	var env map[string]string
	newPod := func() *cache.Cache {
		c, err := cache.New(volume, volumeBytes, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		return c
	}
	use := func(c *cache.Cache, builder string) (map[string]string, func()) {
		GinkgoHelper()
		variables, release, err := c.Use(context.Background(), builder, env)
		Expect(err).NotTo(HaveOccurred())
		return variables, release
	}
	BeforeEach(func() {
		volume, home = GinkgoT().TempDir(), GinkgoT().TempDir()
		env = map[string]string{"HOME": home}
	})

	DescribeTable("starts as a copy of the image's, and outlives the pod", func(inImage, variable, below string) {
		write(filepath.Join(home, inImage, "preloaded"), 1)
		first, _ := use(newPod(), "builder")
		dir := filepath.Join(strings.TrimPrefix(first[variable], "-Dmaven.repo.local="), below)
		Expect(dir).To(HavePrefix(volume))
		Expect(filepath.Join(dir, "preloaded")).To(BeARegularFile())
		write(filepath.Join(dir, "downloaded"), 1)
		Expect(filepath.Join(home, inImage, "downloaded")).NotTo(BeAnExistingFile())

		second, _ := use(newPod(), "builder")
		Expect(second).To(Equal(first))
		Expect(filepath.Join(dir, "downloaded")).To(BeARegularFile())
		patched, _ := use(newPod(), "patched builder")
		Expect(patched[variable]).NotTo(Equal(first[variable]))
	},
		Entry("pip", ".cache/pip", "PIP_CACHE_DIR", ""),
		Entry("npm", ".npm", "npm_config_cache", ""),
		Entry("Go's modules", "go/pkg/mod", "GOMODCACHE", ""),
		Entry("Go's builds", ".cache/go-build", "GOCACHE", ""),
		Entry("Maven", ".m2/repository", "MAVEN_OPTS", ""),
		Entry("Cargo", ".cargo/registry", "CARGO_HOME", "registry"),
	)

	It("finds the image's caches by its variables, and keeps its options, programs and settings", func() {
		env["GOPATH"], env["CARGO_HOME"], env["MAVEN_OPTS"] = home+"/first:/second", home+"/cargo", "-Xmx1g"
		write(home+"/first/pkg/mod/module", 1)
		write(home+"/cargo/bin/cargo", 1)
		write(home+"/cargo/credentials.toml", 1)
		variables, _ := use(newPod(), "builder")
		Expect(variables["GOMODCACHE"] + "/module").To(BeARegularFile())
		Expect(variables["MAVEN_OPTS"]).To(HavePrefix("-Xmx1g -Dmaven.repo.local="))
		Expect(variables["CARGO_HOME"] + "/bin/cargo").To(BeARegularFile())
		Expect(os.Readlink(variables["CARGO_HOME"] + "/credentials.toml")).To(HavePrefix(home))
	})

	It("leaves a tool alone that is off, or is set up in a file", func() {
		env["GOCACHE"] = "off"
		write(home+"/.npmrc", 0, "cache = /opt/npm")
		write(home+"/.m2/settings.xml", 0, "<settings><localRepository>/opt/m2</localRepository></settings>")
		variables, _ := use(newPod(), "builder")
		Expect(variables).To(And(HaveKey("PIP_CACHE_DIR"), Not(Or(HaveKey("GOCACHE"), HaveKey("npm_config_cache"), HaveKey("MAVEN_OPTS")))))
	})

	It("leaves in the image a cache that the volume has no room for, and says so", func(ctx context.Context) {
		write(home+"/.npm/large", volumeBytes/2)
		variables, _, err := newPod().Use(ctx, "builder", env)
		Expect(err).To(MatchError(ContainSubstring("npm: the image's own cache is too large")))
		Expect(variables).To(And(HaveKey("GOCACHE"), Not(HaveKey("npm_config_cache"))))
	})

	It("is trimmed when full, but never under a build of any pod", func(ctx context.Context) {
		one, another := newPod(), newPod()
		old, releaseOld := use(one, "old")
		variables, release := use(another, "builder")
		stale, large, small := old["GOCACHE"]+"/stale", variables["GOMODCACHE"]+"/read-only/large", variables["PIP_CACHE_DIR"]+"/small"
		write(stale, 10)
		write(small, 10)
		write(large, volumeBytes)
		Expect(os.Chmod(filepath.Dir(large), 0o555)).To(Succeed())

		full := filepath.Join(volume, "full")
		releaseOld()
		Eventually(full).Should(BeAnExistingFile())
		bypassing, _, err := another.Use(ctx, "builder", env)
		Expect(err).To(MatchError(ContainSubstring("full")))
		Expect(bypassing).To(BeEmpty())
		Expect(large).To(BeARegularFile())

		release()
		Eventually(full).ShouldNot(BeAnExistingFile())
		Expect([]string{stale, large}).To(HaveEach(Not(BeAnExistingFile())))
		Expect(small).To(BeARegularFile())
	})

	It("names a volume that cannot be written", func(ctx context.Context) {
		volume = filepath.Join(volume, "absent")
		_, release, err := newPod().Use(ctx, "builder", env)
		release()
		Expect(err).To(MatchError(ContainSubstring("must be able to write")))
	})
})
