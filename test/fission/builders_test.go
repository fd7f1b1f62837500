//go:build e2e

package fission_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

// noNetwork keeps the package managers to the dependencies that lie in the source.
var noNetwork = []string{
	"--builder-env", "PIP_NO_INDEX=true", "--builder-env", "GOPROXY=off",
	"--builder-env", "npm_config_offline=true", "--builder-env", "npm_config_audit=false",
}

func pythonSource() kit.Files {
	const wheel, info = "greeter-1.0-py3-none-any.whl", "greeter-1.0.dist-info/"
	return kit.Files{
		"hello.py":         "import greeter\n\ndef main():\n    return greeter.WORD\n",
		"requirements.txt": "./" + wheel + "\n",
		wheel: string(kit.Zip(kit.Files{
			"greeter.py":      "WORD = 'python'\n",
			info + "METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n",
			info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			info + "RECORD":   "greeter.py,,\n" + info + "METADATA,,\n" + info + "WHEEL,,\n" + info + "RECORD,,\n",
		})),
	}
}

// nodeSource makes npm write links, for the folder and in .bin. Fission's function pods refuse an archive that has any.
func nodeSource() kit.Files {
	return kit.Files{
		"package.json": `{"name": "hello", "private": true, "dependencies": {"greeter": "file:./greeter"}}`,
		"hello.js": `const { execFileSync } = require("child_process");
module.exports = async () => ({ status: 200, body: require("greeter") + " " + execFileSync(__dirname + "/node_modules/.bin/greet") });
`,
		"greeter/package.json": `{"name": "greeter", "version": "1.0.0", "bin": {"greet": "greet.js"}}`,
		"greeter/index.js":     `module.exports = "node";`,
		"greeter/greet.js":     "#!/usr/bin/env node\nconsole.log(require('./index.js').toUpperCase());\n",
	}
}

func goSource() kit.Files {
	return kit.Files{
		"go.mod": "module example.com/hello\n\ngo 1.22\n\nrequire example.com/greeter v0.0.0\n\nreplace example.com/greeter => ./greeter\n",
		"hello.go": `package main

import (
	"fmt"
	"net/http"

	"example.com/greeter"
)

func Handler(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, greeter.Word) }
`,
		"greeter/go.mod":     "module example.com/greeter\n\ngo 1.22\n",
		"greeter/greeter.go": "package greeter\n\nconst Word = \"go\"\n",
	}
}

func binarySource() kit.Files {
	return kit.Files{"build.sh": "#!/bin/sh\necho 'echo binary' >" + shellEntry + "\n", "README": "The build writes the entry point.\n"}
}

var _ = Describe("Builders", Label("builders"), func() {
	BeforeEach(takeOver)

	DescribeTable("run the stock build script, and the stock runtime serves the result",
		func(ctx context.Context, images *language, source func() kit.Files, entry, answer string) {
			a := newApp()
			a.createEnvironment(ctx, *images, noNetwork...)
			Expect(a.environment(ctx).Spec.Builder.Command).To(Equal("build"))
			pkg := a.build(ctx, "source", source())
			fn := a.expose(ctx, pkg, poolmgr, poolmgr, entry)
			awaitFollowing(ctx, fn, pkg)
			awaitAnswer(ctx, fn, answer)

			By("building again, in the same pod")
			builders := a.builders(ctx)
			cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
			succeeded := HaveField("Status.Result", v1alpha1.ResultSucceeded)
			Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(HaveExactElements(succeeded, succeeded))
			Expect(cluster.Builds(ctx, pkg)).To(HaveEach(HaveField("Status.Pod", HaveSuffix(builders[0].Name))))
			Consistently(a.builders, 3*time.Second).WithArguments(ctx).Should(HaveExactElements(HaveField("UID", builders[0].UID)))
		},
		Entry("Python", &python, pythonSource, "hello.main", "python"),
		Entry("Node", &node, nodeSource, "hello", "node NODE"),
		Entry("Go", &golang, goSource, "Handler", "go"),
		Entry("binary", &binary, binarySource, shellEntry, "binary"),
	)

	DescribeTable("follow a recipe in a plain image, and the stock runtime serves the result",
		func(ctx context.Context, images *language, fixture string, source func() kit.Files, entry, answer string) {
			plain, err := fixtures.Push(ctx, kit.Registry(), fixture)
			Expect(err).NotTo(HaveOccurred())
			a := newApp()
			a.createEnvironment(ctx, language{images.runtime, plain}, noNetwork...)
			env := a.environment(ctx)
			cluster.Edit(ctx, env, func() { env.Spec.Builder.Command = "" }) // the CLI always writes one
			pkg := a.build(ctx, "source", source())
			Expect(a.fission(ctx, "package", "info", "--name", pkg.Name)).To(ContainSubstring("the recipe for"))
			awaitAnswer(ctx, a.expose(ctx, pkg, poolmgr, poolmgr, entry), answer)
		},
		Entry("Python", &python, "python", pythonSource, "hello.main", "python"),
		Entry("Node", &node, "node", nodeSource, "hello", "node NODE"),
	)

	It("hand the function pod the very file that was built, with keeparchive", func(ctx context.Context) {
		a := newShellApp(ctx, "--keeparchive")
		pkg := a.build(ctx, "source", kit.Files{"script": "echo kept\n", "build.sh": `cp script "$DEPLOY_PKG"`})
		Expect(fissionStorage(ctx, masterKey(ctx)).Deployed(ctx, pkg)).To(BeEquivalentTo("echo kept\n"))
		a.expectServed(ctx, pkg, "kept")
	})

	It("run in a separate builder namespace, and go with their Environment", Label("builder-namespace"), func(ctx context.Context) {
		namespace := cluster.NewNamespace(ctx, nil)
		cluster.Reconfigure(ctx, map[string]string{"FISSION_BUILDER_NAMESPACE": namespace})
		a := newShellApp(ctx)
		pkg := a.build(ctx, "source", largeGreeting("apart"))
		Expect(a.builders(ctx)).To(HaveExactElements(HaveField("Namespace", namespace)))
		a.expectServed(ctx, pkg, "apart")

		a.fission(ctx, "env", "delete", "--name", a.name, "--force")
		Eventually(a.builderMakers).WithArguments(ctx).Should(BeEmpty())
	})
})
