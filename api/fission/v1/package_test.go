package v1_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
)

func specOf(text string) *fissionv1.PackageSpec {
	spec := &fissionv1.PackageSpec{}
	Expect(json.Unmarshal([]byte(text), spec)).To(Succeed())
	return spec
}

func hashOf(framed string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(framed))) }

var _ = DescribeTable("ContentHash is Fission's",
	func(spec, sum string) { Expect(specOf(spec).ContentHash()).To(Equal("sha256:" + sum)) },
	Entry("an empty spec", `{}`, "23b548b97117ba4ecaa3099ad276638a9b2bd6b6bff6972e40225dc318827b5b"),
	Entry("a literal source", `{"source":{"type":"literal","literal":"aGVsbG8="}}`,
		"f7fba76e44186bccb2471674a516a184465cf44a7ee91af9cd888e9ca1a5c302"),
	Entry("a source, without command, Environment or deployment",
		`{"source":{"type":"url","url":"http://s"},"deployment":{"url":"http://d"},"buildcmd":"make","environment":{"name":"go"}}`,
		hashOf("6:source3:url3:url8:http://s")),
	Entry("a checksum in place of the URL", `{"source":{"type":"url","url":"http://s","checksum":{"type":"sha256","sum":"ab"}}}`,
		hashOf("6:source3:url8:checksum6:sha2562:ab")),
	Entry("an image, beside an empty source",
		`{"source":{"checksum":{}},"deployment":{"type":"oci","oci":{"image":"r/é","digest":"d","subPath":"/a/b/"}}}`,
		hashOf("10:deployment3:oci3:oci4:r/é1:d3:a/b3:url0:")),
)

var _ = DescribeTable("an archive is empty without a payload",
	func(source string, empty bool) {
		Expect(specOf(`{"source":` + source + `}`).Source.IsEmpty()).To(Equal(empty))
	},
	Entry(nil, `{"checksum":{}}`, true),
	Entry(nil, `{"type":"url","literal":"","checksum":{"sum":"ab"}}`, true),
	Entry(nil, `{"url":"http://s"}`, false),
	Entry(nil, `{"literal":"AA=="}`, false),
	Entry(nil, `{"oci":{"image":"r/i"}}`, false),
)

var _ = It("keeps a dropped literal's identity, and never sends it", func() {
	archive := fissionv1.Archive{Literal: []byte("hello")}
	archive.DropLiteral()
	archive.DropLiteral()
	Expect(archive.LiteralSum()).To(Equal(hashOf("hello")))
	Expect(archive.IsEmpty()).To(BeFalse())
	Expect(json.Marshal(archive)).To(MatchJSON(`{}`))
})

var _ = It("decodes an Environment whose podspec has the wrong shape, so that it cannot stop the watch on others", func() {
	env := &fissionv1.Environment{}
	Expect(json.Unmarshal([]byte(`{"spec":{"version":2,"builder":{"image":"i","podspec":{"containers":7}}}}`), env)).To(Succeed())
	Expect(env.HasBuilder()).To(BeTrue())
})
