package artifact_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

func TestArtifact(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Artifact")
}

// storedComment is the format that archives in storage have, so it must stay readable.
const storedComment = `buildermgr.dev/manifest {"version":1,"language":"Python 3.13","platforms":["linux/amd64"]}`

var storedManifest = &artifact.Manifest{Version: 1, Language: "Python 3.13", Platforms: []string{"linux/amd64"}}

func createZip(comment string, files map[string]string) []byte {
	GinkgoHelper()
	var buffer bytes.Buffer
	writer := zip.NewWriter(&buffer)
	for name, content := range files {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		Expect(err).NotTo(HaveOccurred())
		Expect(io.WriteString(entry, content)).To(Equal(len(content)))
	}
	Expect(writer.SetComment(comment)).To(Succeed())
	Expect(writer.Close()).To(Succeed())
	return buffer.Bytes()
}

func readManifest(content []byte) (*artifact.Manifest, error) {
	return artifact.ReadManifest(bytes.NewReader(content), int64(len(content)))
}

var _ = Describe("A manifest", func() {
	It("is written and read in the stored format", func() {
		Expect(storedManifest.FormatComment()).To(Equal(storedComment))
		Expect(readManifest(createZip(storedComment, map[string]string{"large": strings.Repeat("x", 1<<17)}))).To(Equal(storedManifest))
	})

	It("may have fields of a later release", func() {
		comment := strings.Replace(storedComment, "{", `{"processes":{"web":["./web"]},`, 1)
		Expect(readManifest(createZip(comment, nil))).To(Equal(storedManifest))
	})

	DescribeTable("is absent if the zip comment", func(comment string) {
		Expect(readManifest(createZip(comment, nil))).To(BeNil())
	},
		Entry("is empty", ""),
		Entry("is another tool's JSON", `{"version":1}`),
		Entry("is incomplete JSON", storedComment[:40]),
		Entry("is null", "buildermgr.dev/manifest null"),
		Entry("has an unknown version", strings.Replace(storedComment, `"version":1`, `"version":2`, 1)),
		Entry("has a malformed language", strings.Replace(storedComment, "3.13", `3.13\n\u001b[2J`, 1)),
		Entry("has a malformed platform", strings.Replace(storedComment, "amd64", strings.Repeat("a", 5000), 1)),
		Entry("has too many platforms", strings.Replace(storedComment, "[", "["+strings.Repeat(`"a/b",`, 16), 1)),
	)

	It("is absent from every truncated archive, and from the parent of a nested archive", func() {
		content := createZip(storedComment, nil)
		for size := range len(content) {
			Expect(readManifest(content[:size])).To(BeNil())
		}
		Expect(readManifest(createZip("", map[string]string{"nested.zip": string(content)}))).To(BeNil())
	})

	It("is not reported as absent after an I/O error", func() {
		Expect(artifact.ReadManifest(strings.NewReader("short"), 100)).Error().To(MatchError(io.ErrUnexpectedEOF))
	})
})

var _ = DescribeTable("IsCompatible", func(archiveLanguage, baseLanguage string, expected bool) {
	Expect(artifact.IsCompatible(archiveLanguage, baseLanguage)).To(Equal(expected))
},
	Entry(nil, "Python 3.13", "Python 3.13", true),
	Entry(nil, "Python 3.13", "Python 3.14", false),
	Entry(nil, "Python 3.13", "Python 3.12", false),
	Entry(nil, "Python 3.1", "Python 3.13", false),
	Entry(nil, "Python 3.13", "", true),
	Entry(nil, "", "Python 3.13", true),
	Entry(nil, "Node 26", "Python 3.13", true),
	Entry(nil, "Node 24", "Node 26", false),
	Entry(nil, "Java 8", "Java 21", true),
	Entry(nil, "Java 21", "Java 17", false),
	Entry(nil, "Go 1.27.0", "Go 1.27.1", false),
	Entry(nil, "Python 3.12", "Node 26 with Python 3.12", true),
	Entry(nil, "Node 20 with Python 3.12", "Python 3.12", true),
	Entry(nil, "Node 20 with Python 3.12", "Node 20 with Python 3.13", false),
)

var _ = DescribeTable("InferLanguage", func(builderLanguage, expected string) {
	Expect(artifact.InferLanguage(builderLanguage)).To(Equal(expected))
},
	Entry(nil, "", ""),
	Entry(nil, "Python 3.13", "Python 3.13"),
	Entry(nil, "Go 1.27.0", ""),
	Entry(nil, "Java 21 with Node 20 with Python 3.12", "Node 20 with Python 3.12"),
)
