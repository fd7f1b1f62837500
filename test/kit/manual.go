package kit

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// CodeBlocks lists a page's blocks in one language, such as "sh".
func CodeBlocks(page, language string) (blocks []string) {
	GinkgoHelper()
	content, err := os.ReadFile(page)
	Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?) *```").FindAllStringSubmatch(string(content), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// Manual runs the documentation's commands as a reader would. The docs suite sees to it that each block has a call of Follow.
type Manual struct {
	// Root is the project's, and Dir is where the commands run.
	Root, Dir string
	// Env is added to the environment.
	Env []string
	// Replace holds pairs of a placeholder and what the reader would put there.
	Replace []string
}

// Follow runs the one block of the page that holds the text, and returns its output.
func (m Manual) Follow(ctx context.Context, page, text string) string {
	GinkgoHelper()
	var blocks []string
	Expect(CodeBlocks(filepath.Join(m.Root, page), "sh")).To(ContainElement(ContainSubstring(text), &blocks))
	Expect(blocks).To(HaveLen(1))
	script := strings.NewReplacer(m.Replace...).Replace(blocks[0])
	shell := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	shell.Dir, shell.Env = m.Dir, append(os.Environ(), m.Env...)
	output, err := shell.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s:\n%s\n%s", page, script, output)
	return string(output)
}
