//go:build e2e

package e2e_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
)

var _ = Describe("With a private registry", Label("oci"), Ordered, ContinueOnFailure, func() {
	const publishedPrefix = "nodes.example/mirror"
	var (
		private *registry.Registry
		env     *fissionv1.Environment
	)
	repositoryOf := func(pkg *fissionv1.Package) string {
		return private.Host + "/functions/" + pkg.Namespace + "/" + pkg.Name
	}
	pushedImage := func(pkg *fissionv1.Package) name.Digest {
		GinkgoHelper()
		Expect(pkg).To(kit.HaveCondition(fissionv1.OCIPublishedCondition, metav1.ConditionTrue, fissionv1.OCIPublishedReason))
		return private.Local(repositoryOf(pkg) + "@" + pkg.Spec.Deployment.OCI.Digest).(name.Digest)
	}
	pushedFiles := func(ctx context.Context, pkg *fissionv1.Package) kit.Files {
		GinkgoHelper()
		return filesOfImage(ctx, private, pushedImage(pkg))
	}
	withLogin := func(name, secret string) *fissionv1.Package {
		return kit.Annotated(scripted(env, name, ""), v1alpha1.RegistrySecretAnnotation, secret)
	}

	BeforeAll(func(ctx context.Context) {
		env = shellEnvironment(ctx)
		private = registry.Start(ctx, cluster)
		bundle := &corev1.ConfigMap{
			ObjectMeta: objectIn(kit.OperatorNamespace, "builder-manager-ca-bundle"), Data: map[string]string{"ca-bundle.crt": string(private.CA)},
		}
		adminLogin := private.Secret(kit.OperatorNamespace, "push-login", registry.Password)
		cluster.MustCreate(ctx, bundle, adminLogin,
			private.Secret(env.Namespace, "own-login", registry.Password), private.Secret(env.Namespace, "wrong-login", "wrong-horse"))
		cluster.Reconfigure(ctx, map[string]string{
			"PACKAGE_REGISTRY_ENABLED":           "true",
			"PACKAGE_REGISTRY_REPOSITORY_PREFIX": private.Host + "/functions",
			"PACKAGE_REGISTRY_PUBLISHED_PREFIX":  publishedPrefix,
			"PACKAGE_REGISTRY_PUSH_SECRET":       adminLogin.Name,
			"PACKAGE_REGISTRY_PULL_SECRET":       "pull-login",
		})
		// This runs before the manager is put back, so that the next one starts without the bundle.
		DeferCleanup(func(ctx context.Context) {
			Expect(errors.Join(cluster.Delete(ctx, bundle), cluster.Delete(ctx, adminLogin))).To(Succeed())
		})
	})

	It("publishes the output as an image, pinned by digest, under the published prefix", func(ctx context.Context) {
		const script = "mkdir lib; echo built > lib/result"
		pkg := mustBuild(ctx, scripted(env, "published", script))
		digest := pushedImage(pkg).DigestStr()
		tag := strings.TrimPrefix(digest, "sha256:")[:12]
		Expect(pkg.Spec.Deployment).To(Equal(fissionv1.Archive{Type: "oci", OCI: &fissionv1.OCIArchive{
			Image: publishedPrefix + "/" + pkg.Namespace + "/published:" + tag, Digest: digest,
			ImagePullSecrets: []fissionv1.PullSecret{{Name: "pull-login"}},
		}}))
		Expect(filesOfImage(ctx, private, private.Local(repositoryOf(pkg)+":"+tag))).
			To(Equal(kit.Files{"build.sh": scriptFiles(script)["build.sh"], "lib/result": "built\n"}))

		By("keeping the digest, and so the spec, when a rebuild gives the same files")
		generation := pkg.Generation
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		builds := awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason, fissionv1.BuildSucceededReason)
		Expect(builds).To(HaveEach(HaveField("Status.ArchiveURL", HaveSuffix("@"+digest))))
		Expect(cluster.Current(ctx, pkg)()).To(HaveField("Generation", generation))

		By("moving to another digest when the source changes")
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(scriptFiles("echo again > result")) })
		awaitBuilt(ctx, pkg)
		Expect(pushedFiles(ctx, pkg)).To(HaveKeyWithValue("result", "again\n"))
	})

	It("attaches provenance that names the source, the commit, the builder and the command", func(ctx context.Context) {
		commit := strings.Repeat("c", 40)
		pkg := mustBuild(ctx, kit.Annotated(scripted(env, "attested", ""), v1alpha1.CommitAnnotation, "https://git.example/app.git@"+commit))
		builder, err := name.NewDigest(awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)[0].Status.BuilderImage)
		Expect(err).NotTo(HaveOccurred())
		Expect(builder.DigestStr()).To(Equal(digestOfTag(ctx, busybox)))

		statement := provenanceOf(ctx, private, pushedImage(pkg))
		Expect(statement.Type).To(Equal("https://in-toto.io/Statement/v1"))
		Expect(statement.PredicateType).To(Equal("https://slsa.dev/provenance/v1"))
		Expect(statement.Subject).To(HaveExactElements(beResource(repositoryOf(pkg), "sha256", pkg.Spec.Deployment.OCI.Digest)))
		definition, run := statement.Predicate.BuildDefinition, statement.Predicate.RunDetails.Metadata
		Expect(definition.ExternalParameters).To(Equal(map[string]string{"package": pkg.Namespace + "/attested", "command": "sh build.sh"}))
		Expect(definition.ResolvedDependencies).To(ContainElements(
			beResource("source", "sha256", fmt.Sprintf("%x", sha256.Sum256(pkg.Spec.Source.Literal))),
			beResource("builder-image", "sha256", builder.DigestStr()),
			And(beResource("commit", "gitCommit", commit), HaveField("URI", "https://git.example/app.git"))))
		Expect(run.StartedOn).To(And(BeTemporally(">=", pkg.CreationTimestamp.Time), BeTemporally("<", run.FinishedOn)))
	})

	It("falls back to storage while a Package's own password is wrong", func(ctx context.Context) {
		pkg := mustBuild(ctx, withLogin("degraded", "wrong-login"))
		Expect(pkg).To(kit.HaveCondition(fissionv1.OCIPublishedCondition, metav1.ConditionFalse, fissionv1.OCIPublishDegradedReason, "401"))
		Expect(fmt.Sprint(pkg.Status)).NotTo(ContainSubstring("wrong-horse"))
		Expect(deployedFiles(ctx, pkg)).To(Equal(scriptFiles("")))

		cluster.Annotate(ctx, pkg, v1alpha1.RegistrySecretAnnotation, "own-login")
		cluster.Annotate(ctx, pkg, v1alpha1.RebuildAnnotation, "1")
		Eventually(cluster.Current(ctx, pkg)).Should(And(kit.BeBuilt(), HaveField("Spec.Deployment.OCI", Not(BeNil()))))
		Expect(pushedFiles(ctx, pkg)).To(Equal(scriptFiles("")))
		Expect(pkg.Spec.Deployment).To(And(HaveField("URL", ""), HaveField("Checksum", BeZero())))
	})

	It("keeps in storage what asks for it, and what cannot be an image", func(ctx context.Context) {
		keeping := kit.Environment(env.Namespace, "keeping", busybox)
		keeping.Spec.KeepArchive = true
		oneFile := kit.Files{"build.sh": `echo whole > "$DEPLOY_PKG"`}
		kept, single := kit.Package(keeping, "kept", oneFile), kit.Package(env, "single", oneFile)
		tarball := mustBuild(ctx, scripted(env, "tarball", ""))
		Expect(pushedFiles(ctx, tarball)).NotTo(BeEmpty())
		cluster.Annotate(ctx, tarball, fissionv1.DeliveryAnnotation, "tarball")
		cluster.Annotate(ctx, tarball, v1alpha1.RebuildAnnotation, "1")
		cluster.MustCreate(ctx, keeping, kept, single)
		awaitBuilt(ctx, kept, single)
		Eventually(cluster.Current(ctx, tarball)).Should(And(kit.BeBuilt(), HaveField("Spec.Deployment.OCI", BeNil())))

		stored := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		Expect(stored.Deployed(ctx, kept)).To(BeEquivalentTo("whole\n"))
		Expect(kit.Unzip(stored.Deployed(ctx, single))).To(ConsistOf("whole\n"))
		Expect(kit.Unzip(stored.Deployed(ctx, tarball))).To(Equal(scriptFiles("")))
		Expect(single).
			To(kit.HaveCondition(fissionv1.OCIPublishedCondition, metav1.ConditionFalse, fissionv1.OCIPublishDegradedReason, "one file"))
		Expect(meta.FindStatusCondition(kept.Status.Conditions, fissionv1.OCIPublishedCondition)).To(BeNil())
		Expect(meta.FindStatusCondition(tarball.Status.Conditions, fissionv1.OCIPublishedCondition)).To(BeNil())
	})

	Context("as a source", func() {
		var image, digest string
		fromImage := func(name string, change func(*fissionv1.OCIArchive)) *fissionv1.Package {
			source := &fissionv1.OCIArchive{Image: image, SubPath: "srv/app", ImagePullSecrets: []fissionv1.PullSecret{{Name: "own-login"}}}
			change(source)
			pkg := kit.Package(env, name, nil)
			pkg.Spec.Source = fissionv1.Archive{Type: "oci", OCI: source}
			return pkg
		}
		BeforeAll(func(ctx context.Context) {
			image = private.Host + "/sources/app:v1"
			digest = putFiles(ctx, private, image, kit.Files{"/srv/app/build.sh": kit.CopyScript, "/srv/app/version": "1", "/srv/other": ""})
		})

		It("builds what is under subPath, and keeps to a digest when the tag moves", func(ctx context.Context) {
			moved := putFiles(ctx, private, image, kit.Files{"/srv/app/build.sh": kit.CopyScript, "/srv/app/version": "2"})
			pinned := mustBuild(ctx, fromImage("by-digest", func(source *fissionv1.OCIArchive) { source.Digest = digest }))
			Expect(pushedFiles(ctx, pinned)).To(Equal(kit.Files{"build.sh": kit.CopyScript, "version": "1"}))
			tagged := mustBuild(ctx, fromImage("by-tag", func(*fissionv1.OCIArchive) {}))
			Expect(pushedFiles(ctx, tagged)).To(HaveKeyWithValue("version", "2"))
			Expect(provenanceOf(ctx, private, pushedImage(tagged)).Predicate.BuildDefinition.ResolvedDependencies).
				To(ContainElement(And(beResource("source", "sha256", moved), HaveField("URI", image))))
		})

		absent := "sha256:" + strings.Repeat("0", 64)
		DescribeTable("fails without a retry", func(ctx context.Context, change func(*fissionv1.OCIArchive), reason protocol.Reason, text string,
		) {
			pkg := fromImage("", change)
			pkg.GenerateName = "refused-"
			cluster.MustCreate(ctx, pkg)
			Eventually(cluster.Current(ctx, pkg)).Should(HaveField("Status.BuildStatus", BeElementOf(
				fissionv1.BuildStatusFailed, fissionv1.BuildStatusSucceeded)))
			Expect(pkg).To(kit.HaveFailed(reason, text))
			awaitHistory(ctx, pkg, string(reason))
		},
			Entry("for a wrong digest", func(s *fissionv1.OCIArchive) { s.Digest = absent }, protocol.SourceNotFound, absent),
			Entry("for two digests", func(s *fissionv1.OCIArchive) { s.Image, s.Digest = image+"@"+digest, absent },
				protocol.SourceInvalid, "another digest"),
			Entry("with no pull secret", func(s *fissionv1.OCIArchive) { s.ImagePullSecrets = nil }, protocol.SourceNotFound, "imagePullSecrets"),
			Entry("for no such subPath", func(s *fissionv1.OCIArchive) { s.SubPath = "srv/absent" }, protocol.SourceInvalid, "srv/absent"),
		)
	})

	// The node does not trust this registry, so these builders never start. Its log shows who got in.
	It("checks a builder's tag with the Environment's pull secret", func(ctx context.Context) {
		builderWith := func(name, secret string) *fissionv1.Environment {
			builder := kit.Environment(env.Namespace, name, private.Host+"/builders/"+name+":v1")
			builder.Spec.ImagePullSecret = secret
			putFiles(ctx, private, builder.Spec.Builder.Image, kit.Files{"/a": name})
			cluster.MustCreate(ctx, builder)
			return builder
		}
		entitled, barred := builderWith("entitled", "own-login"), builderWith("barred", "wrong-login")
		Eventually(private.Log).WithContext(ctx).Should(MatchRegexp(`"HEAD /v2/builders/entitled/manifests/v1 \S+" 200 .*builder-manager`))
		Eventually(failedImageChecks).WithArguments(ctx, barred).Should(ContainElement(ContainSubstring("401")))
		Expect(failedImageChecks(ctx, entitled)).To(BeEmpty())
	})

	Context("and no fallback, published prefix or shared Secrets", func() {
		BeforeAll(func(ctx context.Context) {
			cluster.Reconfigure(ctx, map[string]string{
				"PACKAGE_REGISTRY_FALLBACK_TO_STORAGE": "false", "PACKAGE_REGISTRY_PUBLISHED_PREFIX": "",
				"PACKAGE_REGISTRY_PUSH_SECRET": "", "PACKAGE_REGISTRY_PULL_SECRET": "",
			})
		})

		It("pushes with the Package's own Secret, and names it for pulls", func(ctx context.Context) {
			pkg := mustBuild(ctx, withLogin("own", "own-login"))
			Expect(pkg.Spec.Deployment.OCI.ImagePullSecrets).To(Equal([]fissionv1.PullSecret{{Name: "own-login"}}))
			Expect(filesOfImage(ctx, private, private.Local(pkg.Spec.Deployment.OCI.Reference()))).To(Equal(scriptFiles("")))
		})

		DescribeTable("fails the build", func(ctx context.Context, name, secret, text string) {
			pkg := withLogin(name, secret)
			cluster.MustCreate(ctx, pkg)
			Eventually(cluster.Current(ctx, pkg)).Should(kit.HaveFailed(v1alpha1.PushFailedReason, text))
			Expect(pkg.Spec.Deployment.IsEmpty()).To(BeTrue())
		},
			Entry("for a wrong password", "wrong", "wrong-login", "check the user, the password"),
			Entry("for a Secret that is only in the operator's namespace", "borrowing", "push-login", `no Secret "push-login"`),
			Entry("with no login", "anonymous", "", "no registry Secret has a login"),
		)
	})
})
