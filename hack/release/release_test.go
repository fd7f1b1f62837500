//go:build e2e

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/manifests"
)

const (
	baseCSV    = "config/manifests/base/csv.yaml"
	firstEntry = "catalog/builder-manager/v0.1.0.yaml"
)

var _ = Describe("a version that has not been cut", func() {
	var c checkout
	BeforeEach(func() { c = newCheckout() })

	It("has its catalog entry follow its sources and its number", func(ctx SpecContext) {
		Expect(c.run(ctx, "catalog")).To(Succeed())
		c.replace(baseCSV, "serverless", "reworded")
		Expect(c.run(ctx, "catalog")).To(Succeed())
		Expect(c.snapshot()[firstEntry]).To(ContainSubstring("reworded"))
		c.replace(versionFile, "0.1.0", "0.1.1")
		Expect(c.run(ctx, "catalog")).To(Succeed())
		Expect(c.snapshot()).To(And(HaveKey("catalog/builder-manager/v0.1.1.yaml"), Not(HaveKey(firstEntry))))
	})

	It("picks up a new kind with its descriptors, and drops a removed one", func(ctx SpecContext) {
		c.replace("config/crd/bases/buildermgr.dev_packagebuilds.yaml", "packagebuild", "receipt")
		c.replace("config/crd/bases/buildermgr.dev_packagebuilds.yaml", " trigger:", " whyItRan:")
		Expect(c.run(ctx, "bundle")).To(Succeed())
		Expect(c.csv(packages[1]).Spec.CustomResourceDefinitions.Owned).To(ContainElement(And(
			HaveField("Name", "receipts.buildermgr.dev"),
			HaveField("SpecDescriptors", ContainElement(And(HaveField("Path", "whyItRan"), HaveField("DisplayName", "Why It Ran")))))))
		Expect(c.snapshot()).NotTo(HaveKey(HavePrefix("config/fission-bundle/manifests/packagebuilds")))
	})

	It("refuses a misspelt field of the CSV", func(ctx SpecContext) {
		c.replace(baseCSV, "minKubeVersion", "minKubVersion")
		Expect(c.run(ctx, "bundle")).To(MatchError(ContainSubstring("minKubVersion")))
	})

	It("fails validation on a mere warning", func(ctx SpecContext) {
		c.replace(baseCSV, "minKubeVersion", "# minKubeVersion")
		Expect(c.run(ctx, "bundle")).To(Succeed())
		report, err := exec.CommandContext(ctx, "hack/release/validate.sh", filepath.Join(c.root, "bundle")).CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(report)).To(And(ContainSubstring(`"passed": true`), ContainSubstring("minKubeVersion")))
	})

	It("pushes the images that the Dockerfiles describe", func(ctx SpecContext) {
		Expect(c.run(ctx, "bundle")).To(Succeed())
		Expect(c.run(ctx, "push")).To(Succeed())
		tree := c.snapshot()
		for _, pkg := range packages {
			labels, contents := map[string]string{}, map[string]string{}
			for line := range strings.Lines(tree[pkg.dir+".Dockerfile"]) {
				switch words := strings.Fields(line); {
				case strings.HasPrefix(line, "LABEL "):
					key, value, _ := strings.Cut(words[1], "=")
					labels[key] = value
				case strings.HasPrefix(line, "COPY "):
					for path, text := range tree {
						if rest, inside := strings.CutPrefix(path, words[1]+"/"); inside {
							contents[words[2]+rest] = text
						}
					}
				}
			}
			image := must(remote.Image(must(name.NewTag(c.base + pkg.imageSuffix + ":v0.1.0"))))
			Expect(must(image.ConfigFile()).Config.Labels).To(And(Equal(labels), ContainElement(pkg.name)))
			Expect(filesOf(image)).To(Equal(contents))
		}
	})

	DescribeTable("is refused, with nothing written", func(ctx SpecContext, version, channels, flag, cause string) {
		before := c.snapshot()
		Expect(c.cut(ctx, version, channels, strings.Fields(flag)...)).To(MatchError(ContainSubstring(cause)))
		Expect(c.snapshot()).To(BeComparableTo(before))
	},
		Entry("with no version", "", "stable,fast", "", "not a version"),
		Entry("with half a version", "1.2", "stable,fast", "", "not a version"),
		Entry("with a version that no tag can hold", "1.2.3+build", "stable,fast", "", "not a version"),
		Entry("with no channel", "0.1.0", "", "", "name one or more of stable, fast"),
		Entry("with an unknown channel", "0.1.0", "stable,beta", "", "name one or more of stable, fast"),
		Entry("when a channel would be empty", "0.1.0", "fast", "", "first release must be in every channel"),
		Entry("with a tag in the base", "0.1.0", "stable,fast", "--base=team/op:v1", "repository with no tag"),
		Entry("when published by tag", "0.1.0", "stable,fast", "--publish", "by digest"),
	)
})

var _ = Describe("releases", Ordered, func() {
	var c checkout
	var afterFirst map[string]string
	var operator string

	BeforeAll(func(ctx SpecContext) {
		c = newCheckout()
		operator = c.base + "@sha256:" + strings.Repeat("a", 64)
		Expect(c.cut(ctx, "0.1.0", "stable,fast")).To(Succeed())
		afterFirst = c.snapshot()
		c.replace(baseCSV, "serverless", "reworded")
		Expect(c.cut(ctx, " v0.2.0", "Fast, fast")).To(Succeed())
		Expect(c.cut(ctx, "0.10.0", "stable", "--publish", "--image", operator)).To(Succeed())
	})

	It("replace their channel's last one, and skip all older ones", func(ctx SpecContext) {
		for _, pkg := range packages {
			first := channelEntry{Name: pkg.name + ".v0.1.0", SkipRange: ">=0.0.0 <0.1.0"}
			Expect(c.channels(pkg)).To(Equal(map[string][]channelEntry{
				"stable": {first, {Name: pkg.name + ".v0.10.0", Replaces: first.Name, SkipRange: ">=0.0.0 <0.10.0"}},
				"fast":   {first, {Name: pkg.name + ".v0.2.0", Replaces: first.Name, SkipRange: ">=0.0.0 <0.2.0"}},
			}))
			Expect(c.csv(pkg)).To(And(HaveField("Name", pkg.name+".v0.10.0"), HaveField("Spec.Replaces", first.Name),
				HaveField("Annotations", HaveKeyWithValue("olm.skipRange", ">=0.0.0 <0.10.0"))))
		}
		Expect(c.snapshot()[versionFile]).To(ContainSubstring(`var Version = "0.10.0"`))
		Expect(exec.CommandContext(ctx, "bin/opm", "validate", filepath.Join(c.root, "catalog")).CombinedOutput()).To(BeEmpty())
	})

	It("name the operator and the pushed bundle by digest when published", func() {
		tree := c.snapshot()
		for _, pkg := range packages {
			repository := c.base + pkg.imageSuffix
			pushed := must(remote.Head(must(name.NewTag(repository + ":v0.10.0"))))
			Expect(tree[pkg.entryFile("0.10.0")]).To(And(
				ContainSubstring("\nimage: "+repository+"@"+pushed.Digest.String()), ContainSubstring("- image: "+operator)))
			manager := c.csv(pkg).Spec.InstallStrategy.StrategySpec.DeploymentSpecs[0].Spec.Template.Spec.Containers[0]
			Expect(manager).To(And(HaveField("Image", operator), HaveField("Env", ContainElement(HaveField("Value", operator)))))
		}
		Expect(strings.Count(tree["config/install/install.yaml"], operator)).To(Equal(2))
	})

	It("show no drift when generated again, under any base", func(ctx SpecContext) {
		before := c.snapshot()
		for _, command := range []string{"bundle", "catalog", "installer"} {
			Expect(c.run(ctx, command, "--base=elsewhere/op")).To(Succeed())
		}
		Expect(c.snapshot()).To(BeComparableTo(before))
		Expect(c.run(ctx, "push")).To(Succeed())
		Expect(c.run(ctx, "push", "--base", c.base+"-other")).To(MatchError(ContainSubstring("was released under")))
	})

	It("can be pushed by anyone as a copy under another base, but never over the original", func(ctx SpecContext) {
		own := checkout{GinkgoT().TempDir(), c.base + "-own"}
		Expect(os.CopyFS(own.root, os.DirFS(c.root))).To(Succeed())
		flags := []string{"--own-copy", "--version", "0.10.0", "--channels", "stable,fast"}
		Expect(c.run(ctx, "check", flags...)).To(MatchError(ContainSubstring("0.10.0 is already released")))
		for _, command := range []string{"check", "push", "catalog", "installer"} {
			Expect(own.run(ctx, command, flags...)).To(Succeed())
		}
		Expect(remote.Head(must(name.NewTag(own.base + "-bundle:v0.10.0")))).NotTo(BeNil())
		Expect(own.snapshot()).To(And(HaveKeyWithValue(packages[0].entryFile("0.10.0"), ContainSubstring("image: "+own.base+"-bundle:")),
			HaveKeyWithValue("config/install/install.yaml", ContainSubstring("image: "+own.base+":"))))
	})

	It("cannot be cut again, or below the last", func(ctx SpecContext) {
		for _, version := range []string{"0.10.0", "0.3.0", "0.10.0-rc.1"} {
			Expect(c.cut(ctx, version, "fast")).To(MatchError(ContainSubstring("0.10.0 is already released")))
		}
	})

	It("are laid out for the community catalogs, which lack the earlier ones", func(ctx SpecContext) {
		Expect(c.run(ctx, "operatorhub")).To(Succeed())
		for _, pkg := range packages {
			dir := filepath.Join(c.root, "dist/operatorhub/operators", pkg.name)
			Expect(os.ReadFile(filepath.Join(dir, "ci.yaml"))).To(MatchYAML("updateGraph: semver-mode"))
			Expect(must(manifests.GetBundleFromDir(filepath.Join(dir, "0.10.0"))).CSV).To(And(
				HaveField("Spec.Replaces", ""), HaveField("Spec.Maintainers", Not(BeEmpty())), HaveField("Spec.Links", Not(BeEmpty())),
				HaveField("Annotations", And(HaveKey("createdAt"), HaveKey("repository"), HaveKey("support")))))
		}
	})

	DescribeTable("cannot be followed by a CRD that OLM v1 would refuse", func(ctx SpecContext, old, changed, cause string) {
		const crd = "config/crd/bases/buildermgr.dev_gitsources.yaml"
		before := c.snapshot()
		c.replace(crd, old, changed)
		err := c.cut(ctx, "1.0.0", "stable")
		Expect(files{crd: []byte(before[crd])}.write(c.root)).To(Succeed())
		Expect(err).To(MatchError(And(ContainSubstring("gitsources.buildermgr.dev cannot be upgraded from 0.1.0"), ContainSubstring(cause))))
		Expect(c.snapshot()).To(BeComparableTo(before))
	},
		Entry("with an edited rule", ".size() <= 1", ".size() < 2", "unhandled changes"),
		Entry("with a lower bound", "maxLength: 900", "maxLength: 899", "repository.url"),
		Entry("with a field gone", " submodules:", " submodule:", "submodules"),
		Entry("with a stored version gone", "name: v1alpha1", "name: v1beta1", "v1alpha1"),
		Entry("or by none", "gitsources", "gitorigins", "no longer in the bundle"),
	)

	It("keep their entries and their pushed bundles when the sources change", func(ctx SpecContext) {
		last := packages[0].entryFile("0.10.0")
		before := c.snapshot()[last]
		c.replace(baseCSV, "reworded", "changed")
		Expect(c.run(ctx, "catalog")).To(Succeed())
		Expect(c.snapshot()).To(And(HaveKeyWithValue(last, before), HaveKeyWithValue(firstEntry, afterFirst[firstEntry])))
		for _, command := range []string{"push", "operatorhub"} {
			Expect(c.run(ctx, command)).To(MatchError(ContainSubstring("has changed since 0.10.0 was released")))
		}
	})

	It("accept an entry with Windows line ends, and refuse one that was edited or deleted", func(ctx SpecContext) {
		c.replace(firstEntry, "\n", "\r\n")
		Expect(c.run(ctx, "catalog")).To(Succeed())
		refusal := MatchError(ContainSubstring(firstEntry + " is missing or was edited"))
		c.replace(firstEntry, "serverless", "edited")
		Expect(c.run(ctx, "catalog")).To(refusal)
		Expect(os.Remove(filepath.Join(c.root, firstEntry))).To(Succeed())
		Expect(c.cut(ctx, "1.0.0", "stable")).To(refusal)
	})
})
