//go:build e2e

package e2e_test

import (
	"context"
	"crypto/rand"
	"maps"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// gitWorld is what the Git specs share: a server, and a namespace with a builder.
type gitWorld struct {
	*giteaServer
	env     *fissionv1.Environment
	storage kit.Storage
}

func (w *gitWorld) start(ctx context.Context) {
	w.env, w.giteaServer, w.storage = shellEnvironment(ctx), startGitea(ctx), cluster.BuiltinStorage(ctx, kit.OperatorNamespace)
}

type gitKeys = map[string]string

// secret lists the server's host, and holds its CA beside the keys.
func (w *gitWorld) secret(ctx context.Context, keys gitKeys) *v1alpha1.SecretReference {
	GinkgoHelper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.env.Namespace, GenerateName: "git-"}, StringData: gitKeys{
		"ca.crt": w.ca,
	}}
	maps.Copy(secret.StringData, keys)
	cluster.MustCreate(ctx, kit.Annotated(secret, v1alpha1.GitHostsAnnotation, w.host))
	return &v1alpha1.SecretReference{Name: secret.Name}
}

func (w *gitWorld) login(ctx context.Context) *v1alpha1.SecretReference {
	return w.secret(ctx, gitKeys{"username": giteaUser, "password": giteaPassword})
}

// follow creates a GitSource that is checked only when asked, unless an edit gives it an interval.
func (w *gitWorld) follow(ctx context.Context, repository v1alpha1.GitRepository, edits ...func(*v1alpha1.GitSource)) *v1alpha1.GitSource {
	GinkgoHelper()
	source := &v1alpha1.GitSource{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.env.Namespace, GenerateName: "source-"},
		Spec:       v1alpha1.GitSourceSpec{Repository: repository, Environment: w.env.Name, Interval: "24h"},
	}
	for _, edit := range edits {
		edit(source)
	}
	cluster.MustCreate(ctx, source)
	DeferCleanup(func(ctx context.Context) { Expect(client.IgnoreNotFound(cluster.Delete(ctx, source))).To(Succeed()) })
	return source
}

// deployed waits until the source is ready at a commit, and reads its deployment archive.
func (w *gitWorld) deployed(ctx context.Context, source *v1alpha1.GitSource, commit string) kit.Files {
	GinkgoHelper()
	Eventually(cluster.Current(ctx, source)).Should(And(
		kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.CurrentReason), HaveField("Status.Commit", commit)))
	return kit.Unzip(w.storage.Deployed(ctx, gitPackage(ctx, source)))
}

func gitPackage(ctx context.Context, source *v1alpha1.GitSource) *fissionv1.Package {
	GinkgoHelper()
	pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name}}
	Eventually(cluster.Refresh).WithArguments(ctx, pkg).Should(Succeed())
	return pkg
}

func gitCheckNow(ctx context.Context, source *v1alpha1.GitSource) {
	GinkgoHelper()
	token := rand.Text()
	cluster.Annotate(ctx, source, v1alpha1.CheckNowAnnotation, token)
	Eventually(cluster.Current(ctx, source)).Should(HaveField("Status.LastHandledCheckNow", token))
}

func haveNoGitSource(reason string, texts ...string) types.GomegaMatcher {
	return And(kit.HaveCondition(v1alpha1.SourceReadyCondition, metav1.ConditionFalse, reason, texts...),
		kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionFalse, reason))
}

func haveGitSource() types.GomegaMatcher {
	return kit.HaveCondition(v1alpha1.SourceReadyCondition, metav1.ConditionTrue, v1alpha1.FetchedReason)
}

func haveGitEvent(reason string) types.GomegaMatcher {
	return HaveField("Status.Events", ContainElement(HaveField("Reason", reason)))
}
