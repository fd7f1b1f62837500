//go:build e2e

package e2e_test

import (
	"context"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
)

var _ = It("pulls a private builder, and checks its tag, with the login of Fission's builder account", Label("oci"),
	func(ctx context.Context) {
		private := startPrivateRegistry(ctx, map[string]string{"BUILDERMGR_IMAGE_CHECK_INTERVAL": "5s"})
		env := kit.Environment(cluster.NewNamespace(ctx, nil), "shell", private.Address+"/builders/shell:1")
		Expect(remote.Push(private.Local(env.Spec.Builder.Image), gittest.Must(fixtures.Image(fixtures.Busybox)), private.Options(ctx)...)).
			To(Succeed())
		cluster.MustCreate(ctx, private.Secret(env.Namespace, "login", registry.Password), env)
		Eventually(cluster.Current(ctx, env)).Should(kit.HaveCondition(fissionv1.ReadyCondition, "False", v1alpha1.ImagePullFailedReason))

		cluster.MustCreate(ctx, &corev1.ServiceAccount{
			ObjectMeta: objectIn(env.Namespace, "fission-builder"), ImagePullSecrets: []corev1.LocalObjectReference{{Name: "login"}},
		})
		mustBuild(ctx, scripted(env, "private", "test ! -e /var/run/secrets/kubernetes.io"))
		Eventually(private.Log).WithContext(ctx).Should(MatchRegexp(`"HEAD /v2/builders/shell/manifests/1 \S+" 200 .*builder-manager`))
	})
