//go:build e2e

package fission_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// Fission's executors.
const (
	poolmgr   = "poolmgr"
	newdeploy = "newdeploy"
)

func function(name string) *fissionv1.Function {
	return &fissionv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: name}}
}

// expose creates a Function of the Package, and a route with the Function's name as its path.
func (a *app) expose(ctx context.Context, pkg *fissionv1.Package, suffix, executor, entry string) *fissionv1.Function {
	GinkgoHelper()
	fn := function(a.name + "-" + suffix)
	a.fission(ctx, "function", "create", "--name", fn.Name, "--env", a.name, "--pkg", pkg.Name, "--entrypoint", entry,
		"--executortype", executor, "--idletimeout", "3600")
	a.route(ctx, fn)
	awaitExecutor(ctx, fn)
	return fn
}

// awaitExecutor lets Fission's executor add its finalizer, a write on which the next command could conflict.
func awaitExecutor(ctx context.Context, fn *fissionv1.Function) {
	GinkgoHelper()
	executor := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: fissionNamespace, Name: "executor"}}
	Expect(cluster.Refresh(ctx, executor)).To(Succeed())
	if slices.Contains(executor.Spec.Template.Spec.Containers[0].Env, corev1.EnvVar{Name: "FINALIZER_ENABLED", Value: "true"}) {
		Eventually(cluster.Current(ctx, fn)).Should(HaveField("Finalizers", ContainElement("fission.io/function-cleanup")))
	}
}

func (a *app) route(ctx context.Context, fn *fissionv1.Function, flags ...string) {
	GinkgoHelper()
	a.fission(ctx, append([]string{"route", "create", "--name", fn.Name, "--function", fn.Name, "--url", "/" + fn.Name}, flags...)...)
}

// expectServed shows that a new poolmgr function of a built Package answers with the word.
func (a *app) expectServed(ctx context.Context, pkg *fissionv1.Package, word string) {
	GinkgoHelper()
	fn := a.expose(ctx, pkg, word, poolmgr, shellEntry)
	awaitFollowing(ctx, fn, pkg)
	awaitAnswer(ctx, fn, word)
}

// call sends one request through Fission's router.
func call(ctx context.Context, fn *fissionv1.Function) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 90*time.Second)
	defer cancel()
	body, err := cluster.Core.CoreV1().Services(fissionNamespace).ProxyGet("http", "router", "80", fn.Name, nil).DoRaw(ctx)
	if err != nil {
		return "", fmt.Errorf("calling %s: %w: %s", fn.Name, err, body)
	}
	return strings.TrimSpace(string(body)), nil
}

func awaitAnswer(ctx context.Context, fn *fissionv1.Function, answer string) {
	GinkgoHelper()
	Eventually(call).WithArguments(ctx, fn).WithPolling(time.Second).Should(Equal(answer))
}

// awaitFollowing waits for the operator's last write to a Function after a build.
func awaitFollowing(ctx context.Context, fn *fissionv1.Function, pkg *fissionv1.Package) {
	GinkgoHelper()
	Eventually(cluster.Current(ctx, fn)).Should(kit.HaveCondition(fissionv1.PackageReadyCondition, metav1.ConditionTrue,
		fissionv1.PackageReadyReason, pkg.Spec.Deployment.Checksum.Sum))
}

func packageOf(ctx context.Context, fn *fissionv1.Function) *fissionv1.Package {
	GinkgoHelper()
	Expect(cluster.Refresh(ctx, fn)).To(Succeed())
	return &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: home, Name: fn.Spec.Package.Ref.Name}}
}
