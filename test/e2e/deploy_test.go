//go:build e2e

package e2e_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("make undeploy", Label("deploy"), func() {
	It("leaves the CRDs, the Packages and their archives but no builder or finalizer, and make deploy carries on", func(ctx context.Context) {
		image := cluster.AwaitManager(ctx).Spec.Containers[0].Image
		deploy := func(ctx context.Context) {
			kit.Run(ctx, "make", "-C", projectDir, "deploy", "IMG="+image)
			setManagerEnv(ctx, "DISABLE_OWNER_REFERENCES-")
			awaitOperator(ctx)
		}
		DeferCleanup(deploy)
		setManagerEnv(ctx, "DISABLE_OWNER_REFERENCES=true") // so that there is a finalizer
		cluster.AwaitManager(ctx)
		env := shellEnvironment(ctx)
		pkg := mustBuild(ctx, scripted(env, "lasting", "echo lasting"))
		Expect(cluster.Current(ctx, env)()).To(HaveField("ObjectMeta.Finalizers", ConsistOf(v1alpha1.BuilderFinalizer)))
		fissionCRDs := func() string {
			return runKubectl(ctx, "get", "crd", "environments.fission.io", "packages.fission.io", "functions.fission.io",
				"-o", "custom-columns=UID:.metadata.uid,DELETED:.metadata.deletionTimestamp")
		}
		crds, archive := fissionCRDs(), pkg.Spec.Deployment

		kit.Run(ctx, "make", "-C", projectDir, "undeploy")
		Expect(fissionCRDs()).To(Equal(crds))
		Expect(cluster.Current(ctx, env)()).To(HaveField("ObjectMeta.Finalizers", BeEmpty()))
		Eventually(builderObjects(ctx, env)).Should(BeEmpty())
		Eventually(func() []corev1.Pod { return cluster.Pods(ctx, kit.OperatorNamespace, nil) }).Should(BeEmpty())

		deploy(ctx)
		mustBuild(ctx, scripted(env, "afterwards", ""))
		Expect(cluster.Current(ctx, pkg)()).To(And(kit.BeBuilt(), HaveField("Spec.Deployment", archive)))
		Expect(deployedFiles(ctx, pkg)).To(Equal(scriptFiles("echo lasting")))
		awaitHistory(ctx, pkg, fissionv1.BuildSucceededReason)
	})
})

var _ = Describe("kubectl delete -f install.yaml", Label("deploy"), func() {
	It("loses no archive and no Package, and a new install finds them", func(ctx context.Context) {
		expectOnlyTestPackages(ctx)
		w := &gitWorld{}
		w.start(ctx)
		repo := w.newRepo(ctx, "lasting", false)
		first := repo.push(gittest.Files{"build.sh": kit.CopyScript, "main": "one"})
		source := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: w.secret(ctx, nil)})
		files := w.deployed(ctx, source, first)
		fromGit, plain := gitPackage(ctx, source), mustBuild(ctx, scripted(w.env, "lasting", "echo lasting"))
		packages, savedSource := []*fissionv1.Package{fromGit, plain}, cluster.BackUp(ctx, source)
		archives := deploymentsOf(ctx, packages)

		released, err := os.ReadFile(filepath.Join(projectDir, "config/install/install.yaml"))
		Expect(err).NotTo(HaveOccurred())
		manifests, image := filepath.Join(GinkgoT().TempDir(), "install.yaml"), cluster.AwaitManager(ctx).Spec.Containers[0].Image
		Expect(os.WriteFile(manifests, regexp.MustCompile(`\S*buildermgr/builder-manager[:@]\S+`).ReplaceAllLiteral(released, []byte(image)),
			0o600)).
			To(Succeed())
		install := func(ctx context.Context) {
			runKubectl(ctx, "apply", "--server-side", "--force-conflicts", "-f", manifests)
			awaitOperator(ctx)
		}
		DeferCleanup(install)
		runKubectl(ctx, "delete", "--ignore-not-found", "-f", manifests)
		awaitGone(ctx, &corev1.Namespace{ObjectMeta: objectIn("", kit.OperatorNamespace)})
		Consistently(deploymentsOf).WithArguments(ctx, packages).Should(Equal(archives))

		install(ctx)
		Expect(deployedFiles(ctx, plain)).To(Equal(scriptFiles("echo lasting")))
		Expect(deployedFiles(ctx, fromGit)).To(Equal(files))
		mustBuild(ctx, scripted(w.env, "afterwards", ""))
		Expect(deploymentsOf(ctx, packages)).To(Equal(archives))

		By("creating the GitSource again")
		w.storage = cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		second := repo.push(gittest.Files{"main": "two"})
		cluster.Restore(ctx, savedSource, source.Namespace, source)
		Expect(w.deployed(ctx, source, second)).To(HaveKeyWithValue("main", "two"))
		Expect(gitPackage(ctx, source).UID).To(Equal(fromGit.UID))
	})
})
