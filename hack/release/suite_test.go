//go:build e2e

package main

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"
)

// TestRelease needs opm and operator-sdk, which are slow to build, so only `make validate-bundle` runs it.
func TestRelease(t *testing.T) {
	RegisterFailHandler(Fail)
	t.Chdir("../..")
	RunSpecs(t, "hack/release")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// checkout is a copy of the project at 0.1.0, before any release, with a registry of its own.
type checkout struct{ root, base string }

func newCheckout() checkout {
	GinkgoHelper()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	DeferCleanup(server.Close)
	c := checkout{GinkgoT().TempDir(), server.Listener.Addr().String() + "/op"}
	Expect(os.CopyFS(filepath.Join(c.root, "config"), os.DirFS("config"))).To(Succeed())
	source := versionLine.ReplaceAll(must(os.ReadFile(versionFile)), []byte(`var Version = "0.1.0"`))
	Expect(files{versionFile: source, ledgerFile: []byte("[]")}.write(c.root)).To(Succeed())
	return c
}

func (c checkout) run(ctx context.Context, command string, flags ...string) error {
	return run(ctx, append([]string{command, "--root", c.root, "--base", c.base}, flags...), GinkgoWriter, GinkgoWriter)
}

func (c checkout) cut(ctx context.Context, version, channels string, flags ...string) error {
	return c.run(ctx, "cut", append([]string{"--version", version, "--channels", channels}, flags...)...)
}

func (c checkout) snapshot() map[string]string {
	GinkgoHelper()
	all, tree := map[string]string{}, os.DirFS(c.root)
	Expect(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path] = string(must(fs.ReadFile(tree, path)))
		}
		return err
	})).To(Succeed())
	return all
}

func (c checkout) replace(path, old, replacement string) {
	GinkgoHelper()
	text := c.snapshot()[path]
	Expect(text).To(ContainSubstring(old))
	Expect(os.WriteFile(filepath.Join(c.root, path), []byte(strings.ReplaceAll(text, old, replacement)), 0o600)).To(Succeed())
}

func (c checkout) csv(pkg olmPackage) *olm.ClusterServiceVersion {
	GinkgoHelper()
	return must(manifests.GetBundleFromDir(filepath.Join(c.root, pkg.dir, "manifests"))).CSV
}

func (c checkout) channels(pkg olmPackage) map[string][]channelEntry {
	GinkgoHelper()
	entries := map[string][]channelEntry{}
	for _, document := range strings.Split(c.snapshot()["catalog/"+pkg.name+"/package.yaml"], "---\n")[1:] {
		var channel catalogChannel
		Expect(yaml.UnmarshalStrict([]byte(document), &channel)).To(Succeed())
		entries[channel.Name] = channel.Entries
	}
	return entries
}

func filesOf(image v1.Image) map[string]string {
	GinkgoHelper()
	contents, flattened := map[string]string{}, mutate.Extract(image)
	defer flattened.Close()
	for archive := tar.NewReader(flattened); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return contents
		}
		if must(header, err).Typeflag == tar.TypeReg {
			contents["/"+header.Name] = string(must(io.ReadAll(archive)))
		}
	}
}
