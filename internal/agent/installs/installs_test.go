package installs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/installs"
)

func TestInstalls(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Kept installs")
}

var _ = Describe("A store", func() {
	var store installs.Store
	var runs int
	BeforeEach(func() { store, runs = installs.Store{Dir: GinkgoT().TempDir(), Notef: GinkgoWriter.Printf}, 0 })

	// provide gives the number of the run that made the folder.
	provide := func(key string, pinned bool) string {
		GinkgoHelper()
		folder := filepath.Join(GinkgoT().TempDir(), "modules")
		Expect(store.Provide(installs.Install{Key: key, Folder: folder, Pinned: pinned, Run: func() error {
			runs++
			return os.CopyFS(folder, fstest.MapFS{"run": {Data: []byte(strconv.Itoa(runs))}})
		}})).Error().To(Succeed())
		content, err := os.ReadFile(filepath.Join(folder, "run"))
		Expect(err).NotTo(HaveOccurred())
		return string(content)
	}
	age := func(key string, by time.Duration) {
		GinkgoHelper()
		Expect(os.Chtimes(filepath.Join(store.Dir, key+".tar.gz"), time.Time{}, time.Now().Add(-by))).To(Succeed())
	}

	It("keeps an install with no lock file for a day, and a locked one for good", func() {
		Expect([]string{provide("loose", false), provide("locked", true), provide("loose", false)}).To(Equal([]string{"1", "2", "1"}))
		age("loose", 25*time.Hour)
		age("locked", 25*time.Hour)
		Expect([]string{provide("loose", false), provide("locked", true)}).To(Equal([]string{"3", "2"}))
	})

	It("replaces what it has kept when asked to", func() {
		provide("a", true)
		store.Renew = true
		Expect(provide("a", true)).To(Equal("2"))
		store.Renew = false
		Expect(provide("a", true)).To(Equal("2"))
	})

	It("gives up the oldest installs past its size", func() {
		for i, key := range []string{"newer", "older"} {
			provide(key, true)
			Expect(os.Truncate(filepath.Join(store.Dir, key+".tar.gz"), 300<<20)).To(Succeed())
			age(key, time.Duration(i+1)*time.Hour)
		}
		provide("newest", true)
		Expect(fs.Glob(os.DirFS(store.Dir), "*")).To(ConsistOf("newer.tar.gz", "newest.tar.gz"))
	})
})
