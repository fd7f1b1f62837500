package produce

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// checkImages looks for releases that the registry has lost, at each interval and for each value of checkNow.
// It reports whether the check for checkNow has ended, and when the next one is due.
func (p *Producer) checkImages(ctx context.Context, image *v1alpha1.PackageImage, query packageimage.BaseQuery, checkNow string,
) (bool, time.Duration) {
	key, images := client.ObjectKeyFromObject(image), packageimage.ListReleaseImages(&image.Status)
	check := func(ctx context.Context, lastFailureCount *int) (int, time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		missing := sets.New[string]()
		for _, name := range images {
			exists, err := p.imageExists(ctx, query, name)
			if err != nil {
				failureCount := 1
				if lastFailureCount != nil {
					failureCount += *lastFailureCount
				}
				return failureCount, publish.GetRetryDelay(failureCount, err)
			}
			if !exists {
				missing.Insert(name)
			}
		}
		p.setMissingImages(key, missing)
		return 0, p.Bases.Interval
	}
	answer, due := p.imageChecks.Latest(ctx, key, checkNow, func() { p.Bases.Changed(key) }, check)
	return answer != nil, due
}

func (p *Producer) getMissingImages(key types.NamespacedName) sets.Set[string] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.missingImages[key].Clone()
}

func (p *Producer) setMissingImages(key types.NamespacedName, images sets.Set[string]) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.missingImages == nil {
		p.missingImages = map[types.NamespacedName]sets.Set[string]{}
	}
	delete(p.missingImages, key)
	if len(images) > 0 {
		p.missingImages[key] = images
	}
}

func (p *Producer) markPushed(key types.NamespacedName, image string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.missingImages[key], image)
}
