package controllers

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	githook "github.com/buildermgr/builder-manager/internal/git/hook"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
	"github.com/buildermgr/builder-manager/internal/settings/config"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// repositoryIndex finds GitSources by the identity of their URL.
const repositoryIndex = "repository"

// GitWebhook is the cluster as the push webhook sees it.
type GitWebhook struct {
	client.Client
	Config *config.Config
	follow.Secrets
}

// SetupWithManager serves on every replica. A push is written on the object, and so reaches the leader.
func (h GitWebhook) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	if !h.Config.Git.Webhook {
		return nil
	}
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.GitSource{}, repositoryIndex, repositoryOf); err != nil {
		return err
	}
	return mgr.Add(&manager.Server{
		Name: "git webhook", Server: githook.NewServer(h.Config.Git.WebhookAddress, h, h.Config.Git.WebhookSecret),
		ShutdownTimeout: new(2 * time.Second),
	})
}

func repositoryOf(source client.Object) []string {
	address, err := gitremote.ParseURL(source.(*v1alpha1.GitSource).Spec.Repository.URL)
	return oneIf(address.Identity(), err == nil)
}

// Named implements githook.Followers.
func (h GitWebhook) Named(ctx context.Context, key types.NamespacedName) (found []githook.Follower, _ error) {
	if !h.Config.Watches(key.Namespace) {
		return nil, nil
	}
	source, fn := &v1alpha1.GitSource{}, &functionsv1.Function{}
	sourceErr, functionErr := h.Get(ctx, key, source), h.Get(ctx, key, fn)
	if sourceErr == nil {
		found = append(found, h.ofSource(source))
	}
	if functionErr == nil {
		found = append(found, h.ofFunction(fn))
	}
	return found, errors.Join(unlessAbsent(sourceErr), unlessAbsent(functionErr))
}

// Following implements githook.Followers.
func (h GitWebhook) Following(ctx context.Context, identity string) (found []githook.Follower, _ error) {
	sources, functions := &v1alpha1.GitSourceList{}, &functionsv1.FunctionList{}
	// Functions have no index, since their kind may come at any time.
	err := errors.Join(h.List(ctx, sources, client.MatchingFields{repositoryIndex: identity}),
		unlessAbsent(h.List(ctx, functions, client.UnsafeDisableDeepCopy)))
	for i := range sources.Items {
		found = append(found, h.ofSource(&sources.Items[i]))
	}
	for i := range functions.Items {
		if address, err := gitremote.ParseURL(functions.Items[i].Spec.Repository.URL); err == nil && address.Identity() == identity {
			found = append(found, h.ofFunction(functions.Items[i].DeepCopy()))
		}
	}
	return found, err
}

func unlessAbsent(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func (h GitWebhook) ofSource(source *v1alpha1.GitSource) githook.Follower {
	return githook.Follower{
		Webhook: follow.WebhookOf(source), Wants: func(ref string) bool { return follow.Wants(source, ref) },
		Pushed: func(ctx context.Context) error {
			pushed := source.DeepCopy()
			pushed.Status.LastPushTime = new(metav1.NowMicro())
			return client.IgnoreNotFound(h.Status().Patch(ctx, pushed, client.MergeFrom(source)))
		},
	}
}

func (h GitWebhook) ofFunction(fn *functionsv1.Function) githook.Follower {
	followed := cmp.Or(fn.Status.Git.ResolvedBranch, fn.Status.Git.ResolvedRevision)
	return githook.Follower{
		Webhook: follow.Webhook{Namespace: fn.Namespace, URL: fn.Spec.Repository.URL, Secret: options.OfFunction(fn.Annotations).WebhookSecret},
		Wants: func(ref string) bool {
			return followed == "" || ref == "refs/heads/"+followed || ref == "refs/tags/"+followed
		},
		Pushed: func(ctx context.Context) error {
			pushed := fn.DeepCopy()
			metav1.SetMetaDataAnnotation(&pushed.ObjectMeta, v1alpha1.CheckNowAnnotation, time.Now().UTC().Format(time.RFC3339Nano))
			return client.IgnoreNotFound(h.Patch(ctx, pushed, client.MergeFrom(fn)))
		},
	}
}
