//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("The built-in storage", Label("storage"), Ordered, ContinueOnFailure, func() {
	var env *fissionv1.Environment

	BeforeAll(func(ctx context.Context) {
		expectOnlyTestPackages(ctx)
		env = shellEnvironment(ctx)
	})
	storageClaim := func() *corev1.PersistentVolumeClaim {
		return &corev1.PersistentVolumeClaim{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)}
	}
	storagePod := func(ctx context.Context) *corev1.Pod {
		return cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector())
	}
	configure := func(ctx context.Context, spec v1alpha1.StorageSpec) {
		manager := kit.BuilderManager()
		cluster.Edit(ctx, manager, func() { manager.Spec.Storage = spec })
	}
	awaitHealth := func(ctx context.Context, status metav1.ConditionStatus, reason string, texts ...string) {
		GinkgoHelper()
		Eventually(cluster.Current(ctx, kit.BuilderManager())).Should(And(
			kit.HaveCondition(v1alpha1.StorageReadyCondition, status, reason, texts...),
			HaveField("Status.Conditions", ContainElement(And(HaveField("Type", v1alpha1.ReadyCondition), HaveField("Status", status))))))
	}

	It("runs on a volume with no step by the admin, and the BuilderManager shows its health", func(ctx context.Context) {
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason)
		Expect(cluster.Current(ctx, kit.BuilderManager())()).
			To(HaveField("Status.Storage", v1alpha1.StorageStatus{Mode: v1alpha1.StorageBuiltin, URL: storagepod.URL(kit.OperatorNamespace)}))
		Expect(cluster.Current(ctx, storageClaim())()).To(HaveField("Status.Phase", corev1.ClaimBound))
	})

	It("keeps its archives when its pod is killed, and a build that ends meanwhile is not run again", func(ctx context.Context) {
		before, during := mustBuild(ctx, scripted(env, "before", "")), gated(env, "during", "")
		cluster.MustCreate(ctx, during)
		builder, killed := awaitGate(ctx, during), storagePod(ctx)
		killPod(ctx, killed)
		openGate(ctx, builder, during)
		awaitBuilt(ctx, during)
		Expect(storagePod(ctx).UID).NotTo(Equal(killed.UID))
		Expect(deployedFiles(ctx, before)).To(Equal(scriptFiles("")))
		Expect(deployedFiles(ctx, during)).To(HaveKey("build.sh"))
		Expect(timesPrinted(ctx, builder, during, "during is at the gate")).To(Equal(1))
	})

	It("keeps an archive for a week after its Package has vanished, and then prunes it and no other", func(ctx context.Context) {
		store := cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
		kept, dropped := scripted(env, "kept", ""), mustBuild(ctx, scripted(env, "dropped", "echo dropped"))
		kept.Spec.Source = store.Put(ctx, env.Namespace, kit.Zip(scriptFiles("echo kept")))
		mustBuild(ctx, kept)
		stray := store.Put(ctx, env.Namespace, []byte("stray"))
		Expect(cluster.Delete(ctx, dropped)).To(Succeed())
		unwanted := []string{archiveID(stray), archiveID(dropped.Spec.Deployment)}

		cluster.Reconfigure(ctx, map[string]string{"PRUNE_INTERVAL": "1s"})
		stored := func() ([]string, error) { return store.List(ctx) }
		backdateUnused(ctx, unwanted, 6*day)
		Consistently(stored, 3*time.Second).Should(ContainElements(unwanted))
		backdateUnused(ctx, unwanted, 8*day)
		Eventually(stored).ShouldNot(ContainElement(BeElementOf(unwanted)))
		Expect(stored()).To(ContainElements(archiveID(kept.Spec.Source), archiveID(kept.Spec.Deployment)))
	})

	It("makes room for a Package that is rebuilt, and refuses only the namespace that holds too much", func(ctx context.Context) {
		const megabyte = "head -c 1000000 /dev/urandom > noise; echo "
		DeferCleanup(func(ctx context.Context) {
			configure(ctx, v1alpha1.StorageSpec{})
			Eventually(cluster.Current(ctx, kit.BuilderManager())).
				ShouldNot(kit.HaveCondition(v1alpha1.StorageReadyCondition, metav1.ConditionTrue, v1alpha1.StorageHealthyReason, "ephemeral"))
			cluster.AwaitRollout(ctx, &appsv1.Deployment{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)})
			awaitOperator(ctx)
		})
		configure(ctx, v1alpha1.StorageSpec{Ephemeral: true, Size: new(resource.MustParse("6M"))})
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason, "ephemeral")
		greedy := shellEnvironment(ctx)
		pkg := mustBuild(ctx, scripted(greedy, "rebuilt", megabyte))
		for i := range 7 {
			cluster.Edit(ctx, pkg, func() { pkg.Spec.Source = kit.Literal(scriptFiles(fmt.Sprint(megabyte, i))) })
			awaitBuilt(ctx, pkg)
		}

		for _, name := range []string{"second", "third", "fourth"} {
			mustBuild(ctx, scripted(greedy, name, megabyte+name))
		}
		Eventually(cluster.Current(ctx, kit.BuilderManager())).
			Should(kit.HaveCondition(v1alpha1.SpaceAvailableCondition, metav1.ConditionFalse, v1alpha1.SpaceLowReason, greedy.Namespace))
		refused := scripted(greedy, "fifth", megabyte+"fifth")
		cluster.MustCreate(ctx, refused)
		Eventually(cluster.Current(ctx, refused)).Should(kit.HaveFailed(v1alpha1.StorageFullReason, "no room for this namespace"))
		mustBuild(ctx, scripted(env, "neighbour", megabyte))
		Expect(deployedFiles(ctx, pkg)).To(HaveKey("noise"))
	})

	It("says so when there is no storage class, and the ways out that it names work", func(ctx context.Context) {
		restoreDefault := withoutDefaultClass(ctx)
		DeferCleanup(func(ctx context.Context) {
			configure(ctx, v1alpha1.StorageSpec{})
			restoreDefault(ctx)
			awaitOperator(ctx)
		})
		cluster.DeleteVolume(ctx)
		awaitHealth(ctx, metav1.ConditionFalse, v1alpha1.NoStorageClassReason,
			"no default storage class", "spec.storage.storageClassName", "spec.storage.ephemeral")
		pkg := scripted(env, "patient", "")
		cluster.MustCreate(ctx, pkg)
		Eventually(cluster.Current(ctx, pkg)).Should(kit.WaitFor(v1alpha1.StorageNotReadyReason, "no default storage class"))

		By("going ephemeral")
		configure(ctx, v1alpha1.StorageSpec{Ephemeral: true})
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason, "ephemeral")
		awaitBuilt(ctx, pkg)

		By("naming a class that does not exist")
		configure(ctx, v1alpha1.StorageSpec{StorageClassName: new("mistyped")})
		awaitHealth(ctx, metav1.ConditionFalse, v1alpha1.NoStorageClassReason, `"mistyped" does not exist`)

		By("taking that back, and marking a class as the default")
		restoreDefault(ctx)
		configure(ctx, v1alpha1.StorageSpec{})
		awaitHealth(ctx, metav1.ConditionTrue, v1alpha1.StorageHealthyReason)
		Expect(cluster.Current(ctx, storageClaim())()).To(HaveField("Status.Phase", corev1.ClaimBound))
		Expect(deployedFiles(ctx, mustBuild(ctx, scripted(env, "settled", "")))).To(Equal(scriptFiles("")))
	})
})

const day = 24 * time.Hour

// backdateUnused waits until the pruner has noted the archives as unused, and then makes those notes that old.
func backdateUnused(ctx context.Context, ids []string, age time.Duration) {
	GinkgoHelper()
	notes := saved.UnusedArchives{Place: saved.Place{Namespace: kit.OperatorNamespace, Writer: cluster, Reader: cluster}}
	for _, id := range ids {
		Eventually(notes.Load).WithArguments(ctx).Should(HaveKey(id))
	}

	// A pass that is under way would write the earlier times back.
	manager := kit.ManagerDeployment()
	Expect(cluster.Refresh(ctx, manager)).To(Succeed())
	defer cluster.AwaitManager(ctx)
	defer cluster.Scale(ctx, manager, *manager.Spec.Replicas)
	cluster.Scale(ctx, manager, 0)

	since, err := notes.Load(ctx)
	Expect(err).NotTo(HaveOccurred())
	for _, id := range ids {
		since[id] = time.Now().Add(-age)
	}
	Expect(notes.Save(ctx, since)).To(Succeed())
}

func archiveID(archive fissionv1.Archive) string {
	GinkgoHelper()
	id, found := storage.ReferencedID(archive.URL)
	Expect(found).To(BeTrue(), archive.URL)
	return id
}

// expectOnlyTestPackages keeps the specs that destroy archives from a cluster that somebody uses.
func expectOnlyTestPackages(ctx context.Context) {
	GinkgoHelper()
	packages := &fissionv1.PackageList{}
	Expect(cluster.List(ctx, packages)).To(Succeed())
	for _, pkg := range packages.Items {
		Expect(pkg.Namespace).To(HavePrefix("test-"), "these specs delete the archives' volume: use a cluster with no Packages of yours")
	}
}

// withoutDefaultClass returns the function that undoes it.
func withoutDefaultClass(ctx context.Context) func(context.Context) {
	GinkgoHelper()
	const isDefault = "storageclass.kubernetes.io/is-default-class"
	classes := &storagev1.StorageClassList{}
	Expect(cluster.List(ctx, classes)).To(Succeed())
	defaults := slices.DeleteFunc(classes.Items, func(class storagev1.StorageClass) bool { return class.Annotations[isDefault] != "true" })
	mark := func(ctx context.Context, value string) {
		for i := range defaults {
			cluster.Annotate(ctx, &defaults[i], isDefault, value)
		}
	}
	mark(ctx, "false")
	return func(ctx context.Context) { mark(ctx, "true") }
}
