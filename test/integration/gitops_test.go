package integration_test

import (
	"context"
	"os"

	"cel.dev/cel-go/cel"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch typed := value.(type) {
	case string:
		return lua.LString(typed)
	case int64:
		return lua.LNumber(typed)
	case []any:
		for _, item := range typed {
			table.Append(toLua(state, item))
		}
	case map[string]any:
		for key, item := range typed {
			table.RawSetString(key, toLua(state, item))
		}
	}
	return table
}

// argoHealth runs the script on the interpreter that Argo CD has, and like it without the standard libraries.
func argoHealth(ctx context.Context, object client.Object) string {
	GinkgoHelper()
	var patch struct{ Data map[string]string }
	Expect(yaml.UnmarshalStrict(must(os.ReadFile("../../config/gitops/argocd-cm.yaml")), &patch)).To(Succeed())
	live, state := untyped(ctx, object), lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, live.Object))
	Expect(state.DoString(patch.Data["resource.customizations.health."+live.GroupVersionKind().Group+"_"+live.GetKind()])).To(Succeed())
	return state.GetField(state.Get(-1), "status").String()
}

func fluxHealth(ctx context.Context, object client.Object) string {
	GinkgoHelper()
	var patch struct {
		Spec struct {
			HealthCheckExprs []struct{ APIVersion, Kind, Current, Failed string }
		}
	}
	Expect(yaml.UnmarshalStrict(must(os.ReadFile("../../config/gitops/flux.yaml")), &patch)).To(Succeed())
	live := untyped(ctx, object)
	holds := func(expression string) bool {
		env := must(cel.NewEnv())
		parsed, issues := env.Parse(expression)
		Expect(issues.Err()).NotTo(HaveOccurred())
		result, _, err := must(env.Program(parsed)).Eval(live.Object)
		return err == nil && result.Value() == true // before the first status there is an error, and Flux asks again
	}
	for _, check := range patch.Spec.HealthCheckExprs {
		switch {
		case check.APIVersion != live.GetAPIVersion() || check.Kind != live.GetKind():
		case holds(check.Failed):
			return "Degraded"
		case holds(check.Current):
			return "Healthy"
		default:
			return "Progressing"
		}
	}
	return "no check"
}

var _ = Describe("The health checks of Argo CD and Flux", func() {
	expectHealth := func(ctx context.Context, object client.Object, want string) {
		GinkgoHelper()
		Expect([]string{argoHealth(ctx, object), fluxHealth(ctx, object)}).To(HaveEach(want))
	}

	It("follow a Package's current spec, also while an earlier archive serves", func(ctx context.Context) {
		t := readyTenant(ctx)
		pkg := t.building(ctx, "v1")
		expectHealth(ctx, pkg, "Progressing")
		t.open()
		awaitVersion(ctx, pkg, "v1")
		expectHealth(ctx, pkg, "Healthy")
		Expect(argoHealth(ctx, kit.BuilderManager())).To(Equal("Healthy"))

		stopManager(ctx)
		setSource(ctx, pkg, t.source("v2", "exit 1"))
		expectHealth(ctx, pkg, "Progressing")
		expectHealth(ctx, t.create(ctx, t.source("unseen")), "Progressing")
		useDefaultManager(ctx)
		await(ctx, pkg, kit.HaveCondition(v1alpha1.BuildCondition, "False", string(protocol.CommandFailed)))
		expectHealth(ctx, pkg, "Degraded")
	})

	It("follow an Environment and a GitSource", func(ctx context.Context) {
		t := readyTenant(ctx)
		expectHealth(ctx, t.env, "Healthy")
		cluster.Edit(ctx, t.env, func() { t.env.Spec.Builder.Image = embedded.MissingRegistry + "image" })
		await(ctx, t.env, kit.HaveCondition(v1alpha1.ReadyCondition, "False", v1alpha1.ImagePullFailedReason))
		expectHealth(ctx, t.env, "Degraded")

		source := &v1alpha1.GitSource{ObjectMeta: named(t.namespace, "refused"), Spec: v1alpha1.GitSourceSpec{
			Environment: t.env.Name, Repository: v1alpha1.GitRepository{URL: proxy.URL + "/repository.git"},
		}}
		cluster.MustCreate(ctx, source)
		DeferCleanup(func(ctx context.Context) { Expect(cluster.Delete(ctx, source)).To(Succeed()) })
		await(ctx, source, kit.HaveCondition(v1alpha1.ReadyCondition, "False", v1alpha1.HostRefusedReason))
		expectHealth(ctx, source, "Degraded")
	})
})
