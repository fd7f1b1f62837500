package informers

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

// PageSize keeps a page of the largest objects that the API server admits to under 40 MiB.
const PageSize = 25

// paging trims each page of a list before it asks for the next. Where the API server
// cannot stream a list, an informer would otherwise hold every object whole, at each start.
// report gets the result of each list and of each start of a watch.
func paging(source toolscache.ListerWatcher, report func(error)) toolscache.ListerWatcher {
	whole := toolscache.ToListerWatcherWithContext(source)
	page := func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		list, err := whole.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		return list, meta.EachListItem(list, func(item runtime.Object) error {
			_, err := trim(item)
			return err
		})
	}
	return &toolscache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, asked metav1.ListOptions) (watch.Interface, error) {
			events, err := whole.WatchWithContext(ctx, asked)
			report(err)
			return events, err
		},
		ListWithContextFunc: func(ctx context.Context, asked metav1.ListOptions) (runtime.Object, error) {
			list, _, err := (&pager.ListPager{PageSize: PageSize, PageFn: page}).ListWithAlloc(ctx, firstPage(asked.ResourceVersion))
			report(err)
			return list, err
		},
	}
}

// firstPage asks for a state as new as the informer does, in a way that lets the API server cut pages from its
// own cache. That takes a fifth of the time of reading etcd. Given "0", for any state, it would send one piece.
func firstPage(version string) metav1.ListOptions {
	switch version {
	case "": // the newest, as after a list that has expired
		return metav1.ListOptions{}
	case "0":
		version = "1"
	}
	return metav1.ListOptions{ResourceVersion: version, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan}
}
