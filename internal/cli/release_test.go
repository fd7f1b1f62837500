package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/knative/update"
	"github.com/buildermgr/builder-manager/internal/release"
)

// newFakeApp returns an app whose cluster has objects, and whose pods all have the log podLog.
func newFakeApp(podLog string, objects ...client.Object) (*app, *bytes.Buffer) {
	GinkgoHelper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(fissionv1.AddToScheme, functionsv1.AddToScheme, v1alpha1.AddToScheme)
	Expect(builder.AddToScheme(scheme)).To(Succeed())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, podLog) }))
	DeferCleanup(server.Close)
	// The fake's watch ignores its context. Without a watch, the plugin polls.
	withoutWatch := interceptor.Funcs{
		Watch: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
			return nil, errors.ErrUnsupported
		},
	}
	streams, _, stdout, _ := genericiooptions.NewTestIOStreams()
	return &app{printer: &printer{IOStreams: streams}, cluster: &cluster{
		api:  fake.NewClientBuilder().WithScheme(scheme).WithObjects(objects...).WithInterceptorFuncs(withoutWatch).Build(),
		core: corev1client.NewForConfigOrDie(&rest.Config{Host: server.URL}), namespace: "team",
	}}, stdout
}

var _ = It("outdated lists a PackageImage once, with the reason why it waits for a base", func(ctx context.Context) {
	image := &v1alpha1.PackageImage{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "hello"}}
	image.Status.Conditions = []metav1.Condition{
		{Type: v1alpha1.RolledOutCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.PodsRejectedReason},
		{Type: v1alpha1.BaseUpToDateCondition, Status: metav1.ConditionFalse, Reason: v1alpha1.QueuedReason},
	}
	a, _ := newFakeApp("", image)
	Expect(a.findOutdated(ctx)).To(ConsistOf(And(HaveField("Name", "hello"), HaveField("Reason", v1alpha1.QueuedReason))))
})

var _ = It("why reads the log of a pod that crashes after the rollback window, without its control characters", func(ctx context.Context) {
	image := v1alpha1.PackageImage{ObjectMeta: metav1.ObjectMeta{Namespace: "team"}}
	image.Status.Workloads = []v1alpha1.ImageWorkload{{Kind: "Deployment", Name: "hello", Image: "hello@1", Rollout: v1alpha1.Rollout{
		Phase: release.Stable, Crash: &v1alpha1.Crash{Pod: "hello-1", Container: "web"},
	}}}
	a, stdout := newFakeApp("\x1b[2Jpanic\n")
	a.printReleaseReport(new(a.getReleaseReport(ctx, []v1alpha1.PackageImage{image})))
	Expect(stdout.String()).
		To(Equal("  Deployment hello is not ready on hello@1\n  Last output of container web in pod hello-1:\n      panic\n"))
})

var _ = DescribeTable("wait --for rollout on a Knative function",
	func(ctx context.Context, phase string, updateStatus metav1.ConditionStatus, expectedCode int, expectedText string) {
		record, err := json.Marshal(update.Record{
			Version: 1, Rollout: &release.Rollout{Phase: phase}, Update: &update.Update{Phase: update.Succeeded, Image: "hello@2"},
			Rejections: release.Rejections{{Image: "hello@2", Crash: &v1alpha1.Crash{Pod: "hello-1", Container: "web"}}},
		})
		Expect(err).NotTo(HaveOccurred())
		fn := &functionsv1.Function{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "hello"}}
		fn.Status.Conditions = []metav1.Condition{
			{Type: functionsv1.ReadyCondition, Status: metav1.ConditionTrue},
			{Type: functionsv1.UpdateCondition, Status: updateStatus},
			{Type: functionsv1.RecordCondition, Message: string(record)},
		}
		a, stdout := newFakeApp("panic\n", fn)
		result := &exit{}
		err = a.waitForFunctionRollout(ctx, fn, 2*time.Second)
		Expect(err == nil || errors.As(err, &result)).To(BeTrue(), "unexpected error: %v", err)
		Expect(result.code).To(Equal(expectedCode))
		Expect(stdout.String() + result.message).To(ContainSubstring(expectedText))
	},
	Entry("continues during stabilization", release.Stabilizing, metav1.ConditionTrue, exitTimeout, "becomes stable after 30s"),
	Entry("succeeds for a stable release", release.Stable, metav1.ConditionTrue, 0, "is ready"),
	Entry("fails with the crash output after a rollback", release.RolledBack, metav1.ConditionFalse, exitFailed, "panic"),
)
