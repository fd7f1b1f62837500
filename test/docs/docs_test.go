// Package docs_test keeps the manual's tables complete and its links whole.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestDocs(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Docs")
}

const root = "../.."

func files(patterns ...string) (found []string) {
	GinkgoHelper()
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(root, pattern))
		Expect(err).NotTo(HaveOccurred())
		Expect(matches).NotTo(BeEmpty(), pattern)
		found = append(found, matches...)
	}
	return found
}

func read(paths ...string) string {
	GinkgoHelper()
	var text strings.Builder
	for _, path := range paths {
		content, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		text.Write(content)
	}
	return text.String()
}

func captured(pattern, text string) (values []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	return values
}

func missingFrom(text string, names []string) []string {
	GinkgoHelper()
	Expect(names).NotTo(BeEmpty())
	return slices.DeleteFunc(names, func(name string) bool { return regexp.MustCompile("[`/]" + name + "[`:=]").MatchString(text) })
}

var _ = Describe("the manual", func() {
	It("has every annotation", func() {
		annotations := captured(`Annotation = Prefix \+ "([a-z-]+)"`, read(files("api/v1alpha1/*.go")...))
		Expect(missingFrom(read(files("docs/configuration.md", "docs/git.md")...), annotations)).To(BeEmpty())
	})

	It("has every reason for trouble", func() {
		reasons := captured(`Reason\s+= "(\w+)"`,
			read(files("api/v1alpha1/*.go", "api/functions/*/*.go", "internal/agent/protocol/protocol.go")...))
		reasons = slices.DeleteFunc(reasons, func(reason string) bool {
			return slices.Contains([]string{"Active", "BuilderReady", "Current", "OnlyBuildsHosted", "StorageHealthy"}, reason)
		})
		Expect(missingFrom(read(files("docs/troubleshooting.md", "docs/git.md", "docs/knative.md", "docs/images.md", "docs/ci.md")...),
			reasons)).To(BeEmpty())
	})

	It("links only to pages and headings that exist", func() {
		for _, page := range files("*.md", "docs/*.md", "examples/*.md") {
			for _, link := range captured(`\]\(([^):]+)\)`, read(page)) {
				path, anchor, hasAnchor := strings.Cut(link, "#")
				target := page
				if path != "" {
					target = filepath.Join(filepath.Dir(page), path)
				}
				Expect(target).To(BeAnExistingFile(), "%s links to %s", page, link)
				if hasAnchor {
					Expect(anchorsOf(read(target))).To(ContainElement(anchor), "%s links to %s", page, link)
				}
			}
		}
	})
})

func anchorsOf(page string) (anchors []string) {
	for _, heading := range captured(`(?m)^#+ (.+)$`, page) {
		plain := regexp.MustCompile(`[^a-z0-9 -]`).ReplaceAllString(strings.ToLower(heading), "")
		anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
	}
	return anchors
}

var _ = It("names every folder of the product in the architecture", func() {
	architecture := read(filepath.Join(root, "docs/architecture.md"))
	for _, file := range files("api/*/*.go", "cmd/*/*.go", "internal/*/*.go", "internal/*/*/*.go") {
		Expect(architecture).To(ContainSubstring(filepath.Base(filepath.Dir(file)) + "/`"))
	}
})
