package informers_test

import (
	"context"
	"errors"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// A real API server expires a list only minutes after its version, so this one's answers are scripted.
var _ = It("lists in pages from the API server's cache, and from etcd when that has expired", func(ctx context.Context) {
	page := func(name, next string) *fissionv1.PackageList {
		return &fissionv1.PackageList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: next}, Items: []fissionv1.Package{{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Status: fissionv1.PackageStatus{BuildLog: "long"},
		}}}
	}
	var asked []metav1.ListOptions
	stores := &informers.Stores{}
	informer := informers.Main(&config.Config{}, stores).NewInformer(&toolscache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			switch asked = append(asked, options); {
			case options.ResourceVersion != "":
				return page("deleted since", "expired"), nil
			case options.Continue == "expired":
				return nil, apierrors.NewResourceExpired("compacted")
			case options.Continue == "":
				return page("first", "more"), nil
			}
			return page("second", ""), nil
		},
		WatchFuncWithContext: func(_ context.Context, options metav1.ListOptions) (watch.Interface, error) {
			if options.SendInitialEvents != nil {
				return nil, errors.New("this server cannot stream a list")
			}
			return watch.NewFake(), nil
		},
	}, &fissionv1.Package{}, 0, nil)
	go informer.RunWithContext(ctx)
	Eventually(informer.HasSynced, "1m").Should(BeTrue())

	Expect(asked).To(Equal([]metav1.ListOptions{
		{Limit: 25, ResourceVersion: "1", ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}, {Limit: 25, Continue: "expired"},
		{Limit: 25}, {Limit: 25, Continue: "more"},
	}))
	Expect(slices.Collect(informers.All[*fissionv1.Package](stores))).To(And(
		ConsistOf(HaveField("Name", "first"), HaveField("Name", "second")), HaveEach(HaveField("Status.BuildLog", ""))))
	Expect(slices.Collect(informers.All[*fissionv1.Function](stores))).To(BeEmpty())
})
