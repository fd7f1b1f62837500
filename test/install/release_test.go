//go:build e2e

package install

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/Masterminds/semver/v3"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/version"
	"github.com/buildermgr/builder-manager/test/kit"
)

// previousDir is where hack/previous-release.sh has put the release before this one.
const previousDir = "bin/previous"

// release is a version, with the images that the suite has pushed for it.
type release struct {
	version, image string
	// catalog holds this release and all before it. It is set by publishCatalogs.
	catalog string
}

var (
	previous, current release
	// skipped and latest are made up. They follow the current release in the fast channel alone.
	skipped, latest release
)

func pushOperators(ctx context.Context) {
	number, err := os.ReadFile(previousDir + "/version")
	Expect(err).NotTo(HaveOccurred())
	checkout := kit.NewCheckout(".")
	previous = release{
		version: strings.TrimSpace(string(number)), image: checkout.PushImage(ctx, "operator", ":previous", "--bin", previousDir),
	}
	current = release{version: version.Version, image: checkout.PushImage(ctx, "operator", ":current")}
	major := semver.MustParse(version.Version).Major() + 1
	skipped, latest = release{version: fmt.Sprint(major, ".0.0")}, release{version: fmt.Sprint(major, ".1.0")}
}

// publishCatalogs cuts each release anew, from its own manifests and with its own tool, so that it names the suite's registry.
func publishCatalogs(ctx context.Context) {
	const ledger = "config/manifests/releases.yaml"
	if current.catalog != "" {
		return
	}
	cut := func(checkout kit.Checkout, number, image, channels string) {
		checkout.Release(ctx, "cut", "--publish", "--version", number, "--channels", channels, "--image", image)
	}
	pushCatalog := func(checkout kit.Checkout, tag string) string {
		return checkout.PushImage(ctx, "catalog", "-catalog:"+tag, "--catalog", checkout.Path("catalog"))
	}

	old := kit.NewCheckout(previousDir + "/tree")
	old.Tool = previousDir + "/release"
	Expect(os.WriteFile(old.Path(ledger), []byte("[]"), 0o600)).To(Succeed())
	cut(old, previous.version, previous.image, "stable,fast")
	previous.catalog = pushCatalog(old, "previous")

	checkout := kit.NewCheckout(".")
	Expect(os.Rename(old.Path(ledger), checkout.Path(ledger))).To(Succeed())
	Expect(os.RemoveAll(checkout.Path("catalog"))).To(Succeed())
	Expect(os.Rename(old.Path("catalog"), checkout.Path("catalog"))).To(Succeed())
	cut(checkout, current.version, current.image, "stable,fast")
	cut(checkout, skipped.version, current.image, "fast")
	cut(checkout, latest.version, current.image, "fast")
	current.catalog = pushCatalog(checkout, "current")
}
