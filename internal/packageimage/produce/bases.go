package produce

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// checkTimeout limits one check of a base, or of a PackageImage's images.
const checkTimeout = time.Minute

// Bases tracks the tags of bases. All PackageImages of a namespace that have the same one share each request.
type Bases struct {
	*BaseReader
	// Interval is zero to check only on request.
	Interval time.Duration
	// Changed is called for each PackageImage that has a new result. It must not block.
	Changed func(types.NamespacedName)

	polls background.Poll[int, baseCheck]

	mu            sync.Mutex
	subscriptions map[types.NamespacedName]subscription
	tags          map[packageimage.BaseQuery]*trackedTag
}

type subscription struct {
	queries []packageimage.BaseQuery
	// checkNow is the last value of check-now that has started a check.
	checkNow string
}

type trackedTag struct {
	subscribers sets.Set[types.NamespacedName]
	// requestCount counts the checks that users have requested.
	requestCount int
}

type baseCheck struct {
	packageimage.BaseAnswer
	failureCount int
}

func keyOf(query packageimage.BaseQuery) types.NamespacedName {
	return types.NamespacedName{Namespace: query.Namespace, Name: digest.Of(query.Name, query.Secret, query.PullSecret)}
}

// Track makes queries the bases of a PackageImage, and returns the answers that there are, by name. It never waits.
// A checkNow that is new, and not empty, is answered only by checks that start after it.
func (b *Bases) Track(ctx context.Context, image types.NamespacedName, queries []packageimage.BaseQuery, checkNow string,
) (map[string]*packageimage.BaseAnswer, time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscriptions == nil {
		b.subscriptions, b.tags = map[types.NamespacedName]subscription{}, map[packageimage.BaseQuery]*trackedTag{}
	}
	previous := b.subscriptions[image]
	b.unsubscribe(image, queries)
	b.subscriptions[image] = subscription{queries, cmp.Or(checkNow, previous.checkNow)}

	answers := map[string]*packageimage.BaseAnswer{}
	var requeueAfter time.Duration
	for _, query := range queries {
		if b.tags[query] == nil {
			b.tags[query] = &trackedTag{subscribers: sets.New[types.NamespacedName]()}
		}
		tag := b.tags[query]
		tag.subscribers.Insert(image)
		if checkNow != "" && checkNow != previous.checkNow {
			tag.requestCount++
		}
		result, due := b.polls.Latest(ctx, keyOf(query), tag.requestCount, func() { b.notifySubscribers(query) }, b.newCheck(query))
		if result != nil {
			answers[query.Name] = &result.BaseAnswer
		}
		requeueAfter = background.Soonest(requeueAfter, due)
	}
	return answers, requeueAfter
}

func (b *Bases) newCheck(query packageimage.BaseQuery) background.Ask[baseCheck] {
	return func(ctx context.Context, last *baseCheck) (baseCheck, time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		last = cmp.Or(last, &baseCheck{})
		found, err := b.check(ctx, query, last.BaseImage)
		if err == nil {
			return baseCheck{BaseAnswer: packageimage.BaseAnswer{BaseImage: found}}, b.Interval
		}
		failure := baseFailure(query.Name, err)
		failed := baseCheck{packageimage.BaseAnswer{Failure: failure.Cause}, last.failureCount + 1}
		return failed, publish.GetRetryDelay(failed.failureCount, failure)
	}
}

// Forget is for a PackageImage that no longer exists.
func (b *Bases) Forget(image types.NamespacedName) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unsubscribe(image, nil)
	delete(b.subscriptions, image)
}

// unsubscribe ends the image's subscriptions to all but the retained queries, and stops tracking a tag that has none left.
func (b *Bases) unsubscribe(image types.NamespacedName, retained []packageimage.BaseQuery) {
	for _, query := range b.subscriptions[image].queries {
		if !slices.Contains(retained, query) && b.tags[query].subscribers.Delete(image).Len() == 0 {
			delete(b.tags, query)
			b.polls.Forget(keyOf(query))
		}
	}
}

func (b *Bases) notifySubscribers(query packageimage.BaseQuery) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if tag := b.tags[query]; tag != nil {
		for image := range tag.subscribers {
			b.Changed(image)
		}
	}
}
