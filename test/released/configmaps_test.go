package released_test

import (
	"context"
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/buildermgr/builder-manager/internal/install/saved"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/released"
)

var _ = Describe("The ConfigMaps of 0.2.0", func() {
	var place saved.Place
	BeforeEach(func() {
		stored := &corev1.ConfigMapList{Items: released.Objects[corev1.ConfigMap](released.V020, "configmaps")}
		place = saved.Place{Namespace: kit.OperatorNamespace, Reader: fake.NewClientBuilder().WithLists(stored).Build()}
	})

	It("give the last settings whole", func(ctx context.Context) {
		stored := named[corev1.ConfigMap](released.V020, "configmaps", saved.SettingsName)
		Expect(json.Marshal(gittest.Must(place.LoadSettings(ctx)))).To(MatchJSON(stored.Data["settings.json"]))
	})

	It("say since when an archive has been unused", func(ctx context.Context) {
		Expect(saved.UnusedArchives{Place: place}.Load(ctx)).To(Equal(map[string]time.Time{
			"/fission/fission-functions/_tenant_/test-released/29921ba1-0fa4-8bea-a15b-394ddf6b9a0c": time.Date(2027, 1, 2, 11, 23, 30, 0, time.UTC),
		}))
	})
})
