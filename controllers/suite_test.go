package controllers_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/controllers"
	"github.com/buildermgr/builder-manager/internal/builder/pool"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// These specs give one reconciler some objects, and look at what it writes. test/integration has them work together on a real API server.
func TestControllers(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Controllers")
}

const namespace = "team"

var (
	errConflict = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("it was changed"))
	errRefused  = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("a webhook says no"))
)

// world is an API server in memory, and the settings and state that most reconcilers get.
type world struct {
	// Client is the spec's own. api is the reconciler's, whose writes are noted, and fail as refusals says.
	client.Client
	api      client.Client
	writes   []string
	refusals map[string]error

	config   *config.Config
	platform *platform.Platform
	builders *workload.Settings
	events   *events.FakeRecorder
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

type indexer struct{ *fake.ClientBuilder }

func (i indexer) IndexField(_ context.Context, kind client.Object, field string, valuesOf client.IndexerFunc) error {
	i.WithIndex(kind, field, valuesOf)
	return nil
}

func newWorld(ctx context.Context) *world {
	w := &world{config: new(config.Defaults()), platform: &platform.Platform{}, events: events.NewFakeRecorder(100),
		refusals: map[string]error{}}
	w.config.Namespace, w.config.Image = "system", "operator"
	w.builders = &workload.Settings{
		AgentImage: "operator", OwnerReferences: true, LongestRun: w.config.LongestRun, HoldsKey: func(string) bool { return false },
	}
	w.platform.Set(platform.State{
		Inspected: true, Active: true, AutoUpdate: true, WriteEnvironmentStatus: true,
		Storage: must(storage.NewClient("http://127.0.0.1:1", nil)),
	})
	made := fake.NewClientBuilder().WithScheme(must(controllers.NewScheme())).WithStatusSubresource(&fissionv1.Package{},
		&fissionv1.Environment{}, &fissionv1.Function{}, &v1alpha1.GitSource{}, &v1alpha1.ArchiveTransfer{}, &v1alpha1.BuilderManager{})
	Expect(errors.Join(controllers.IndexPackages(ctx, indexer{made}), controllers.IndexPackageBuilds(ctx, indexer{made}),
		(&pool.Keeper{Config: w.config, Builders: w.builders}).Index(ctx, indexer{made}))).To(Succeed())
	objects := made.WithInterceptorFuncs(interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			object.SetUID(uuid.NewUUID())
			if object.SetGeneration(1); object.GetCreationTimestamp().Time.IsZero() {
				object.SetCreationTimestamp(metav1.Now())
			}
			return c.Create(ctx, object, options...)
		},
	}).Build()
	w.Client, w.api = objects, w.noting(objects)
	w.create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	return w
}

func (w *world) noting(objects client.WithWatch) client.Client {
	write := func(verb string, object client.Object, send func() error) error {
		what := verb + " " + reflect.TypeOf(object).Elem().Name()
		if err := w.refusals[what]; err != nil {
			return err
		}
		w.writes = append(w.writes, what)
		return send()
	}
	return interceptor.NewClient(objects, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.CreateOption) error {
			return write("create", o, func() error { return c.Create(ctx, o, options...) })
		},
		Update: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.UpdateOption) error {
			return write("update", o, func() error { return c.Update(ctx, o, options...) })
		},
		Patch: func(ctx context.Context, c client.WithWatch, o client.Object, patch client.Patch, options ...client.PatchOption) error {
			return write("patch", o, func() error { return c.Patch(ctx, o, patch, options...) })
		},
		Delete: func(ctx context.Context, c client.WithWatch, o client.Object, options ...client.DeleteOption) error {
			return write("delete", o, func() error { return c.Delete(ctx, o, options...) })
		},
		SubResourcePatch: func(ctx context.Context, c client.Client, _ string, o client.Object, patch client.Patch,
			options ...client.SubResourcePatchOption,
		) error {
			return write("status", o, func() error { return c.Status().Patch(ctx, o, patch, options...) })
		},
	})
}

func (w *world) create(ctx context.Context, objects ...client.Object) {
	GinkgoHelper()
	for _, object := range objects {
		Expect(w.Create(ctx, object)).To(Succeed())
	}
}

func (w *world) change(edit func(*platform.State)) {
	state := w.platform.State()
	edit(&state)
	w.platform.Set(state)
}

// passed is what a pass did.
type passed struct {
	ctrl.Result
	Writes []string
	Err    error
}

// try makes one pass, and reads the object again if it is still there.
func (w *world) try(ctx context.Context, r reconcile.Reconciler, object client.Object) passed {
	GinkgoHelper()
	key := client.ObjectKeyFromObject(object)
	w.writes = nil
	result, err := r.Reconcile(ctx, ctrl.Request{NamespacedName: key})
	Expect(client.IgnoreNotFound(w.Get(ctx, key, object))).To(Succeed())
	return passed{result, w.writes, err}
}

// pass is try for a pass that must succeed. It gives the writes.
func (w *world) pass(ctx context.Context, r reconcile.Reconciler, object client.Object) []string {
	GinkgoHelper()
	did := w.try(ctx, r, object)
	Expect(did.Err).NotTo(HaveOccurred())
	return did.Writes
}

func reasonOf(conditions []metav1.Condition, conditionType string) string {
	if condition := meta.FindStatusCondition(conditions, conditionType); condition != nil {
		return condition.Reason
	}
	return ""
}
