//go:build e2e

package fission_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// The names of Fission's Deployments. Its storage's Service has the same name.
const (
	stockManager = "buildermgr"
	stockStorage = "storagesvc"
)

const storagePort = 8000

func inFission(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: fissionNamespace, Name: name}
}

func fissionDeployment(name string) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: inFission(name)}
}

func signingSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: inFission("fission-internal-auth")}
}

func isAbsent(err error) bool { return apierrors.IsNotFound(err) || meta.IsNoMatchError(err) }

func awaitGone(ctx context.Context, object client.Object) {
	GinkgoHelper()
	Eventually(func() bool { return isAbsent(cluster.Refresh(ctx, object)) }).Should(BeTrue(), "%s is gone", object.GetName())
}

// recreate puts back an object that was read and then deleted.
func recreate(ctx context.Context, object client.Object) {
	GinkgoHelper()
	object.SetResourceVersion("")
	object.SetUID("")
	cluster.MustCreate(ctx, object)
}

func markForRestart(deployment *appsv1.Deployment) {
	now := time.Now().Format(time.RFC3339Nano)
	metav1.SetMetaDataAnnotation(&deployment.Spec.Template.ObjectMeta, "kubectl.kubernetes.io/restartedAt", now)
}

// takeOver stops Fission's builder manager, if it runs, and waits until the operator can build.
func takeOver(ctx context.Context) {
	GinkgoHelper()
	cluster.Scale(ctx, fissionDeployment(stockManager), 0)
	awaitReady(ctx)
}

func awaitReady(ctx context.Context) {
	GinkgoHelper()
	Eventually(cluster.Current(ctx, kit.BuilderManager())).
		Should(kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.ActiveReason))
}

// handBack starts Fission's builder manager, if it does not run, and waits until the operator stands by.
func handBack(ctx context.Context) {
	GinkgoHelper()
	cluster.Scale(ctx, fissionDeployment(stockManager), 1)
	Eventually(cluster.Current(ctx, kit.BuilderManager())).
		Should(kit.HaveCondition(v1alpha1.ActiveCondition, metav1.ConditionFalse, v1alpha1.StockManagerRunningReason))
}

func masterKey(ctx context.Context) []byte {
	GinkgoHelper()
	secret := signingSecret()
	Expect(cluster.Refresh(ctx, secret)).To(Succeed())
	return secret.Data["secret"]
}

func stockStoragePod(ctx context.Context) *corev1.Pod {
	GinkgoHelper()
	return cluster.ReadyPod(ctx, fissionNamespace, map[string]string{"svc": stockStorage})
}

// fissionStorage reaches the current pod of Fission's storage. A nil key sends unsigned requests.
func fissionStorage(ctx context.Context, key []byte) kit.Storage {
	GinkgoHelper()
	storageClient, err := storage.NewClient("http://"+cluster.Forward(stockStoragePod(ctx), storagePort), key)
	Expect(err).NotTo(HaveOccurred())
	return kit.Storage{Client: storageClient, ClusterURL: "http://" + stockStorage + "." + fissionNamespace}
}
