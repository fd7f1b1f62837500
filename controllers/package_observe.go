package controllers

import (
	"context"
	"errors"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/background"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/build/schedule"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// packagePass is one look at one Package.
type packagePass struct {
	*PackageReconciler
	pkg *fissionv1.Package
	// env is nil if it is missing, and offer zero until its reconciler has caught up with the spec that we see.
	env      *fissionv1.Environment
	offer    schedule.Offer
	observed plan.Observation

	// inLine says that the scheduler keeps the Package's place, and granted that it has given it a pod in this pass.
	inLine, granted bool
	recheckAfter    time.Duration
	storageFailed   bool
}

func (p *packagePass) owner() build.Owner { return ownerOf(client.ObjectKeyFromObject(p.pkg)) }

// decide answers the planner's questions until it has none left.
func (p *packagePass) decide(ctx context.Context, checkArchive bool) plan.Decision {
	if p.env != nil {
		offer := p.Scheduler.Offer(client.ObjectKeyFromObject(p.env))
		if offer.UID == p.env.UID && offer.Generation == p.env.Generation && offer.Isolated == options.OfEnvironment(p.env.Annotations).Isolated {
			p.offer = offer
		}
	}
	record, _ := plan.RecordOf(p.pkg)
	p.observed = plan.Observation{
		Now: time.Now(), Package: p.pkg, DeploymentIsOurs: informers.DeploymentIsOurs(p.pkg), CheckArchive: checkArchive,
		Environment: p.env, Builder: p.offer.Builder, BuilderUnread: p.offer.BuilderUnread, BuilderHold: p.offer.BuilderHold,
		AutoUpdate: p.Platform.State().AutoUpdate, MaxRetries: p.Config.MaxRetries,
		Progress:   p.Runner.Progress(p.owner(), record.BuildID(p.pkg.UID)),
		IsRejected: func(archive fissionv1.Archive) bool { return p.isRejected(ctx, archive) },
	}
	for {
		decision := plan.Decide(p.observed)
		switch question := decision.Question; {
		case question == nil:
			return decision
		case question.Presence != nil:
			p.observed.Found = append(p.observed.Found, p.find(ctx, *question.Presence))
		case question.Origin:
			p.observed.Origin = p.findOrigin(ctx)
		default:
			p.observed.Placement = new(p.place(ctx, &decision, *question.Placement))
		}
	}
}

// isRunning reports whether the stored record has a run that has not ended.
func (p *packagePass) isRunning() bool {
	record, _ := plan.RecordOf(p.pkg)
	return record.Phase == plan.Running && p.observed.Progress.Outcome == nil
}

func (p *packagePass) find(ctx context.Context, archive fissionv1.Archive) plan.Found {
	if archive.OCI != nil {
		return p.findImage(ctx, archive)
	}
	presence := plan.Present
	inStorage, err := p.askStorage(ctx, archive, func(ctx context.Context, store *storage.Client, id string) error {
		exists, err := store.Exists(ctx, p.pkg.Namespace, id)
		if !exists {
			presence = plan.Missing
		}
		return err
	})
	if !inStorage && storage.IsArchiveURL(archive.URL) {
		presence = plan.Elsewhere
	}
	return plan.Found{Archive: archive, Presence: presence, Err: err}
}

// isRejected reads the cache. It is false if the PackageImages cannot be listed, since a rollback must not wait for them.
func (p *packagePass) isRejected(ctx context.Context, archive fissionv1.Archive) bool {
	images := &v1alpha1.PackageImageList{}
	err := p.List(ctx, images, client.InNamespace(p.pkg.Namespace))
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list the PackageImages for a rollback")
	}
	return len(packageimage.FindRejectingImages(images.Items, p.pkg.Name, archive)) > 0
}

func (p *packagePass) findOrigin(ctx context.Context) *plan.Origin {
	origin, deployment := &plan.Origin{}, p.pkg.Spec.Deployment
	for _, other := range packagesBy(ctx, p, p.pkg.Namespace, deploymentIndex, groupOf(plan.LocationOf(deployment)), mostInGroup) {
		if other.Name != p.pkg.Name && plan.SameArchive(other.Spec.Deployment, deployment) {
			record, _ := plan.RecordOf(&other)
			origin.Sharers = append(origin.Sharers, record)
		}
	}
	_, origin.Err = p.askStorage(ctx, deployment, func(ctx context.Context, store *storage.Client, id string) error {
		content, err := store.Download(ctx, "", id)
		if errors.Is(err, storage.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		defer content.Close()
		ours, err := archive.IsPacked(content)
		if origin.Packer = plan.OtherPacker; ours {
			origin.Packer = plan.OurAgent
		}
		return err
	})
	return origin
}

// askStorage puts a question to the service that holds the archive, if one does.
func (p *packagePass) askStorage(ctx context.Context, archive fissionv1.Archive,
	ask func(ctx context.Context, store *storage.Client, id string) error,
) (inStorage bool, err error) {
	const patience, askAgainAfter = 3 * time.Second, 5 * time.Second // the first holds a worker
	state := p.Platform.State()
	store, id := state.Locate(archive.URL)
	// Storage that is not ready may be the archive's own, which the operator has yet to find.
	if (store == nil && storage.IsArchiveURL(archive.URL) || store != nil && store == state.Storage) && !state.StorageObstacle.IsZero() {
		return true, errors.New(state.StorageObstacle.Message) // an audit follows when it is ready
	}
	if store == nil {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err = ask(ctx, store, id); err != nil {
		p.storageFailed, p.recheckAfter = true, background.Soonest(p.recheckAfter, askAgainAfter)
	}
	return true, err
}
