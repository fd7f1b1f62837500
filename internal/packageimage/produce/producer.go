// Package produce does the registry work of PackageImages, inside the manager. It needs no pod.
package produce

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/image/publish"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/oci/login"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/settings/config"
)

// Producer works in the background. No method waits for a registry: Bases.Changed reports each result.
type Producer struct {
	Bases    *Bases
	Logins   login.Reader
	Platform *platform.Platform
	Config   *config.Config
	// Agent is the path of the program that an image with an entrypoint starts.
	Agent string

	attempts     background.Group[attempt]
	descriptions background.Group[description]
	// imageChecks holds the number of consecutive failures of each PackageImage's check for lost images.
	imageChecks background.Poll[string, int]

	mu            sync.Mutex
	missingImages map[types.NamespacedName]sets.Set[string]
}

type attempt struct {
	packageimage.Result
	failureCount int
}

type description struct {
	release      *v1alpha1.ImageRelease
	failureCount int
}

// Observe returns what is known of the registry, and starts the checks that are due. env may be nil.
func (p *Producer) Observe(ctx context.Context, image *v1alpha1.PackageImage, env *fissionv1.Environment, checkNow string,
) (packageimage.Registry, time.Duration) {
	key := client.ObjectKeyFromObject(image)
	newCheck := checkNow
	if checkNow == image.Status.LastHandledCheckNow {
		newCheck = ""
	}
	var registry packageimage.Registry
	var basesDue time.Duration
	registry.Bases, basesDue = p.Bases.Track(ctx, key, packageimage.ListBases(image, env), newCheck)
	isChecked, imagesDue := p.checkImages(ctx, image, packageimage.BaseOf(image, env), checkNow)
	registry.IsChecking, registry.MissingImages = !isChecked && newCheck != "", p.getMissingImages(key)

	p.attempts.Remove(key, func(_ string, finished *attempt) bool {
		return finished != nil && registry.MissingImages.Has(finished.Image)
	})
	registry.Results = map[string]packageimage.Result{}
	for id, finished := range p.attempts.ListAnswers(key) {
		registry.Results[id] = finished.Result
	}
	registry.Descriptions = map[string]*v1alpha1.ImageRelease{}
	for name, described := range p.descriptions.ListAnswers(key) {
		registry.Descriptions[name] = described.release
	}
	return registry, background.Soonest(basesDue, imagesDue)
}

// Ensure starts the decision's work, and stops all other. It keeps successful results until isStored,
// which means that the cached status has them, so that a stale reconcile makes no image again.
func (p *Producer) Ensure(ctx context.Context, observed *packageimage.Observation, decision *packageimage.Decision, isStored bool,
) time.Duration {
	key := client.ObjectKeyFromObject(observed.Image)
	onChange := func() { p.Bases.Changed(key) }

	attempts := map[string]background.Ask[attempt]{}
	for _, goal := range decision.Goals {
		attempts[goal.AttemptKey()] = p.newAttempt(key, goal)
	}
	p.attempts.Remove(key, func(id string, finished *attempt) bool {
		if finished != nil && finished.Failure.IsZero() {
			// The decision has not seen a result that came after its observation.
			_, wasObserved := observed.Results[id]
			return isStored && wasObserved
		}
		return attempts[id] == nil
	})
	for id, result := range observed.Results {
		if result.Failure.IsZero() {
			delete(attempts, id)
		}
	}

	descriptions := map[string]background.Ask[description]{}
	for _, name := range decision.UnknownImages {
		descriptions[name] = p.newDescription(packageimage.BaseOf(observed.Image, observed.Environment), observed.Image.Spec, name)
	}
	p.descriptions.Remove(key, func(name string, _ *description) bool { return isStored && descriptions[name] == nil })
	return background.Soonest(p.attempts.Ask(ctx, key, attempts, onChange), p.descriptions.Ask(ctx, key, descriptions, onChange))
}

// Forget stops the work for a PackageImage that no longer exists.
func (p *Producer) Forget(key types.NamespacedName) {
	p.attempts.Forget(key)
	p.descriptions.Forget(key)
	p.imageChecks.Forget(key)
	p.Bases.Forget(key)
	p.setMissingImages(key, nil)
}

// finalReasons are the failures that only another Goal can cure.
var finalReasons = []string{v1alpha1.NoCommandReason, v1alpha1.BaseIncompatibleReason, v1alpha1.LanguageMismatchReason}

func (p *Producer) newAttempt(key types.NamespacedName, goal packageimage.Goal) background.Ask[attempt] {
	return func(ctx context.Context, last *attempt) (attempt, time.Duration) {
		product, err := p.produce(ctx, key, goal, last != nil)
		next := attempt{Result: packageimage.Result{Goal: goal, Product: product}}
		if err == nil {
			p.markPushed(key, product.Image)
			return next, 0
		}
		failure := pushFailure(goal.Spec.Repository, err)
		next.Image, next.Failure, next.failureCount = "", failure.Cause, 1
		if last != nil {
			next.failureCount += last.failureCount
			// The text of a transient failure differs at every attempt, and each change is a status write.
			if failure.Transient && last.Failure.Reason == failure.Reason {
				next.Failure = last.Failure
			}
		}
		if slices.Contains(finalReasons, failure.Reason) {
			return next, 0
		}
		return next, publish.GetRetryDelay(next.failureCount, failure)
	}
}

func (p *Producer) newDescription(query packageimage.BaseQuery, spec v1alpha1.PackageImageSpec, image string) background.Ask[description] {
	return func(ctx context.Context, last *description) (description, time.Duration) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		described, err := p.describe(ctx, query, spec, image)
		if err == nil {
			return description{release: described}, 0
		}
		next := description{failureCount: 1}
		if last != nil {
			next.failureCount += last.failureCount
		}
		return next, publish.GetRetryDelay(next.failureCount, err)
	}
}
