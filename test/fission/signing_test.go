//go:build e2e

package fission_test

import (
	"context"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// signingSetup is what Fission's chart makes for internalAuth: the Secret's copies, and the Deployments that read it.
type signingSetup struct {
	secrets     []corev1.Secret
	deployments []appsv1.Deployment
}

func readsSigningSecret(variable corev1.EnvVar) bool {
	return variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil && variable.ValueFrom.SecretKeyRef.Name == signingSecret().Name
}

// borrowSigning reads the setup, and puts it back when the spec or container ends.
func borrowSigning(ctx context.Context) *signingSetup {
	GinkgoHelper()
	secrets, deployments := &corev1.SecretList{}, &appsv1.DeploymentList{}
	Expect(cluster.List(ctx, secrets, client.MatchingFields{"metadata.name": signingSecret().Name})).To(Succeed())
	Expect(cluster.List(ctx, deployments, client.InNamespace(fissionNamespace))).To(Succeed())
	setup := &signingSetup{secrets.Items, slices.DeleteFunc(deployments.Items, func(d appsv1.Deployment) bool {
		return !slices.ContainsFunc(d.Spec.Template.Spec.Containers[0].Env, readsSigningSecret)
	})}
	DeferCleanup(func(ctx context.Context) {
		setup.deleteSecrets(ctx)
		for _, secret := range setup.secrets {
			recreate(ctx, &secret)
		}
		setup.roll(ctx, func(*appsv1.Deployment) {})
		awaitReady(ctx)
	})
	return setup
}

func (s *signingSetup) deleteSecrets(ctx context.Context) {
	GinkgoHelper()
	for _, secret := range s.secrets {
		Expect(client.IgnoreNotFound(cluster.Delete(ctx, &secret))).To(Succeed())
	}
}

func (s *signingSetup) setKeys(ctx context.Context, keys map[string][]byte) {
	GinkgoHelper()
	for _, secret := range s.secrets {
		cluster.Edit(ctx, &secret, func() { secret.Data = keys })
	}
}

// roll gives each Deployment its original pod template with a change, and waits for all of them.
func (s *signingSetup) roll(ctx context.Context, change func(*appsv1.Deployment)) {
	GinkgoHelper()
	for _, original := range s.deployments {
		live := fissionDeployment(original.Name)
		cluster.Edit(ctx, live, func() {
			live.Spec.Template = *original.Spec.Template.DeepCopy()
			change(live)
		})
	}
	for _, original := range s.deployments {
		cluster.AwaitRollout(ctx, fissionDeployment(original.Name))
	}
}

// giveNamespaceKey does for the suite's namespace what Fission's tenant controller does, unless that has.
// A function pod that has this key uses it in place of the master.
func giveNamespaceKey(ctx context.Context) {
	GinkgoHelper()
	key, err := hkdf.Key(sha256.New, masterKey(ctx), nil, "fission-internal-v1:storagesvc:"+home, sha256.Size)
	Expect(err).NotTo(HaveOccurred())
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: "fission-internal-auth-keys"}}
	if isAbsent(cluster.Refresh(ctx, secret)) {
		secret.StringData = map[string]string{"storageKey": hex.EncodeToString(key)}
		cluster.MustCreate(ctx, secret)
		DeferCleanup(func(ctx context.Context) { Expect(cluster.Delete(ctx, secret)).To(Succeed()) })
	}
	Expect(secret.Data).To(HaveKeyWithValue("storageKey", BeEquivalentTo(hex.EncodeToString(key))))
}

// expectRoundTrip takes a source through storage and a build to a function. Its pods start with the keys as they are now.
func expectRoundTrip(ctx context.Context, word string) {
	GinkgoHelper()
	a := newShellApp(ctx)
	a.expectServed(ctx, a.build(ctx, "source", largeGreeting(word)), word)
}

var _ = Describe("Signing", Label("signing"), func() {
	BeforeEach(takeOver)

	It("keeps what it builds to the Package's namespace, whose own key can fetch it", Label("namespace-keys"), func(ctx context.Context) {
		Expect(fissionStorage(ctx, nil).Health(ctx)).To(MatchError(storage.ErrUnauthorized), "signing is on")
		giveNamespaceKey(ctx)
		a := newShellApp(ctx)
		pkg := a.build(ctx, "source", largeGreeting("scoped"))
		id, _ := storage.ReferencedID(pkg.Spec.Deployment.URL)
		Expect(id).To(ContainSubstring("/_tenant_/" + home + "/"))
		Expect(kit.Unzip(fissionStorage(ctx, masterKey(ctx)).Deployed(ctx, pkg))).To(HaveKey(shellEntry))
		a.expectServed(ctx, pkg, "scoped")
	})

	It("follows a key rotation at every step, with no restart of the operator", func(ctx context.Context) {
		setup, manager := borrowSigning(ctx), cluster.AwaitManager(ctx)
		old, fresh := masterKey(ctx), []byte(rand.Text())
		a := newShellApp(ctx)
		stored := func(ctx context.Context, word string, key []byte) {
			GinkgoHelper()
			pkg := a.build(ctx, word, greeting(word))
			Expect(kit.Unzip(fissionStorage(ctx, key).Deployed(ctx, pkg))).To(HaveKeyWithValue("word", word))
		}

		By("changing the Secret, while storage knows only the old key")
		setup.setKeys(ctx, map[string][]byte{"secret": fresh, "oldSecret": old})
		lookAgain(ctx)
		Expect(fissionStorage(ctx, fresh).Health(ctx)).To(MatchError(storage.ErrUnauthorized))
		stored(ctx, "before", old)

		By("restarting Fission, which then knows both")
		setup.roll(ctx, markForRestart)
		stored(ctx, "during", fresh)

		By("dropping the old key")
		setup.setKeys(ctx, map[string][]byte{"secret": fresh})
		setup.roll(ctx, markForRestart)
		Expect(fissionStorage(ctx, old).Health(ctx)).To(MatchError(storage.ErrUnauthorized))
		expectRoundTrip(ctx, "after")
		Expect(cluster.AwaitManager(ctx)).To(And(HaveField("UID", manager.UID),
			HaveField("Status.ContainerStatuses", HaveEach(HaveField("RestartCount", manager.Status.ContainerStatuses[0].RestartCount)))))
	})

	It("stays on in our storage while Fission's Secret is absent", func(ctx context.Context) {
		useBuiltinStorage(ctx)
		ours := builtinStorage()
		Expect(cluster.Refresh(ctx, ours)).To(Succeed())
		generation := ours.Generation
		borrowSigning(ctx).deleteSecrets(ctx)
		lookAgain(ctx)
		Consistently(cluster.Current(ctx, ours)).Should(HaveField("Generation", generation))
		unsigned, err := storage.NewClient("http://"+cluster.Forward(cluster.ReadyPod(ctx, ours.Namespace, storagepod.Selector()), storagePort),
			nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(unsigned.Health(ctx)).To(MatchError(storage.ErrUnauthorized))
	})

	It("works with signing off, in Fission's storage and in ours", func(ctx context.Context) {
		setup := borrowSigning(ctx)
		setup.deleteSecrets(ctx)
		setup.roll(ctx, func(deployment *appsv1.Deployment) {
			container := &deployment.Spec.Template.Spec.Containers[0]
			container.Env = slices.DeleteFunc(container.Env, readsSigningSecret)
		})
		Expect(fissionStorage(ctx, nil).Health(ctx)).To(Succeed(), "signing is off")
		expectRoundTrip(ctx, "theirs")
		useBuiltinStorage(ctx)
		expectRoundTrip(ctx, "ours")
	})
})
