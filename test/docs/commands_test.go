package docs_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/kit"
)

// block names a block of commands by its page and a text in it.
type block struct{ page, text string }

// notFollowed are the blocks that no suite runs as written, each with what stands in for that.
var notFollowed = map[block]string{
	{"README.md", "make demo"}:                      ".ci/run runs both targets",
	{"CONTRIBUTING.md", "make test"}:                ".ci/run runs the targets",
	{"docs/fission.md", "make test-fission"}:        "it starts a suite",
	{"docs/performance.md", "make bench"}:           "it starts the benchmarks",
	{"docs/releasing.md", "make release"}:           "it would rewrite the checkout; hack/release's specs cut releases in a copy",
	{"docs/releasing.md", "operator-sdk scorecard"}: "the scorecard suite runs these tests and ours",
	{"docs/install.md", "make olm-push"}:            "it would rewrite the checkout; the OLM suite pushes from a copy",
	{"docs/install.md", "catalogsource.yaml"}:       "it ends in a watch; the OLM suite applies the same files",
	{"docs/install.md", "clustercatalog.yaml"}:      "it names a placeholder image; the OLM v1 suite applies the same files",
	{"docs/install.md", "installplan"}:              "the OLM suite approves an upgrade through the API",
	{"docs/install.md", "delete subscription"}:      "the OLM suite uninstalls through the API",
	{"docs/install.md", "environment-uid"}:          "make undeploy runs the same command",
	{"docs/install.md", "install.yaml"}:             "the bundle suite compares the file with what e2e deploys",
	{"docs/install.md", "ca-bundle"}:                "the e2e suite makes the ConfigMap through the API",
	{"docs/oci.md", "ca-bundle"}:                    "the e2e suite makes the ConfigMap through the API",
	{"docs/oci.md", "push-login"}:                   "the e2e suite makes the same Secret and settings through the API",
	{"docs/fission.md", "port-forward"}:             "it leaves a process behind; the Fission suite forwards the port itself",
	{"docs/observability.md", "config/monitoring"}:  "it needs the Prometheus Operator; the monitoring suite checks each file",
}

var _ = It("has a suite run each block of commands, or says why none does", func() {
	var claimed []block
	for _, call := range regexp.MustCompile(`\.Follow\(ctx, "([^"]+)", "([^"]+)"\)`).FindAllStringSubmatch(read(files("test/*/*_test.go")...),
		-1) {
		claimed = append(claimed, block{call[1], call[2]})
	}
	for excused := range notFollowed {
		Expect(kit.CodeBlocks(filepath.Join(root, excused.page), "sh")).To(ContainElement(ContainSubstring(excused.text)), excused.page)
		claimed = append(claimed, excused)
	}
	for _, page := range files("*.md", "docs/*.md", "examples/*.md") {
		for _, commands := range kit.CodeBlocks(page, "sh") {
			Expect(slices.ContainsFunc(claimed, func(b block) bool {
				return filepath.Join(root, b.page) == page && strings.Contains(commands, b.text)
			})).To(BeTrue(), "no suite runs this block of %s:\n%s", page, commands)
		}
	}
})
