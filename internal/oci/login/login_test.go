package login_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

func TestLogin(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Logins")
}

// secretIn holds its own name as a login.
func secretIn(namespace, name string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: map[string][]byte{corev1.DockerConfigJsonKey: []byte(name)},
	}
}

var _ = It("pushes with the admin's login only below the namespace's own prefix", func(ctx context.Context) {
	settings := &config.Config{Namespace: "operator"}
	settings.Registry.RepositoryPrefix, settings.Registry.PushSecret = "registry.example/functions", "admin"
	reader := login.Reader{Live: fake.NewFakeClient(secretIn("operator", "admin"), secretIn("team", "own")), Config: settings}
	const ours, theirs = "registry.example/functions/team/app", "registry.example/functions/other/app"
	Expect(reader.PushAccess(ctx, "team", ours, "")).To(HaveField("DockerConfigs", [][]byte{[]byte("admin")}))
	Expect(reader.PushAccess(ctx, "team", ours, "own")).To(HaveField("DockerConfigs", [][]byte{[]byte("own")}))
	Expect(reader.PushAccess(ctx, "team", "registry.example/elsewhere/app", "")).To(HaveField("DockerConfigs", BeEmpty()))
	Expect(reader.PushAccess(ctx, "team", ours, "admin")).Error().To(MatchError(login.ErrNotUsable))
	Expect(reader.PushAccess(ctx, "team", theirs, "own")).Error().To(MatchError(login.ErrNotUsable))
	Expect(reader.ImageAccess(ctx, "team", theirs)).Error().To(MatchError(login.ErrNotUsable))
})

var _ = It("pulls with a pod's own Secrets first, then the service account's, and passes over absent ones", func(ctx context.Context) {
	secret := func(name string) *corev1.Secret { return secretIn("team", name) }
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "default"}, ImagePullSecrets: []corev1.LocalObjectReference{{Name: "shared"}},
	}
	reader := login.Reader{Live: fake.NewFakeClient(secret("own"), secret("shared"), secret("unnamed"), account), Config: &config.Config{}}
	Expect(reader.PullAccess(ctx, "team", "absent", "own")).To(HaveField("DockerConfigs", [][]byte{[]byte("own"), []byte("shared")}))
	Expect(reader.PullAccess(ctx, "other", "own")).To(HaveField("DockerConfigs", BeEmpty()))
})

var _ = It("prefers the builders' push Secret, and lifts the host policy only for the admin's registry", func(ctx context.Context) {
	settings := &config.Config{Namespace: "operator", BuilderNamespace: "builders"}
	settings.Registry = config.Registry{
		RepositoryPrefix: "registry.example/functions", PublishedPrefix: "localhost:5000/functions", PushSecret: "admin",
	}
	besideBuilders := secretIn("builders", "admin")
	besideBuilders.Data[corev1.DockerConfigJsonKey] = []byte("beside the builders")
	reader := login.Reader{Live: fake.NewFakeClient(secretIn("operator", "admin"), besideBuilders), Config: settings}
	Expect(reader.PushAccess(ctx, "default", "registry.example/functions/default/app", "")).To(And(
		HaveField("DockerConfigs", [][]byte{[]byte("beside the builders")}), HaveField("Hosts", hostpolicy.Unrestricted())))
	for _, image := range []string{"localhost:5000/functions/team/app", "registry.example/elsewhere/app"} {
		Expect(reader.PushAccess(ctx, "team", image, "")).To(HaveField("Hosts", settings.Hosts))
	}
})
