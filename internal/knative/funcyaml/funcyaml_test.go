package funcyaml_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/buildermgr/builder-manager/internal/knative/funcyaml"
)

func TestFuncYAML(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "func.yaml")
}

const current = `specVersion: 0.36.0
name: hello
runtime: go
invoke: cloudevent
somethingNew: true
build:
  builder: s2i
  builderImages: {s2i: example.com/builder}
run:
  volumes: [{secret: one, path: /one}]
`

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

var _ = DescribeTable("reads the same function", func(text string) {
	Expect(funcyaml.Parse([]byte(text))).To(Equal(funcyaml.File{
		Name: "hello", Runtime: "go", CloudEvents: true,
		Build: funcyaml.Build{Builder: "s2i", BuilderImages: map[string]string{"s2i": "example.com/builder"}},
	}))
},
	Entry("as func writes it", current),
	Entry("as Notepad saves it", "\ufeff"+strings.ReplaceAll(current, "\n", "\r\n")),
	Entry("as PowerShell saves it", utf16(current)),
	Entry("before the sections", "version: 0.23.0\nname: hello\nruntime: go\ninvocation: {format: cloudevent}\nbuild: local\n"+
		"builder: s2i\nbuilderImages: {s2i: example.com/builder}\nvolumes: [{secret: one, path: /one}]\n"),
)

var _ = DescribeTable("names what is wrong", func(text, why string) {
	Expect(funcyaml.Parse([]byte(text))).Error().To(MatchError(ContainSubstring(why)))
},
	Entry("empty", "", `the name ""`),
	Entry("a merge conflict", "<<<<<<< HEAD\n"+current, "line"),
	Entry("no runtime", "name: hello", "runtime"),
	Entry("a name that is a path", "name: ../hello\nruntime: go", "no workload can have"),
	Entry("an unknown invoke", "name: hello\nruntime: go\ninvoke: grpc", "neither http nor cloudevent"),
	Entry("too large", current+strings.Repeat("#", funcyaml.MaxBytes), "limit"),
)

var _ = It("tells a value from a reference to the environment", func() {
	file, err := funcyaml.Parse([]byte("name: a\nruntime: go\nbuild: {buildEnvs: [{name: A, value: '{{env:X }}'}, {name: B}, {name: C, " +
		"value: ''}]}"))
	Expect(err).NotTo(HaveOccurred())
	Expect(file.BuildEnvs).To(HaveExactElements(HaveField("Source()", "X"), HaveField("Source()", "B"), HaveField("Source()", "")))
	Expect(file.Builder).To(Equal(funcyaml.Pack))
})

var _ = DescribeTable(".funcignore", func(name string, left bool) {
	ignored, err := funcyaml.ParseIgnored([]byte(utf16("# notes\r\n*.log\r\n/top\r\nbuild/\r\ndocs/*.md\r\n")))
	Expect(err).NotTo(HaveOccurred())
	Expect(ignored.Has(name)).To(Equal(left))
},
	Entry(nil, "deep/run.log", true), Entry(nil, "top", true), Entry(nil, "deep/top", false), Entry(nil, "deep/build", true),
	Entry(nil, "docs/a.md", true), Entry(nil, "a.md", false), Entry(nil, ".func", true), Entry(nil, "func.yaml", false),
)
