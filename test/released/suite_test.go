package released_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/released"
)

func TestReleased(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Released formats")
}

func named[T any, Pointer interface {
	*T
	client.Object
}](release released.Release, plural, name string) *T {
	GinkgoHelper()
	for _, object := range released.Objects[T](release, plural) {
		if Pointer(&object).GetName() == name {
			return &object
		}
	}
	Fail("The saved " + plural + " have none named " + name)
	return nil
}

func expectWhole[T any](release released.Release, plural string) {
	GinkgoHelper()
	typed := released.Objects[T](release, plural)
	for i, stored := range released.Objects[json.RawMessage](release, plural) {
		Expect(json.Marshal(typed[i])).To(MatchJSON(stored))
	}
}

var _ = It("The saved objects decode whole", func() {
	for _, release := range []released.Release{released.V010, released.V020} {
		expectWhole[v1alpha1.GitSource](release, "gitsources")
		expectWhole[v1alpha1.PackageBuild](release, "packagebuilds")
		expectWhole[v1alpha1.BuilderManager](release, "buildermanagers")
	}
	expectWhole[v1alpha1.PackageImage](released.V020, "packageimages")
	expectWhole[functionsv1.Function](released.V020, "knative-functions")
})
