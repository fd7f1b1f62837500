package follow

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

var _ = DescribeTable("A Knative function's Secret", func(ctx context.Context, kind corev1.SecretType, keys, hosts string, expected bool) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "login", Annotations: map[string]string{v1alpha1.GitHostsAnnotation: hosts}},
		Type:       kind, Data: map[string][]byte{},
	}
	for key := range strings.FieldsSeq(keys) {
		secret.Data[key] = []byte("value")
	}
	address, err := gitremote.ParseURL("https://git.example.com/team/hello")
	Expect(err).NotTo(HaveOccurred())
	api := fake.NewClientBuilder().Build()
	secrets := Secrets{Live: api, HoldsKey: func(string) bool { return false }}
	_, missingErr := secrets.Read(ctx, client.ObjectKeyFromObject(secret), address, true)
	Expect(missingErr).To(MatchError(ContainSubstring(v1alpha1.GitHostsAnnotation + "=git.example.com")))

	Expect(api.Create(ctx, secret)).To(Succeed())
	_, err = secrets.Read(ctx, client.ObjectKeyFromObject(secret), address, true)
	if expected {
		Expect(err).NotTo(HaveOccurred())
	} else {
		Expect(err).To(MatchError(missingErr.Error()))
	}
},
	Entry("is used with func-operator's token", corev1.SecretTypeOpaque, "token", "", true),
	Entry("is used with func-operator's login", corev1.SecretTypeOpaque, "username password", "", true),
	Entry("is used with func-operator's SSH keys", corev1.SecretTypeOpaque, "sshPrivateKey sshPrivateKeyPassword known_hosts", "", true),
	Entry("is used with Flux's SSH keys", corev1.SecretTypeOpaque, "identity identity.pub known_hosts", "", true),
	Entry("is used with only a CA certificate", corev1.SecretTypeOpaque, "ca.crt", "", true),
	Entry("is used with the type basic-auth", corev1.SecretTypeBasicAuth, "password", "", true),
	Entry("is used with the type ssh-auth", corev1.SecretTypeSSHAuth, "ssh-privatekey", "", true),
	Entry("is used with any keys if it lists the host", corev1.SecretTypeOpaque, "password database", "git.example.com", true),
	Entry("is rejected if it lists another host", corev1.SecretTypeOpaque, "token", "other.example.com", false),
	Entry("is rejected with only a password", corev1.SecretTypeOpaque, "password", "", false),
	Entry("is rejected with a database's keys", corev1.SecretTypeOpaque, "username password host", "", false),
	Entry("is rejected with a database's keys and the type basic-auth", corev1.SecretTypeBasicAuth, "username password dbname", "", false),
	Entry("is rejected with a copied ServiceAccount token", corev1.SecretTypeOpaque, "token ca.crt namespace", "", false),
	Entry("is rejected with a TLS key", corev1.SecretTypeTLS, "tls.crt tls.key", "", false),
	Entry("is rejected with another application's type", corev1.SecretType("servicebinding.io/mysql"), "username password", "", false),
)
