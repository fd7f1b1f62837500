package released_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// goldenFile holds the values that 0.2.0 computed, compiled with Go 1.26 and its own go.mod. Clusters store such values, so a
// refactoring may change how a spec calls the product, and must not change the file.
const goldenFile = "testdata/0.2.0/golden.yaml"

// expectGolden compares each value of actual with the one under the same key in the given section of goldenFile.
func expectGolden(section string, actual map[string]string) {
	GinkgoHelper()
	content, err := os.ReadFile(goldenFile)
	Expect(err).NotTo(HaveOccurred())
	var sections map[string]map[string]string
	Expect(yaml.UnmarshalStrict(content, &sections)).To(Succeed())
	AddReportEntry(section, actual, ReportEntryVisibilityNever) // --json-report lists the values, for recording a new section
	Expect(actual).To(Equal(sections[section]), "section %q of %s", section, goldenFile)
}

func parseYAML[T any](text string) *T {
	GinkgoHelper()
	var value T
	Expect(yaml.UnmarshalStrict([]byte(text), &value)).To(Succeed())
	return &value
}

func computeSHA256(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// generateText returns size bytes that resemble source code, so that a compressor's choice of matches and blocks affects its output.
func generateText(seed byte, size int) string {
	random := rand.NewChaCha8([32]byte{seed})
	tokens := strings.Fields("def return import self value request response ( ) [ ] : = , if else for in None handler context 0 1")
	var text strings.Builder
	for text.Len() < size {
		number := random.Uint64()
		text.WriteString(tokens[number%uint64(len(tokens))])
		switch (number >> 32) % 8 {
		case 0:
			text.WriteString("\n    ")
		case 1:
			fmt.Fprintf(&text, "_%x ", number>>54)
		default:
			text.WriteString(" ")
		}
	}
	return text.String()[:size]
}

// generateNoise returns size incompressible bytes.
func generateNoise(size int) string {
	GinkgoHelper()
	content := make([]byte, size)
	Expect(rand.NewChaCha8([32]byte{}).Read(content)).To(Equal(size))
	return string(content)
}

// generateProject returns file contents by path. A file that starts with "#!" is executable.
func generateProject() map[string]string {
	files := map[string]string{
		"Procfile":                            "web: python3 main.py\n",
		"main.py":                             generateText(1, 40<<10),
		"bin/start":                           "#!/bin/sh\nexec python3 main.py\n",
		"empty.txt":                           "",
		"assets/noise.bin":                    generateNoise(200 << 10),
		"assets/zeros.bin":                    strings.Repeat("\x00", 700<<10),
		"assets/" + strings.Repeat("ж", 60):   "a long name that is not ASCII\n",
		"library/large.py":                    generateText(2, 1200<<10),
		"library-1.0.dist-info/RECORD":        "library/large.py,,\nlibrary-1.0.dist-info/RECORD,,\n",
		"node_modules/dependency/lib/main.js": generateText(3, 100<<10),
	}
	for index := range 20 {
		files[fmt.Sprintf("library/module%d.py", index)] = generateText(byte(10+index), 10+index*index*20)
	}
	return files
}

// writeFiles writes files to a new directory and returns its path. The modes do not depend on the umask.
func writeFiles(files map[string]string) string {
	GinkgoHelper()
	root := GinkgoT().TempDir()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(files[name], "#!") {
			mode = 0o755
		}
		file := filepath.Join(root, name)
		Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
		Expect(os.WriteFile(file, []byte(files[name]), mode)).To(Succeed())
		Expect(os.Chmod(file, mode)).To(Succeed())
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			Expect(os.Chmod(filepath.Join(root, dir), 0o755)).To(Succeed())
		}
	}
	return root
}

// writeTempFile writes content to a file in a new directory and returns its path.
func writeTempFile(content []byte) string {
	GinkgoHelper()
	return filepath.Join(writeFiles(map[string]string{"content": string(content)}), "content")
}
