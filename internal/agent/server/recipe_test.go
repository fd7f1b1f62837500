package server_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/server"
)

var _ = Describe("A build with no command", func() {
	var p *pod
	BeforeEach(func() { p = startPod(server.Options{}) })
	byRecipe := func(fallback string) protocol.Request {
		req := request(fallback)
		req.ByRecipe = true
		return req
	}

	It("takes plain files as they are, and says how to build otherwise", func() {
		status := p.build(byRecipe("/absent/build"), zipOf(files{"hello.py": "print(1)"}))
		Expect(status).To(And(haveArtifact(), HaveField("Log", And(ContainSubstring("taken as they are"), ContainSubstring("buildcmd")))))
		Expect(p.deployed("hello.py")).To(Equal("print(1)"))
	})

	It("runs the image's own program if there is one", func() {
		p.write("build", "#!/bin/sh\necho from the image"+writeOutput, 0o755)
		Expect(p.build(byRecipe(p.scratch+"/build"), script("echo from the source")).Log).To(Equal("from the image\n"))
	})

	It("finds a build.sh inside the source's only folder", func() {
		Expect(p.build(byRecipe(""), zipOf(files{"repo-main/build.sh": "echo from the source" + writeOutput}))).
			To(And(haveArtifact(), HaveField("Log", ContainSubstring("from the source"))))
	})

	It("says that an ignore file has hidden the file that calls for a recipe", func() {
		req := byRecipe("")
		req.LeftOut = "requirements.txt: .sourceignore, line 2 (*.txt)\n"
		Expect(p.build(req, zipOf(files{"hello.py": ""})).Log).
			To(ContainSubstring("requirements.txt is left out of the source by .sourceignore, line 2"))
	})
})

var _ = DescribeTable("A failure is summed up by its cause", func(log, cause string) {
	status := startPod(server.Options{}).build(request("sh -c 'cat log; exit 1'"), zipOf(files{"log": log}))
	Expect(status.Failure).To(HaveField("Message", HaveSuffix("ends with: "+cause)))
},
	Entry("for npm", "npm error code E401\nnpm error 401 Unauthorized - GET /private\nnpm error\n"+
		"npm error A complete log of this run can be found in: /root/.npm/_logs/1-debug-0.log\n",
		"npm error code E401: 401 Unauthorized - GET /private"),
	Entry("for pip", "ERROR: No matching distribution found for leaf\n\n[notice] A new release of pip is available\n",
		"ERROR: No matching distribution found for leaf"),
	Entry("for Maven", "[ERROR] Hello.java:[3,1] cannot find symbol\n[ERROR] -> [Help 1]\n[ERROR] \n[ERROR] Re-run Maven using the -X "+
		"switch\n",
		"[ERROR] Hello.java:[3,1] cannot find symbol"),
)

var _ = It("names the ignore file that hides the command's script", func() {
	req := request("scripts/build.sh")
	req.LeftOut = "scripts: .sourceignore, line 3 (scripts/)\n"
	Expect(startPod(server.Options{}).build(req, zipOf(files{"main": ""}))).
		To(failWith(protocol.CommandInvalid, "scripts is left out of the source by .sourceignore, line 3"))
})

var _ = DescribeTable("A script with CRLF builds", func(command string) {
	source := zipOf(files{"build.sh": "set -e\r\nif true; then\r\n  echo built >\"$DEPLOY_PKG\"\r\nfi\r\n"})
	Expect(startPod(server.Options{}).build(request(command), source)).To(haveArtifact())
},
	EntryDescription("as %s"), Entry(nil, "./build.sh"), Entry(nil, "sh build.sh"), Entry(nil, "sh -c 'true && ./build.sh'"),
)
