package server_test

import (
	"archive/zip"
	"bytes"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/server"
	"github.com/buildermgr/builder-manager/internal/artifact"
)

var _ = Describe("The manifest", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}, "PYTHON_VERSION=3.13.1") })

	DescribeTable("is in the comment, and adds no entry, for", func(command, entryName string) {
		req := request(command)
		req.ByRecipe = command == ""
		Expect(p.build(req, zipOf(files{"main.py": "print(1)"}))).To(haveArtifact())
		content := bytes.NewReader(p.artifact())
		Expect(artifact.ReadManifest(content, content.Size())).To(Equal(&artifact.Manifest{Version: 1, Language: "Python 3.13"}))
		Expect(must(zip.NewReader(content, content.Size())).File).To(HaveExactElements(HaveField("Name", entryName)))
	},
		Entry("a recipe", "", "main.py"),
		Entry("a script's directory", `sh -c 'cp -R . "$DEPLOY_PKG"'`, "main.py"),
		Entry("a script's single file", `sh -c 'cp main.py "$DEPLOY_PKG"'`, "deploy"),
	)

	It("is not added under keeparchive", func() {
		req, own := request(`sh -c 'cp own.zip "$DEPLOY_PKG"'`), zipOf(files{"main.py": ""})
		req.KeepArchive = true
		Expect(p.build(req, zipOf(files{"own.zip": string(own)}))).To(haveArtifact())
		Expect(p.artifact()).To(Equal(own))
	})
})
