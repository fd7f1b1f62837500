//go:build e2e

package e2e_test

import (
	"context"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

func gitAdminSpecs(w *gitWorld) {
	const token = "shared-with-gitea"
	var repo giteaRepo
	var source *v1alpha1.GitSource
	var restarted time.Time
	shortHost := func() string { return strings.TrimSuffix(w.host, ".svc") }

	BeforeAll(func(ctx context.Context) {
		repo = w.newRepo(ctx, "hooked", true)
		commit, secret := repo.push(gittest.Files{"build.sh": kit.CopyScript}), w.secret(ctx, gitKeys{"token": token})
		source = w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: w.login(ctx)},
			func(s *v1alpha1.GitSource) { s.Spec.WebhookSecretRef = secret })
		w.deployed(ctx, source, commit)
		Expect(source).To(kit.HaveCondition(v1alpha1.WebhookReadyCondition, metav1.ConditionFalse, v1alpha1.WebhookDisabledReason))

		restarted = source.Status.LastCheckTime.Time
		cluster.Reconfigure(ctx, map[string]string{
			"BUILDERMGR_GIT_WEBHOOK_ENABLED": "true", "BUILDERMGR_GIT_MAX_SIZE": "1Mi", "BUILDERMGR_DENIED_HOSTS": shortHost(),
		})
	})

	It("clones nothing and builds nothing for a restart", func(ctx context.Context) {
		before := source.Status.DeepCopy()
		Eventually(cluster.Current(ctx, source)).Should(HaveField("Status.LastCheckTime.Time", BeTemporally(">", restarted)))
		Expect(source.Status).
			To(And(HaveField("Source", before.Source), HaveField("Archive", before.Archive), HaveField("Events", before.Events)))
		Expect(repo.clones(ctx)).To(Equal(1))
	})

	It("builds on Gitea's signed webhook, long before the next poll", func(ctx context.Context) {
		w.post(ctx, "repos/dev/hooked/hooks",
			`{"type": "gitea", "active": true, "events": ["push"], "config": {"url": %q, "content_type": "json", "secret": %q}}`,
			"http://builder-manager-git-webhook."+kit.OperatorNamespace+".svc/hook", token)
		Expect(w.deployed(ctx, source, repo.push(gittest.Files{"pushed": ""}))).To(HaveKey("pushed"))
		Expect(source.Status.LastPushTime).NotTo(BeNil())
	})

	It("takes a push at a replica that does not lead, and only with the secret", func(ctx context.Context) {
		deployment := kit.ManagerDeployment()
		scale := func(ctx context.Context, replicas int32) {
			cluster.Edit(ctx, deployment, func() { deployment.Spec.Replicas = &replicas })
		}
		DeferCleanup(scale, int32(1))
		scale(ctx, 2)
		leader, follower := cluster.AwaitManager(ctx), ""
		for _, pod := range cluster.Pods(ctx, kit.OperatorNamespace, kit.ManagerLabels) {
			if pod.Name != leader.Name {
				follower = cluster.Forward(&pod, 8082)
			}
		}
		deliver := func(token string) int {
			request := gittest.Must(http.NewRequestWithContext(ctx, http.MethodPost,
				"http://"+follower+"/hook/"+source.Namespace+"/"+source.Name, strings.NewReader(`{"ref": "refs/heads/trunk"}`)))
			request.Header.Set("X-Gitlab-Token", token)
			response, err := http.DefaultClient.Do(request)
			Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			return response.StatusCode
		}
		Expect(cluster.Refresh(ctx, source)).To(Succeed())
		checked := source.Status.LastCheckTime.Time
		Expect(deliver("guess")).To(Equal(http.StatusUnauthorized))
		Consistently(cluster.Current(ctx, source)).Should(HaveField("Status.LastCheckTime.Time", checked))
		Expect(deliver(token)).To(Equal(http.StatusOK))
		Eventually(cluster.Current(ctx, source)).Should(HaveField("Status.LastCheckTime.Time", BeTemporally(">", checked)))
	})

	It("refuses a denied host, and a clone or its LFS files past the limit", func(ctx context.Context) {
		large := w.newRepo(ctx, "large", true)
		large.push(gittest.Files{"data": strings.Repeat("x", 2<<20)})
		Eventually(cluster.Current(ctx, w.follow(ctx, v1alpha1.GitRepository{URL: large.https(), AuthSecretRef: w.login(ctx)}))).
			Should(haveNoGitSource(v1alpha1.RepositoryTooLargeReason, "BUILDERMGR_GIT_MAX_SIZE"))
		large.push(gittest.Files{".gitattributes": "data filter=lfs", "data": large.storeLarge(ctx, strings.Repeat("x", 2<<20))})
		Eventually(cluster.Current(ctx, w.follow(ctx, v1alpha1.GitRepository{URL: large.https(), AuthSecretRef: w.login(ctx)}))).
			Should(haveNoGitSource(v1alpha1.RepositoryTooLargeReason, "Git LFS", "BUILDERMGR_GIT_MAX_SIZE"))
		Eventually(cluster.Current(ctx, w.follow(ctx, v1alpha1.GitRepository{URL: "https://" + shortHost() + ":3000" + large.path}))).
			Should(haveNoGitSource(v1alpha1.HostRefusedReason, "BUILDERMGR_DENIED_HOSTS"))
	})
}
