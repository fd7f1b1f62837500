//go:build e2e

package fission_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// lookAgain makes the operator read Fission's keys and Services now, by an edit that changes no behaviour.
func lookAgain(ctx context.Context) {
	GinkgoHelper()
	manager := kit.BuilderManager()
	cluster.Edit(ctx, manager, func() {
		if manager.Spec.Storage.Mode == "" {
			manager.Spec.Storage.Mode = v1alpha1.StorageAuto
		} else {
			manager.Spec.Storage.Mode = ""
		}
	})
	awaitReady(ctx)
}

// useBuiltinStorage sends new archives to the operator's own storage, until the spec or container ends.
func useBuiltinStorage(ctx context.Context) {
	GinkgoHelper()
	setMode := func(ctx context.Context, mode v1alpha1.StorageMode) {
		manager := kit.BuilderManager()
		cluster.Edit(ctx, manager, func() { manager.Spec.Storage.Mode = mode })
		awaitReady(ctx)
	}
	DeferCleanup(setMode, v1alpha1.StorageAuto)
	setMode(ctx, v1alpha1.StorageBuiltin)
	cluster.AwaitRollout(ctx, builtinStorage())
}

func builtinStorage() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: storagepod.Meta(kit.OperatorNamespace)}
}

// removeFissionStorage deletes its Service until the spec ends, and waits until the CLI can find ours instead.
func removeFissionStorage(ctx context.Context) {
	GinkgoHelper()
	awaitServiceForCLI := func(ctx context.Context, name string) {
		Eventually(func() ([]corev1.Service, error) {
			services := &corev1.ServiceList{}
			err := cluster.List(ctx, services, client.MatchingLabels{storagepod.CLILabel: "fission-storage"})
			return services.Items, err
		}).Should(HaveExactElements(HaveField("Name", name)))
	}
	service := &corev1.Service{ObjectMeta: inFission(stockStorage)}
	Expect(cluster.Refresh(ctx, service)).To(Succeed())
	Expect(cluster.Delete(ctx, service)).To(Succeed())
	DeferCleanup(func(ctx context.Context) {
		recreate(ctx, service)
		awaitServiceForCLI(ctx, stockStorage)
	})
	awaitServiceForCLI(ctx, storagepod.Name)
	Eventually(cluster.Current(ctx, builtinStorage())).Should(HaveField("Spec.Template.Labels", HaveKey(storagepod.CLILabel)))
	cluster.AwaitRollout(ctx, builtinStorage())
	awaitReady(ctx)
}

var _ = Describe("The operator's own storage", Label("storage"), func() {
	const ourHost = "http://" + storagepod.Name + "." + kit.OperatorNamespace
	BeforeEach(func(ctx context.Context) {
		takeOver(ctx)
		useBuiltinStorage(ctx)
	})

	It("serves function pods with a namespace key, while the CLI uploads to Fission's", Label("namespace-keys"), func(ctx context.Context) {
		giveNamespaceKey(ctx)
		a := newShellApp(ctx)
		pkg := a.build(ctx, "source", largeGreeting("beside"))
		Expect(pkg.Spec.Source.URL).To(HavePrefix("http://" + stockStorage + "." + fissionNamespace))
		Expect(pkg.Spec.Deployment.URL).To(HavePrefix(ourHost))
		a.expectServed(ctx, pkg, "beside")
	})

	It("replaces Fission's, for the CLI and for function pods", func(ctx context.Context) {
		removeFissionStorage(ctx)
		a := newShellApp(ctx)
		pod := cluster.ReadyPod(ctx, kit.OperatorNamespace, storagepod.Selector())
		a.variables = []string{"FISSION_STORAGESVC_URL=http://" + cluster.Forward(pod, storagePort)}

		pkg := a.build(ctx, "source", largeGreeting("instead"))
		Expect([]string{pkg.Spec.Source.URL, pkg.Spec.Deployment.URL}).To(HaveEach(HavePrefix(ourHost)))
		Expect(a.deployment(ctx, pkg)).To(HaveKeyWithValue(shellEntry, "echo instead\n"))
		a.expectServed(ctx, pkg, "instead")
		awaitAnswer(ctx, a.expose(ctx, pkg, newdeploy, newdeploy, shellEntry), "instead")
	})
})

var _ = Describe("Fission's storage", Label("storage"), func() {
	BeforeEach(takeOver)

	It("gets no archive of a namespace that its pruner does not list", func(ctx context.Context) {
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "unlisted", binary.builder)
		pkg := kit.Package(env, "unlisted", greeting("unlisted"))
		cluster.MustCreate(ctx, env, pkg)
		Eventually(cluster.Current(ctx, pkg)).Should(kit.WaitFor(v1alpha1.NamespaceNotListedReason, env.Namespace, "additionalFissionNamespaces"))
		useBuiltinStorage(ctx)
		awaitBuilt(ctx, pkg)
	})

	It("is checked for lost archives when it restarts, and functions get the rebuilt one", func(ctx context.Context) {
		a := newShellApp(ctx)
		pkg := a.build(ctx, "source", greeting("found"))
		lost := pkg.Spec.Deployment.URL
		id, _ := storage.ReferencedID(lost)
		Expect(fissionStorage(ctx, masterKey(ctx)).Delete(ctx, id)).To(Succeed())
		deployment := fissionDeployment(stockStorage)
		cluster.Edit(ctx, deployment, func() { markForRestart(deployment) })
		cluster.AwaitRollout(ctx, deployment)
		Eventually(cluster.Current(ctx, pkg), time.Minute).Should(And(kit.BeBuilt(), HaveField("Spec.Deployment.URL", Not(Equal(lost)))))
		a.expectServed(ctx, pkg, "found")
	})
})
