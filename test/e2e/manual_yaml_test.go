//go:build e2e

package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// yamlExample is a block of the manual: a whole object, or some fields of one.
type yamlExample struct {
	unstructured.Unstructured
	page, text string
}

var shortenedDigest = regexp.MustCompile(`sha256:[0-9a-f]*\.\.\.`)

func yamlExamples() (whole, parts []yamlExample) {
	GinkgoHelper()
	for _, page := range gittest.Must(filepath.Glob(filepath.Join(projectDir, "docs/*.md"))) {
		for _, text := range kit.CodeBlocks(page, "yaml") {
			example := yamlExample{page: filepath.Base(page), text: text}
			Expect(yaml.Unmarshal([]byte(shortenedDigest.ReplaceAllString(text, "sha256:"+strings.Repeat("0", 64))), &example.Object)).
				To(Succeed(), page)
			switch {
			case example.GetKind() != "":
				whole = append(whole, example)
			case !strings.HasPrefix(text, "spec:\n  config:"): // a Subscription's, which the OLM suite sets
				parts = append(parts, example)
			}
		}
	}
	return whole, parts
}

// tryApply asks the API server, and then our own type, because Fission's and func's kinds take any field.
func tryApply(ctx context.Context, namespace string, object *unstructured.Unstructured) error {
	sent := object.DeepCopy()
	if sent.GetNamespace() == "" && gittest.Must(cluster.IsObjectNamespaced(sent)) {
		sent.SetNamespace(namespace)
	}
	err := cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(sent), client.FieldOwner("manual"), client.ForceOwnership,
		client.DryRunAll)
	if err != nil {
		return fmt.Errorf("%s: %w", object.GetKind(), err)
	}
	typed := gittest.Must(cluster.Scheme().New(object.GroupVersionKind()))
	Expect(json.Unmarshal(gittest.Must(object.MarshalJSON()), typed)).To(Succeed())
	read := gittest.Must(runtime.DefaultUnstructuredConverter.ToUnstructured(typed))
	if !equality.Semantic.DeepDerivative(object.Object, read) {
		return fmt.Errorf("%s: the operator reads only %v", object.GetKind(), read)
	}
	return nil
}

// withPart gives a copy that has the part's fields of metadata and spec.
func withPart(whole, part yamlExample) *unstructured.Unstructured {
	object := whole.DeepCopy()
	for section := range part.Object {
		fields, _, _ := unstructured.NestedMap(part.Object, section)
		merged, _, _ := unstructured.NestedMap(object.Object, section)
		if merged != nil {
			maps.Copy(merged, fields)
			fields = merged
		}
		object.Object[section] = fields
	}
	return object
}

var _ = It("The manual's YAML is accepted, and the operator knows each of its fields", Label("manual"), func(ctx context.Context) {
	namespace := cluster.NewNamespace(ctx, nil)
	whole, parts := yamlExamples()
	Expect([][]yamlExample{whole, parts}).To(HaveEach(Not(BeEmpty())))
	for _, example := range whole {
		Expect(tryApply(ctx, namespace, &example.Unstructured)).To(Succeed(), "%s:\n%s", example.page, example.text)
	}
	for _, part := range parts {
		var outcomes []error
		for _, example := range whole {
			outcomes = append(outcomes, tryApply(ctx, namespace, withPart(example, part)))
		}
		Expect(outcomes).To(ContainElement(Succeed()), "%s: this fits no kind:\n%s\n%v", part.page, part.text, errors.Join(outcomes...))
	}
})
