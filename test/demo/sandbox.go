package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

const (
	sandboxProgram = "bin/sandbox"
	// insideSandbox is the argument with which the demo starts itself on the sandbox's network.
	insideSandbox  = "inside-sandbox"
	sandboxExample = "python"
	// registryFromPods is the sandbox's registry, as the manager reaches it.
	registryFromPods = "10.250.0.1:5000"
	// exitNotUp is how `sandbox with` says that it never ran the command.
	exitNotUp = 125
)

var errNotUp = errors.New("the sandbox did not come up, for the cause shown above")

// runSandbox does all that needs the network, which the sandbox has none of, and then goes on inside.
func runSandbox(ctx context.Context, why string) error {
	step("Starting the sandbox cluster")
	say("It is used because %s. It is a one-node Kubernetes with real pods, and no route out.", why)
	say("Compiling the operator and making a Python image, which takes a few minutes the first time...")
	if _, err := programs.Output(graceful(ctx, "make", "build", "bin/kustomize")); err != nil {
		return err
	}
	if err := fixtures.Prepare(ctx, sayer{}, sandboxExample); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return withSandbox(ctx, sandboxProgram, sayer{}, self, insideSandbox)
}

// withSandbox runs a command in a sandbox that lasts as long as it does. What either complains of goes to stderr.
func withSandbox(ctx context.Context, program string, stderr io.Writer, command ...string) (err error) {
	with := graceful(ctx, program, append([]string{"with"}, command...)...)
	with.Stdout, with.Stderr, with.Env = os.Stdout, stderr, append(os.Environ(), "SANDBOX_NO_FSYNC=true", "SANDBOX_NODES=1")
	if os.Getenv("SANDBOX_DIR") == "" {
		state, makeErr := os.MkdirTemp("", "demo-")
		if makeErr != nil {
			return makeErr
		}
		defer cleanUp(&err, func() error { return os.RemoveAll(state) })
		with.Env = append(with.Env, "SANDBOX_DIR="+state)
	}
	if err := with.Run(); with.ProcessState.ExitCode() == exitNotUp {
		return errNotUp
	} else if err != nil {
		return fmt.Errorf("the sandbox's part failed, as shown above (%w); DEMO_MODE=embedded needs no sandbox", err)
	}
	return nil
}

// graceful is a command that is asked to end, so that it can clean up.
func graceful(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

func runInsideSandbox(ctx context.Context) error {
	step("Installing the operator, as `make image-push deploy` does on any cluster")
	if _, err := programs.Output(graceful(ctx, "make", "deploy-for-test")); err != nil {
		return err
	}
	// The sandbox's registry has no TLS.
	for _, args := range []string{"set env %s PACKAGE_REGISTRY_INSECURE_HOSTS=" + registryFromPods, "rollout status %s"} {
		manager := "-n " + kit.OperatorNamespace + " deployment/" + kit.ManagerDeployment().Name
		if _, err := programs.Output(graceful(ctx, "kubectl", strings.Fields(fmt.Sprintf(args, manager))...)); err != nil {
			return err
		}
	}
	cluster, err := connect()
	if err != nil {
		return err
	}
	say("The operator is running. With no Fission here, it starts a storage service of its own.")
	t := &tour{Client: cluster, example: exampleNamed(sandboxExample), dependencies: "requirements.txt"}
	if t.image, err = fixtures.Push(ctx, os.Getenv("REGISTRY"), t.example.Image); err != nil {
		return err
	}
	t.image = strings.Replace(t.image, os.Getenv("REGISTRY"), registryFromPods, 1)
	if t.variables, err = startMirror(ctx, cluster); err != nil {
		return err
	}
	if t.storage, err = builtinStorage(ctx, cluster); err != nil {
		return err
	}
	say("Storage is ready, and so is a small package index that stands in for the public one.")
	t.podLog = func(ctx context.Context, pod *corev1.Pod) (string, error) { return cluster.Logs(ctx, pod, "") }
	t.start = func(ctx context.Context, pkg *fissionv1.Package, _ []byte) (string, error) {
		return deploy(ctx, cluster, pkg)
	}
	return t.run(ctx)
}

// deploy returns the URL of the function's Service.
func deploy(ctx context.Context, cluster client.Reader, pkg *fissionv1.Package) (string, error) {
	step("Making an image of the archive, and running it")
	args := []string{"deploy", "package/" + pkg.Name, "--repository", registryFromPods + "/" + pkg.Name}
	say("$ kubectl buildermgr %s", strings.Join(args, " "))
	output, err := graceful(ctx, "bin/kubectl-buildermgr", args...).CombinedOutput()
	if quote(string(output)); err != nil {
		return "", err
	}
	service := &corev1.Service{}
	err = cluster.Get(ctx, client.ObjectKeyFromObject(pkg), service)
	return "http://" + service.Spec.ClusterIP, err
}

func connect() (cluster *kit.Cluster, err error) {
	cluster = &kit.Cluster{}
	if cluster.Config, err = config.GetConfig(); err != nil {
		return nil, err
	}
	scheme, err := controllers.NewScheme()
	if err != nil {
		return nil, err
	}
	if cluster.WithWatch, err = client.NewWithWatch(cluster.Config, client.Options{Scheme: scheme}); err != nil {
		return nil, err
	}
	cluster.Core, err = kubernetes.NewForConfig(cluster.Config)
	return cluster, err
}

func startPod(ctx context.Context, cluster client.Client, name, image string, command ...string) (*corev1.Pod, error) {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: image, Command: command}}},
	}
	if err := cluster.Create(ctx, pod); err != nil {
		return nil, err
	}
	return pod, awaitReady(ctx, cluster, pod)
}

// startMirror returns the variables that point a build at it.
func startMirror(ctx context.Context, cluster client.Client) (map[string]string, error) {
	image, err := fixtures.Push(ctx, os.Getenv("REGISTRY"), fixtures.Mirror)
	if err != nil {
		return nil, err
	}
	pod, err := startPod(ctx, cluster, "mirror", image)
	if err != nil {
		return nil, err
	}
	return fixtures.MirrorEnv("http://" + net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(fixtures.MirrorPort))), nil
}

func builtinStorage(ctx context.Context, cluster client.Client) (*storage.Client, error) {
	if err := awaitReady(ctx, cluster, kit.BuilderManager()); err != nil {
		return nil, err
	}
	key, service, secret := client.ObjectKey{Namespace: kit.OperatorNamespace, Name: storagepod.Name}, &corev1.Service{}, &corev1.Secret{}
	if err := errors.Join(cluster.Get(ctx, key, service), cluster.Get(ctx, key, secret)); err != nil {
		return nil, err
	}
	return storage.NewClient("http://"+service.Spec.ClusterIP, secret.Data[storagepod.OwnKey])
}
