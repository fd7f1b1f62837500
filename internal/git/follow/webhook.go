package follow

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// Webhook names the Secret with which a repository's pushes are signed for one follower. Secret is empty if it has none.
type Webhook struct{ Namespace, Secret, URL string }

// WebhookOf gives a GitSource's.
func WebhookOf(source *v1alpha1.GitSource) Webhook {
	return Webhook{source.Namespace, cmp.Or(source.Spec.WebhookSecretRef, &v1alpha1.SecretReference{}).Name, source.Spec.Repository.URL}
}

// WebhookToken is empty if no Secret is named.
func (s Secrets) WebhookToken(ctx context.Context, webhook Webhook) (string, error) {
	if webhook.Secret == "" {
		return "", nil
	}
	address, err := gitremote.ParseURL(webhook.URL)
	if err != nil {
		return "", err
	}
	secret, err := s.Read(ctx, types.NamespacedName{Namespace: webhook.Namespace, Name: webhook.Secret}, address, false)
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(secret.Data["token"]), "\ufeff"))
	if token == "" {
		return "", cause.Errorf(v1alpha1.SecretNotUsableReason, "Secret %q has no key token.", secret.Name)
	}
	return token, nil
}

// Wants reports whether a push to a ref can have changed what the source follows.
func Wants(source *v1alpha1.GitSource, ref string) bool {
	repository := &source.Spec.Repository
	branch, toBranch := strings.CutPrefix(ref, "refs/heads/")
	switch {
	case source.Spec.Suspend:
		return false
	case repository.Ref != "": // a pull request's ref moves with a push to its branch
		return true
	case repository.Commit != "":
		return !strings.EqualFold(repository.Commit, source.Status.Commit)
	case repository.Tag != "" || repository.SemVer != "":
		return !toBranch
	}
	followed := cmp.Or(strings.TrimPrefix(strings.TrimSpace(repository.Branch), "refs/heads/"), source.Status.Branch, branch)
	return toBranch && branch == followed
}
