//go:build e2e

package e2e_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// terminal is a user at a shell, with the plugin on the PATH and a namespace in the kubeconfig.
type terminal struct{ kit.Manual }

// newTerminal has only the rights of one of our roles in the namespace, or without a role the suite's own.
func newTerminal(ctx context.Context, namespace, role string) *terminal {
	GinkgoHelper()
	config, err := clientcmd.NewDefaultClientConfigLoadingRules().Load()
	Expect(err).NotTo(HaveOccurred())
	current := config.Contexts[config.CurrentContext]
	current.Namespace = namespace
	if role != "" {
		account, token := &corev1.ServiceAccount{ObjectMeta: objectIn(namespace, role)}, &authenticationv1.TokenRequest{}
		cluster.MustCreate(ctx, account, &rbacv1.RoleBinding{
			ObjectMeta: objectIn(namespace, role), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "builder-manager-" + role},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: role}},
		})
		Expect(cluster.SubResource("token").Create(ctx, account, token)).To(Succeed())
		config.AuthInfos[current.AuthInfo] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	}
	file := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, file)).To(Succeed())
	root, err := filepath.Abs(projectDir)
	Expect(err).NotTo(HaveOccurred())
	return &terminal{kit.Manual{Root: root, Dir: GinkgoT().TempDir(), Env: []string{
		"KUBECONFIG=" + file, "PATH=" + root + "/bin:" + os.Getenv("PATH"),
	}}}
}

func (t *terminal) kubeconfig() string { return strings.TrimPrefix(t.Env[0], "KUBECONFIG=") }

// addContext gives the kubeconfig another terminal's login, under a name.
func (t *terminal) addContext(name string, other *terminal) {
	GinkgoHelper()
	own, theirs := gittest.Must(clientcmd.LoadFromFile(t.kubeconfig())), gittest.Must(clientcmd.LoadFromFile(other.kubeconfig()))
	added := theirs.Contexts[theirs.CurrentContext]
	own.AuthInfos[name], own.Contexts[name] = theirs.AuthInfos[added.AuthInfo], &clientcmdapi.Context{Cluster: added.Cluster, AuthInfo: name}
	Expect(clientcmd.WriteToFile(*own, t.kubeconfig())).To(Succeed())
}

func (t *terminal) write(folder string, files kit.Files) {
	GinkgoHelper()
	for name, content := range files {
		path := filepath.Join(t.Dir, folder, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
	}
}

// start runs the plugin through kubectl.
func (t *terminal) start(ctx context.Context, args ...string) *gexec.Session {
	GinkgoHelper()
	command := exec.CommandContext(ctx, kit.Kubectl(), append([]string{"buildermgr"}, args...)...)
	command.Dir, command.Env = t.Dir, append(os.Environ(), t.Env...)
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session
}

// expect runs the plugin to its end, and returns its standard output and then its standard error.
func (t *terminal) expect(ctx context.Context, code int, args ...string) (stdout, stderr string) {
	GinkgoHelper()
	session := t.start(ctx, args...).Wait(4 * time.Minute)
	Expect(session).To(gexec.Exit(code))
	return string(session.Out.Contents()), string(session.Err.Contents())
}

func (t *terminal) output(ctx context.Context, code int, args ...string) string {
	GinkgoHelper()
	stdout, stderr := t.expect(ctx, code, args...)
	return stdout + stderr
}
