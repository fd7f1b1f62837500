//go:build e2e

package e2e_test

import (
	"bytes"
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/released"
)

func beSupplied() OmegaMatcher {
	return And(HaveField("Status.BuildStatus", fissionv1.BuildStatusNone),
		kit.HaveCondition(v1alpha1.BuildCondition, metav1.ConditionTrue, fissionv1.NoBuildRequiredReason))
}

// supplied has a source, and a deployment that its user has built.
func supplied(ctx context.Context, env *fissionv1.Environment) *fissionv1.Package {
	GinkgoHelper()
	pkg := scripted(env, "supplied", "exit 1")
	pkg.Spec.Deployment = cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Put(ctx, env.Namespace, kit.Zip(kit.Files{"by": "its user"}))
	cluster.MustCreate(ctx, pkg)
	Eventually(cluster.Current(ctx, pkg)).Should(beSupplied())
	return pkg
}

var _ = Describe("A backup with no status", Label("restore"), func() {
	It("serves at once, follows its source and builder, and is built anew in another namespace", func(ctx context.Context) {
		env := shellEnvironment(ctx)
		home, pkg, own := env.Namespace, mustBuild(ctx, flavoured(env, "built", "")), supplied(ctx, env)
		savedEnv, savedPackage, savedOwn := cluster.BackUp(ctx, env), cluster.BackUp(ctx, pkg), cluster.BackUp(ctx, own)
		cluster.DeleteAndWait(ctx, pkg, own, env)
		outages := cluster.WatchOutages(ctx, home)
		cluster.Restore(ctx, savedPackage, home, pkg)
		cluster.Restore(ctx, savedOwn, home, own)
		Eventually(cluster.Current(ctx, pkg)).Should(HaveField("Status.BuildStatus", fissionv1.BuildStatusSucceeded))
		Expect(flavourOf(ctx, pkg)).To(BeEmpty())

		cluster.Restore(ctx, savedEnv, home, env)
		awaitTriggers(ctx, pkg, v1alpha1.TriggerRestored)
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = flavoured(env, "", "true").Spec.Source })
		awaitTriggers(ctx, pkg, v1alpha1.TriggerRestored, v1alpha1.TriggerSource)
		setFlavour(ctx, env, "new")
		awaitFlavour(ctx, pkg, "new")
		Expect(cluster.Current(ctx, own)()).To(beSupplied())
		Expect(outages()).To(BeEmpty())

		By("restoring into another namespace")
		elsewhere := cluster.NewNamespace(ctx, nil)
		cluster.Restore(ctx, savedPackage, elsewhere, pkg)
		cluster.Restore(ctx, savedEnv, elsewhere, env)
		Eventually(cluster.Current(ctx, pkg)).Should(beUpToDate())
		Expect(flavourOf(ctx, pkg)).To(BeEmpty())
	})

	It("that 0.1.0 wrote comes back with its volume", func(ctx context.Context) {
		volume := cluster.MountStorage(ctx, busybox)
		files := kit.TarGzip("", kit.FilesIn(released.V010.Folder("volume")))
		_, err := cluster.Exec(ctx, volume, bytes.NewReader(files), "tar", "-xzC", "/volume")
		Expect(err).NotTo(HaveOccurred())
		killPod(ctx, volume)
		namespace := &corev1.Namespace{ObjectMeta: objectIn("", released.Namespace)}
		cluster.MustCreate(ctx, namespace)
		DeferCleanup(cluster.DeleteAndWait, namespace)
		packages := map[string]*fissionv1.Package{}
		for _, saved := range released.Objects[fissionv1.Package](released.V010, "packages") {
			pkg := &fissionv1.Package{ObjectMeta: objectIn(saved.Namespace, saved.Name), Spec: saved.Spec}
			pkg.Annotations, packages[pkg.Name] = saved.Annotations, pkg
		}
		built := []*fissionv1.Package{packages["built"], packages["rebuilt"], packages["stored-source"], packages["kept-archive"]}
		outages := cluster.WatchOutages(ctx, released.Namespace)
		for _, pkg := range append(built, packages["supplied"], packages["failed-edit"]) {
			cluster.MustCreate(ctx, pkg)
		}
		for _, saved := range released.Objects[fissionv1.Environment](released.V010, "environments") {
			saved.Spec.Builder.Image = busybox
			cluster.MustCreate(ctx, &fissionv1.Environment{ObjectMeta: objectIn(saved.Namespace, saved.Name), Spec: saved.Spec})
		}

		store := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		for _, pkg := range built {
			awaitTriggers(ctx, pkg, v1alpha1.TriggerRestored)
			Expect(store.Deployed(ctx, pkg)).NotTo(BeEmpty())
		}
		Eventually(cluster.Current(ctx, packages["supplied"])).Should(beSupplied())
		Eventually(cluster.Current(ctx, packages["failed-edit"])).Should(kit.ServeDespite(protocol.CommandFailed))
		Expect(store.Deployed(ctx, packages["failed-edit"])).NotTo(BeEmpty())
		Expect(outages()).To(BeEmpty())
	})
})

var _ = It("A lost volume is noticed within a minute: what has a source is rebuilt, and the rest is named", Label("restore", "storage"),
	func(ctx context.Context) {
		expectOnlyTestPackages(ctx)
		env := shellEnvironment(ctx)
		rebuilt, sourceless, own := mustBuild(ctx, scripted(env, "rebuilt", "")), scripted(env, "sourceless", ""), supplied(ctx, env)
		sourceless.Spec.Source = cluster.BuiltinStorage(ctx, kit.OperatorNamespace).Put(ctx, env.Namespace, kit.Zip(scriptFiles("true")))
		mustBuild(ctx, sourceless)

		cluster.LoseVolume(ctx)
		Eventually(cluster.Current(ctx, own), time.Minute).Should(kit.HaveLostArchive())
		awaitTriggers(ctx, rebuilt, v1alpha1.TriggerCreated, v1alpha1.TriggerArchiveLost)
		Expect(deployedFiles(ctx, rebuilt)).To(Equal(scriptFiles("")))
		Eventually(cluster.Current(ctx, sourceless)).Should(And(kit.HaveLostArchive(), kit.HaveFailed(protocol.SourceNotFound)))
	})
