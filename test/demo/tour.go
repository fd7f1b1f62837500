package main

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/kit"
)

const namespace = metav1.NamespaceDefault

// tour is the part of the demo that is the same on both clusters.
type tour struct {
	client.Client
	example fixtures.Example
	// dependencies is the example's file that lists them.
	dependencies string
	image        string
	variables    map[string]string
	storage      *storage.Client

	podLog func(context.Context, *corev1.Pod) (string, error)
	// start runs the built function until the context ends, and returns its URL.
	start func(ctx context.Context, pkg *fissionv1.Package, archive []byte) (string, error)
}

func exampleNamed(name string) fixtures.Example {
	examples := fixtures.Examples()
	return examples[slices.IndexFunc(examples, func(e fixtures.Example) bool { return e.Name == name })]
}

func (t *tour) run(ctx context.Context) error {
	env, pod, err := t.applyEnvironment(ctx)
	if err != nil {
		return err
	}
	pkg, err := t.applyPackage(ctx, env)
	if err != nil {
		return err
	}
	if err := t.followBuild(ctx, pkg, pod); err != nil {
		return err
	}
	archive, err := t.showArchive(ctx, pkg)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	url, err := t.start(running, pkg, archive)
	if err != nil {
		return err
	}
	return t.call(ctx, url)
}

func (t *tour) call(ctx context.Context, url string) error {
	step("Calling the function")
	say("GET %s", url)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	var answer []byte
	direct := &http.Client{Transport: &http.Transport{}, Timeout: 5 * time.Second}
	err = poll(ctx, "the function to listen", func(context.Context) (bool, error) {
		response, err := direct.Do(request)
		if err != nil {
			return false, nil
		}
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
		return true, err
	})
	if quote(string(answer)); err == nil && strings.TrimSpace(string(answer)) != t.example.Want {
		return fmt.Errorf("the function should have answered:\n%s", t.example.Want)
	}
	return err
}

func (t *tour) applyEnvironment(ctx context.Context) (*fissionv1.Environment, *corev1.Pod, error) {
	step("Applying an Environment, which says where builds run")
	var container corev1.Container
	for _, name := range slices.Sorted(maps.Keys(t.variables)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: name, Value: t.variables[name]})
	}
	raw, err := json.Marshal(container)
	if err != nil {
		return nil, nil, err
	}
	env := kit.Environment(namespace, t.example.Name, t.image)
	env.Spec.Builder.Command, env.Spec.Builder.Container = "", &runtime.RawExtension{Raw: raw}
	env.Spec.Runtime.Image = t.image
	say("Environment %q has the image %s, and no build command.", env.Name, t.image)
	if err := t.Create(ctx, env); err != nil {
		return nil, nil, err
	}
	if err := awaitReady(ctx, t, env); err != nil {
		return nil, nil, err
	}
	pods := &corev1.PodList{}
	if err := t.List(ctx, pods, client.MatchingLabels(kit.BuilderLabels(env))); err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return workload.IsReady(&pod) })
	if i < 0 {
		return nil, nil, fmt.Errorf("the builder of Environment %q has lost its pod", env.Name)
	}
	say("The operator started the builder pod %s.", pods.Items[i].Name)
	return env, &pods.Items[i], nil
}

func (t *tour) applyPackage(ctx context.Context, env *fissionv1.Environment) (*fissionv1.Package, error) {
	step("Applying a Package with the source in " + t.example.Dir + ", and a Function that uses it")
	var source bytes.Buffer
	writer := zip.NewWriter(&source)
	if err := writer.AddFS(os.DirFS(t.example.Dir)); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	dependencies, err := os.ReadFile(filepath.Join(t.example.Dir, t.dependencies))
	if err != nil {
		return nil, err
	}
	say("Its %s names a library that the build must fetch:", t.dependencies)
	quote(string(dependencies))
	pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "hello"}, Spec: fissionv1.PackageSpec{
		Environment: fissionv1.EnvironmentReference{Namespace: namespace, Name: env.Name},
		Source:      fissionv1.Archive{Type: "literal", Literal: source.Bytes()},
	}}
	return pkg, t.Create(ctx, pkg)
}

func (t *tour) followBuild(ctx context.Context, pkg *fissionv1.Package, pod *corev1.Pod) error {
	fn := kit.Function(pkg, "hello")
	if err := t.Create(ctx, fn); err != nil {
		return err
	}
	step("Building; this is the builder pod's log, live")
	started, shown := time.Now(), 0
	err := poll(ctx, "the build", func(ctx context.Context) (bool, error) {
		// The status is read first, so that the log of an ended build is whole.
		if err := t.Get(ctx, client.ObjectKeyFromObject(pkg), pkg); err != nil {
			return false, err
		}
		log, err := t.podLog(ctx, pod)
		if end := strings.LastIndexByte(log, '\n') + 1; end > shown {
			quote(linesOf(pkg.Name, log[shown:end]))
			shown = end
		}
		return pkg.Status.BuildStatus == fissionv1.BuildStatusSucceeded || pkg.Status.BuildStatus == fissionv1.BuildStatusFailed, err
	})
	if err != nil {
		return err
	}
	if pkg.Status.BuildStatus == fissionv1.BuildStatusFailed {
		return fmt.Errorf("the build failed: %s", meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition).Message)
	}
	took := time.Since(started).Round(time.Second / 10)
	if err := awaitReady(ctx, t, fn); err != nil {
		return err
	}
	say("Package %q %s in %s, and Function %q is Ready.", pkg.Name, pkg.Status.BuildStatus, took, fn.Name)
	return nil
}

// linesOf picks one Package's lines from a builder's log.
func linesOf(pkg, log string) string {
	var lines strings.Builder
	for line := range strings.Lines(log) {
		if text, ours := strings.CutPrefix(line, "["+pkg+"] "); ours {
			lines.WriteString(text)
		}
	}
	return lines.String()
}

func (t *tour) showArchive(ctx context.Context, pkg *fissionv1.Package) ([]byte, error) {
	step("Downloading the deployment archive")
	deployment := pkg.Spec.Deployment
	say("%s", deployment.URL)
	id, _ := storage.ReferencedID(deployment.URL)
	body, err := t.storage.Download(ctx, namespace, id)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(content))
	if sum != deployment.Checksum.Sum {
		return nil, fmt.Errorf("the archive has the checksum %s, and the Package says %s", sum, deployment.Checksum.Sum)
	}
	say("sha256 %s, as the Package's spec says.", sum)
	say("Its %d bytes hold:", len(content))
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	return content, listFiles(archive)
}

func poll(ctx context.Context, what string, done wait.ConditionWithContextFunc) error {
	const patience = 10 * time.Minute
	if err := wait.PollUntilContextTimeout(ctx, time.Second/10, patience, true, done); err != nil {
		return fmt.Errorf("waiting for %s: %w", what, err)
	}
	return nil
}

// awaitReady waits for the Ready condition of any kind, a pod's too.
func awaitReady(ctx context.Context, reader client.Reader, object client.Object) error {
	var conditions []metav1.Condition
	err := poll(ctx, fmt.Sprintf("%q to be ready", object.GetName()), func(ctx context.Context) (_ bool, err error) {
		if err := reader.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return false, client.IgnoreNotFound(err)
		}
		conditions, err = kit.Conditions(object)
		return meta.IsStatusConditionTrue(conditions, fissionv1.ReadyCondition), err
	})
	if ready := meta.FindStatusCondition(conditions, fissionv1.ReadyCondition); err != nil && ready != nil {
		return fmt.Errorf("%w: %s", err, ready.Message)
	}
	return err
}
