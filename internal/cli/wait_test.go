package cli

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// The clock is synctest's, which needs a testing.T.
func TestOnlySilenceIsBlamedOnTheOperator(t *testing.T) {
	for silence, blamed := range map[time.Duration]bool{3 * time.Second: false, 20 * time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			g, scheme := NewWithT(t), runtime.NewScheme()
			g.Expect(fissionv1.AddToScheme(scheme)).To(Succeed())
			env := &fissionv1.Environment{Spec: fissionv1.EnvironmentSpec{Version: 3, Builder: fissionv1.Builder{Image: "builder"}}}
			pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "hello", Generation: 1}, Spec: fissionv1.PackageSpec{
				Environment: fissionv1.EnvironmentReference{Name: "shell"}, Source: fissionv1.Archive{URL: "https://example.com/source"},
			}}
			operate := func(outcome *build.Outcome) {
				decision := plan.Decide(plan.Observation{
					Now: time.Now(), Package: pkg, DeploymentIsOurs: true, Environment: env, Placement: &plan.Placement{},
					Progress: build.Progress{Outcome: outcome},
				})
				pkg.Status.Conditions, _, _ = decision.Conditions(pkg, time.Now())
				pkg.Status.BuildStatus = decision.Record.BuildStatus()
			}
			operate(nil)
			api := fake.NewClientBuilder().WithScheme(scheme).WithObjects(pkg).WithInterceptorFuncs(interceptor.Funcs{
				Watch: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
					return nil, errors.ErrUnsupported // so that it polls
				},
			}).Build()
			go func() { // a long build, whose archive is written before its status
				time.Sleep(time.Minute)
				pkg.Spec.Deployment.URL, pkg.Generation = "https://example.com/archive", 2
				g.Expect(api.Update(t.Context(), pkg)).To(Succeed())
				time.Sleep(silence)
				operate(&build.Outcome{Archive: pkg.Spec.Deployment, StoredAt: time.Now()})
				g.Expect(api.Update(t.Context(), pkg)).To(Succeed())
			}()
			streams, _, _, said := genericiooptions.NewTestIOStreams()
			a := &app{printer: &printer{IOStreams: streams}, cluster: &cluster{api: api, namespace: "team"}}
			_, ended, err := a.await(t.Context(), "hello", time.Hour, nil)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(ended.State).To(Equal(plan.Succeeded))
			g.Expect(strings.Contains(said.String(), "has not looked at the current inputs")).To(Equal(blamed), said.String())
		})
	}
}
