package kit

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Checkout is a copy of what releases are made from, in which a suite can cut its own.
// Its methods need the project's root as the working directory.
type Checkout struct {
	Dir string
	// Base is the repository after which its images are named. It is new, since nodes keep an image that they have.
	Base string
	// Tool is the program that hack/release builds.
	Tool string
}

// NewCheckout copies a project's folder. The copy lasts until the spec or container ends.
func NewCheckout(root string) Checkout {
	GinkgoHelper()
	checkout := Checkout{GinkgoT().TempDir(), Registry() + "/builder-manager-" + time.Now().UTC().Format("20060102-150405"), "bin/release"}
	for _, dir := range []string{"config", "catalog", "internal/version"} {
		Expect(os.CopyFS(checkout.Path(dir), os.DirFS(filepath.Join(root, dir)))).To(Succeed())
	}
	return checkout
}

// Path locates a file of the copy.
func (c Checkout) Path(name string) string { return filepath.Join(c.Dir, name) }

// Release runs a command of hack/release in the copy.
func (c Checkout) Release(ctx context.Context, command string, flags ...string) {
	GinkgoHelper()
	Run(ctx, c.Tool, append([]string{command, "--root", c.Dir, "--base", c.Base}, flags...)...)
}

// PushImage runs a recipe of hack/image for ARCHES, pushes to Base plus the suffix, and returns the image by digest.
func (c Checkout) PushImage(ctx context.Context, recipe, suffix string, flags ...string) string {
	GinkgoHelper()
	platforms := "linux/" + strings.Join(strings.Fields(cmp.Or(os.Getenv("ARCHES"), runtime.GOARCH)), ",linux/")
	return strings.TrimSpace(Run(ctx, "bin/image", append([]string{recipe, c.Base + suffix, "--platform", platforms}, flags...)...))
}
