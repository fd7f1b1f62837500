package integration_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cli"
	"github.com/buildermgr/builder-manager/test/kit"
)

// editor runs the plugin with only the role builder-manager-editor. No proxy leads to the gateway here, so it moves no archive.
type editor struct{ kubeconfig string }

func (t *tenant) newEditor(ctx context.Context) editor {
	GinkgoHelper()
	cluster.MustCreate(ctx, &rbacv1.RoleBinding{
		ObjectMeta: named(t.namespace, "editor"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "editor"},
		Subjects: []rbacv1.Subject{{Kind: "User", Name: "editor"}},
	})
	admin, config := machine.Config, clientcmdapi.NewConfig()
	config.Clusters["test"] = &clientcmdapi.Cluster{Server: admin.Host, CertificateAuthorityData: admin.CAData}
	config.AuthInfos["test"] = &clientcmdapi.AuthInfo{
		ClientCertificateData: admin.CertData, ClientKeyData: admin.KeyData, Impersonate: "editor",
	}
	config.Contexts["test"], config.CurrentContext = &clientcmdapi.Context{Cluster: "test", AuthInfo: "test", Namespace: t.namespace}, "test"
	e := editor{filepath.Join(GinkgoT().TempDir(), "kubeconfig")}
	Expect(clientcmd.WriteToFile(*config, e.kubeconfig)).To(Succeed())
	Eventually(e.client().List).WithArguments(ctx, &fissionv1.PackageList{}, client.InNamespace(t.namespace)).Should(Succeed())
	return e
}

func (e editor) client() client.Client {
	config := rest.CopyConfig(machine.Config)
	config.Impersonate.UserName = "editor"
	return must(client.New(config, client.Options{Scheme: cluster.Scheme()}))
}

// start gives the exit code when the command has ended.
func (e editor) start(ctx context.Context, args ...string) (code <-chan int, stdout, stderr *gbytes.Buffer) {
	ended, stdout, stderr := make(chan int, 1), gbytes.NewBuffer(), gbytes.NewBuffer()
	go func() {
		line := append([]string{"kubectl-buildermgr", "--kubeconfig", e.kubeconfig, "--cache-dir", filepath.Dir(e.kubeconfig)}, args...)
		ended <- cli.Run(ctx, line, genericiooptions.IOStreams{Out: stdout, ErrOut: stderr})
	}()
	return ended, stdout, stderr
}

func (e editor) run(ctx context.Context, want int, args ...string) (stdout, stderr string) {
	GinkgoHelper()
	ended, out, errOut := e.start(ctx, args...)
	var code int
	Eventually(ended).Should(Receive(&code))
	Expect(code).To(Equal(want), "%s%s", out.Contents(), errOut.Contents())
	return string(out.Contents()), string(errOut.Contents())
}

func (e editor) says(ctx context.Context, want int, args ...string) string {
	GinkgoHelper()
	stdout, stderr := e.run(ctx, want, args...)
	return stdout + stderr
}

// result is what -o json gives of a Package.
type result struct {
	State, Reason, Commit, ServingCommit, OvertakenBy string
	ServingBuild                                      int
	RolledBack                                        bool
}

func (e editor) result(ctx context.Context, want int, args ...string) (decoded result) {
	GinkgoHelper()
	stdout, _ := e.run(ctx, want, append(args, "-o", "json")...)
	Expect(json.Unmarshal([]byte(stdout), &decoded)).To(Succeed())
	return decoded
}

func writeFolder(name string, files kit.Files) (dir string) {
	GinkgoHelper()
	dir = filepath.Join(GinkgoT().TempDir(), name)
	Expect(os.Mkdir(dir, 0o755)).To(Succeed())
	for file, content := range files {
		Expect(os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644)).To(Succeed())
	}
	return dir
}

var _ = Describe("The plugin, for an editor,", Label("plugin"), func() {
	var (
		t    *tenant
		user editor
		pkg  *fissionv1.Package
	)
	BeforeEach(func(ctx context.Context) {
		t = readyTenant(ctx)
		user, pkg = t.newEditor(ctx), &fissionv1.Package{ObjectMeta: named(t.namespace, "hello")}
	})

	It("changes the Environment of a folder's namesake only with --name, and clears a command", func(ctx context.Context) {
		cluster.MustCreate(ctx, kit.Environment(t.namespace, "other", builderImage))
		first, second := writeFolder("hello", t.source("v1")), writeFolder("hello", t.source("v2"))
		commandAfter := func(args ...string) string {
			GinkgoHelper()
			user.run(ctx, 0, append([]string{"build"}, args...)...)
			Expect(cluster.Refresh(ctx, pkg)).To(Succeed())
			return pkg.Spec.Environment.Name + ":" + pkg.Spec.BuildCommand
		}
		Expect(commandAfter(first, "--env", "shell", "--command", "sh -e build.sh")).To(Equal("shell:sh -e build.sh"))
		Expect(user.says(ctx, 2, "build", second, "--env", "other")).To(ContainSubstring("Give --name hello"))
		Expect(commandAfter(first)).To(Equal("shell:sh -e build.sh"))
		Expect(commandAfter(first, "--command", "")).To(Equal("shell:"))
		commandAfter(first, "--command", "sh -e build.sh")
		Expect(commandAfter(second, "--env", "other", "--name", "hello")).To(Equal("other:"))
	})

	It("gives a build its Secrets, and tries a failed one again with a new option", func(ctx context.Context) {
		secret := &corev1.Secret{ObjectMeta: named(t.namespace, "npm"), StringData: map[string]string{"TOKEN": "s3cret-value"}}
		secret.Labels = map[string]string{v1alpha1.BuildInputLabel: "true"}
		cluster.MustCreate(ctx, secret)
		dir := writeFolder("hello", t.source("v1", `echo "token $TOKEN"`, "[ -e '"+t.dir+"/gate' ] || exit 1"))
		Expect(user.result(ctx, 1, "build", dir, "--env", "shell", "--secret", "npm").Reason).To(Equal("CommandFailed"))
		t.open()
		Expect(user.says(ctx, 0, "build", dir, "--option", "build-timeout=1h")).To(ContainSubstring("token ***\n"))
		await(ctx, pkg, HaveField("Annotations", HaveKeyWithValue(v1alpha1.BuildTimeoutAnnotation, "1h")))
		user.run(ctx, 0, "build", dir, "--option", "build-timeout=")
		await(ctx, pkg, HaveField("Annotations", Not(HaveKey(v1alpha1.BuildTimeoutAnnotation))))
		Expect(t.runs()).To(HaveLen(2))
	})

	It("says that the build goes on when it is interrupted", func(ctx context.Context) {
		waiting := kit.Package(kit.Environment(t.namespace, "absent", ""), "hello", t.source("v1"))
		cluster.MustCreate(ctx, waiting)
		running, interrupt := context.WithCancel(ctx)
		defer interrupt()
		code, _, stderr := user.start(running, "wait", "hello")
		Eventually(stderr).Should(gbytes.Say("Waiting for Environment"))
		interrupt()
		Eventually(code).Should(Receive(Equal(130)))
		Expect(stderr).To(gbytes.Say("The build goes on in the cluster. To stop it: kubectl buildermgr cancel hello -n " + t.namespace))
	})

	It("rolls a Package and its Function back, and shows which archives are kept", func(ctx context.Context) {
		pkg = t.built(ctx, "v1")
		Expect(user.says(ctx, 1, "rollback", pkg.Name)).To(ContainSubstring("No archive from before the current one"))
		user.run(ctx, 0, "rebuild", pkg.Name, "--wait")
		user.run(ctx, 0, "rebuild", pkg.Name, "--wait")
		var pruned fissionv1.Archive
		for _, version := range []string{"v2", "v3"} {
			pruned = pkg.Spec.Deployment
			setSource(ctx, pkg, t.source(version))
			awaitVersion(ctx, pkg, version)
		}
		fn := kit.Function(pkg, "hello")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, beServed(pkg))
		deleteArchive(ctx, pruned)
		history(ctx, pkg, succeeded, succeeded, succeeded, succeeded, succeeded)
		Expect(user.says(ctx, 0, "history", pkg.Name)).To(MatchRegexp(`\n3 .* kept\n4 .* gone\n5 .* serving\n`))
		Expect(user.says(ctx, 1, "rollback", pkg.Name)).To(ContainSubstring("no longer has the archive of build 4"))

		Expect(user.result(ctx, 0, "rollback", pkg.Name, "--to", "2")).
			To(Equal(result{State: "Succeeded", Reason: fissionv1.BuildSucceededReason, ServingBuild: 1, RolledBack: true}))
		awaitVersion(ctx, pkg, "v1")
		await(ctx, fn, beServed(pkg), haveStamp(pkg.ResourceVersion))
		Expect(t.runs()).To(HaveLen(5))
		Expect(user.says(ctx, 0, "history", pkg.Name)).To(MatchRegexp(`\n3 .* serving\n4 .* gone\n5 .* kept\n`))
		events := &eventsv1.EventList{}
		Eventually(func() ([]eventsv1.Event, error) {
			err := user.client().List(ctx, events, client.InNamespace(t.namespace))
			return events.Items, err
		}).Should(ContainElement(HaveField("Reason", v1alpha1.EarlierArchiveReason)))
	})
})
