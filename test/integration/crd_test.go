package integration_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
)

// untyped reads the object with all its fields.
func untyped(ctx context.Context, object client.Object) *unstructured.Unstructured {
	GinkgoHelper()
	kind, err := cluster.GroupVersionKindFor(object)
	Expect(err).NotTo(HaveOccurred())
	whole := &unstructured.Unstructured{}
	whole.SetGroupVersionKind(kind)
	Expect(cluster.Get(ctx, client.ObjectKeyFromObject(object), whole)).To(Succeed())
	return whole
}

// columns is the object's row in `kubectl get`.
func columns(ctx context.Context, object client.Object) map[string]string {
	GinkgoHelper()
	kind := untyped(ctx, object).GroupVersionKind()
	mapping, err := cluster.RESTMapper().RESTMapping(kind.GroupKind())
	Expect(err).NotTo(HaveOccurred())
	reply, err := cluster.Core.Discovery().RESTClient().Get().AbsPath("apis", kind.Group, kind.Version).
		NamespaceIfScoped(object.GetNamespace(), object.GetNamespace() != "").Resource(mapping.Resource.Resource).Name(object.GetName()).
		SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(ctx)
	Expect(err).NotTo(HaveOccurred())
	var table metav1.Table
	Expect(json.Unmarshal(reply, &table)).To(Succeed())
	row := map[string]string{}
	for i, column := range table.ColumnDefinitions {
		Expect(table.Rows[0].Cells[i]).NotTo(BeNil(), "the column %s of a %s", column.Name, kind.Kind)
		row[column.Name] = fmt.Sprint(table.Rows[0].Cells[i])
	}
	return row
}

var _ = Describe("The CRDs", func() {
	It("show useful columns for every kind", func(ctx context.Context) {
		t := readyTenant(ctx)
		pkg := t.built(ctx, "v1")
		fn := kit.Function(pkg, "hello")
		cluster.MustCreate(ctx, fn)
		await(ctx, fn, beServed(pkg))
		awaitInstall(ctx, beActive())
		for object, want := range map[client.Object]map[string]string{
			t.env:                            {"Builder": builderImage, "Ready": "True", "Reason": v1alpha1.BuilderReadyReason},
			pkg:                              {"Environment": t.env.Name, "Status": "succeeded", "Up-To-Date": "True"},
			fn:                               {"Package": pkg.Name, "Ready": "True"},
			&history(ctx, pkg, succeeded)[0]: {"Package": pkg.Name, "Attempt": "1", "Trigger": "Created", "Result": "Succeeded"},
			kit.BuilderManager():             {"Ready": "True", "Storage": "External"},
		} {
			row := columns(ctx, object)
			for name, value := range want {
				Expect(row).To(HaveKeyWithValue(name, value))
			}
		}
	})

	It("take an Environment that is named without its namespace", func(ctx context.Context) {
		t := readyTenant(ctx)
		pkg := t.draft(t.source("v1"))
		written := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(pkg))}
		written.SetGroupVersionKind(fissionv1.GroupVersion.WithKind("Package"))
		unstructured.RemoveNestedField(written.Object, "spec", "environment", "namespace")
		cluster.MustCreate(ctx, written)
		awaitVersion(ctx, pkg, "v1")
	})

	It("keep unknown fields and others' conditions through the operator's writes", func(ctx context.Context) {
		const theirs = `{"status": {"future": "kept", "conditions": [
			{"type": "Theirs", "status": "True", "reason": "Kept", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}`
		t := readyTenant(ctx)
		stopManager(ctx)
		pkg := t.create(ctx, t.source("v1"))
		fn := kit.Function(pkg, "hello")
		cluster.MustCreate(ctx, fn)
		additions := map[client.Object]string{
			t.env: `{"spec": {"future": "kept", "builder": {"future": "kept"}}}`,
			pkg:   `{"spec": {"future": "kept", "source": {"future": "kept"}, "deployment": {"future": "kept"}}}`,
			fn:    `{"spec": {"future": "kept", "package": {"functionName": "kept", "packageref": {"future": "kept"}}}}`,
		}
		for object, addition := range additions {
			Expect(cluster.Patch(ctx, object, merge(addition))).To(Succeed())
			Expect(cluster.Status().Patch(ctx, object, merge(theirs))).To(Succeed())
		}
		useDefaultManager(ctx)
		await(ctx, t.env, kit.BeReady())
		awaitVersion(ctx, pkg, "v1")
		await(ctx, fn, beServed(pkg), haveStamp(pkg.ResourceVersion))
		for object, addition := range additions {
			stored, err := untyped(ctx, object).MarshalJSON()
			Expect(err).NotTo(HaveOccurred())
			Expect(bytes.Count(stored, []byte(`"kept"`))).To(Equal(strings.Count(addition+theirs, `"kept"`)), "in %s", stored)
			Expect(kit.Conditions(object)).To(ContainElement(HaveField("Type", "Theirs")))
		}
	})

	// The API server's date-time is wider than Go's, and one object that cannot be decoded stops the list of its whole kind.
	It("let no time in lower case, which RFC 3339 allows, stop another namespace's builds", func(ctx context.Context) {
		const odd = `"2026-01-02t03:04:05z"`
		t, other := readyTenant(ctx), readyTenant(ctx)
		pkg := t.built(ctx, "v1")
		fn, build := kit.Function(pkg, "hello"), &history(ctx, pkg, succeeded)[0]
		cluster.MustCreate(ctx, fn)
		stopManager(ctx)
		Expect(cluster.Patch(ctx, build, merge(`{"status": {"startTime": `+odd+`}}`))).To(Satisfy(apierrors.IsInvalid))
		for _, object := range []client.Object{t.env, pkg, fn} {
			Expect(cluster.Status().Patch(ctx, untyped(ctx, object), merge(`{"status": {"conditions": [
				{"type": "Theirs", "status": "True", "reason": "Odd", "message": "", "lastTransitionTime": `+odd+`}]}}`))).To(Succeed())
		}
		useDefaultManager(ctx)
		awaitFunctions(ctx, other.built(ctx, "v1"))
	})

	Describe("refuse", Ordered, ContinueOnFailure, func() {
		var t *tenant
		var pkg *fissionv1.Package
		BeforeAll(func(ctx context.Context) {
			t = readyTenant(ctx)
			pkg = t.built(ctx, "v1")
		})
		expectInvalid := func(ctx context.Context, object client.Object, spec, text string) {
			GinkgoHelper()
			Expect(cluster.Patch(ctx, object, merge(`{"spec": `+spec+`}`), client.DryRunAll)).
				To(And(Satisfy(apierrors.IsInvalid), MatchError(ContainSubstring(text))))
		}

		DescribeTable("in an Environment's builder and runtime", func(ctx context.Context, part, text string) {
			expectInvalid(ctx, t.env, `{"builder": `+part+`}`, text)
			expectInvalid(ctx, t.env, `{"runtime": `+part+`}`, text)
		},
			Entry(nil, `{"container": {"securityContext": {"privileged": true}}}`, "privileged containers"),
			Entry(nil, `{"container": {"securityContext": {"allowPrivilegeEscalation": true}}}`, "privilege escalation"),
			Entry(nil, `{"container": {"securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}}`, "NET_BIND_SERVICE"),
			Entry(nil, `{"podspec": {"hostNetwork": true}}`, "with the host"),
			Entry(nil, `{"podspec": {"hostPID": true}}`, "with the host"),
			Entry(nil, `{"podspec": {"hostIPC": true}}`, "with the host"),
			Entry(nil, `{"podspec": {"serviceAccountName": "admin"}}`, "service account"),
			Entry(nil, `{"podspec": {"serviceAccount": "admin"}}`, "service account"),
		)

		It("a change of an Environment's version", func(ctx context.Context) {
			expectInvalid(ctx, t.env, `{"version": 2}`, "version cannot be changed")
		})

		DescribeTable("in a Package", func(ctx context.Context, spec, text string) { expectInvalid(ctx, pkg, spec, text) },
			Entry(nil, `{"source": {"checksum": {"type": "md5", "sum": "00"}}}`, "sha256"),
			Entry(nil, `{"deployment": {"oci": {"image": "example.com/code"}}}`, "either oci or url"),
			Entry(nil, `{"environment": {"name": "Not_A_Name"}}`, "spec.environment.name"),
		)

		It("a second BuilderManager, and storage settings that cannot work", func(ctx context.Context) {
			Expect(cluster.Create(ctx, &v1alpha1.BuilderManager{ObjectMeta: named("", "second")})).To(MatchError(ContainSubstring("'cluster'")))
			expectInvalid(ctx, kit.BuilderManager(), `{"storage": {"size": "0"}}`, "positive quantity")
			expectInvalid(ctx, kit.BuilderManager(), `{"storage": {"ephemeral": true, "storageClassName": "fast"}}`, "no storage class")
		})
	})
})
