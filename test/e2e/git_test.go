//go:build e2e

package e2e_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

var _ = Describe("A GitSource", Label("git"), Ordered, ContinueOnFailure, func() {
	w := &gitWorld{}
	BeforeAll(w.start)

	Describe("following a repository", func() { gitFollowingSpecs(w) })
	Describe("owning its Package", func() { gitPackageSpecs(w) })
	Describe("reaching a server", func() { gitAccessSpecs(w) })
	Describe("in the manual", func() { gitManualSpecs(w) })
	Describe("under the admin's settings", func() { gitAdminSpecs(w) })
})

func gitFollowingSpecs(w *gitWorld) {
	It("builds the default branch, finds a push by polling, and keeps serving after a bad one", func(ctx context.Context) {
		repo := w.newRepo(ctx, "polled", true)
		first := repo.push(gittest.Files{
			"build.sh": "#!/bin/sh\ntest -L link\n" + kit.CopyScript, "main": "one", "link": "->main", ".sourceignore": "*.md\r\n", "README.md": "",
		})
		source := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: w.login(ctx)},
			func(s *v1alpha1.GitSource) { s.Spec.Interval, s.Spec.BuildCommand = "5s", "./build.sh" })
		Expect(w.deployed(ctx, source, first)).To(And(HaveKeyWithValue("main", "one"), Not(HaveKey("README.md"))))
		pkg, status := gitPackage(ctx, source), source.Status
		Expect(pkg.Annotations).To(HaveKeyWithValue(v1alpha1.GitSourceAnnotation, ContainSubstring(string(source.UID))))
		Expect(status.Revision).To(Equal("trunk@" + first[:12]))
		Expect(status.Archive).To(And(HaveField("URL", pkg.Spec.Deployment.URL), HaveField("BuildTime", Not(BeNil()))))
		Expect(status.Builder).To(And(HaveField("Current", ContainSubstring("sha256:")), HaveField("Available", status.Builder.Current)))
		Eventually(cluster.Current(ctx, source)).Should(HaveField("Status.LastCheckTime.Time", BeTemporally(">", status.LastCheckTime.Time)))
		Expect(repo.clones(ctx)).To(Equal(1), "a poll that finds nothing clones nothing")

		second := repo.push(gittest.Files{"main": "two"})
		Expect(w.deployed(ctx, source, second)).To(HaveKeyWithValue("main", "two"))
		Eventually(cluster.Builds).WithArguments(ctx, pkg).Should(ContainElement(And(
			HaveField("Spec.Trigger", v1alpha1.TriggerCommit), HaveField("Spec.Commit", repo.https()+"@"+second))))

		good := source.Status.Archive
		repo.push(gittest.Files{"build.sh": "#!/bin/sh\nexit 3\n"})
		Eventually(cluster.Current(ctx, source)).Should(And(haveGitSource(), HaveField("Status.Conditions", ContainElements(
			And(HaveField("Type", v1alpha1.BuiltCondition), HaveField("Status", metav1.ConditionFalse)),
			And(HaveField("Type", v1alpha1.ReadyCondition), HaveField("Status", metav1.ConditionFalse))))))
		Expect(source.Status.Archive).To(Equal(good))
		Expect(source).To(And(haveGitEvent(v1alpha1.SourceChangedReason), haveGitEvent(fissionv1.BuildSucceededReason)))
		Expect(gitPackage(ctx, source)).To(And(
			HaveField("Status.BuildStatus", fissionv1.BuildStatusSucceeded), HaveField("Spec.Deployment.URL", good.URL)))
	})

	It("rebuilds only the folder of a monorepo that a commit touches", func(ctx context.Context) {
		repo, login := w.newRepo(ctx, "mono", true), w.login(ctx)
		first := repo.push(gittest.Files{"a/build.sh": kit.CopyScript, "b/build.sh": kit.CopyScript})
		a := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), Path: "a", AuthSecretRef: login})
		b := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), Path: "./b/", AuthSecretRef: login})
		Expect(w.deployed(ctx, a, first)).To(Equal(w.deployed(ctx, b, first)))
		untouched := gitPackage(ctx, a)

		second := repo.push(gittest.Files{"b/new": "file"})
		gitCheckNow(ctx, a)
		gitCheckNow(ctx, b)
		Expect(w.deployed(ctx, b, second)).To(HaveKey("new"))
		Expect(w.deployed(ctx, a, second)).NotTo(HaveKey("new"))
		Expect(a).To(haveGitEvent(v1alpha1.NothingNewReason))
		Expect(gitPackage(ctx, a).ResourceVersion).To(Equal(untouched.ResourceVersion))
	})

	It("follows a branch, a tag, a range of versions and an old commit, and rests while suspended", func(ctx context.Context) {
		repo, trust := w.newRepo(ctx, "refs", false), w.secret(ctx, nil)
		commits := map[string]string{}
		for _, name := range []string{"untagged", "v1.9.0", "v1.10.0", "v2.0.0"} {
			if commits[name] = repo.Commit(gittest.Files{"build.sh": kit.CopyScript, "version": name}); name != "untagged" {
				repo.Git("tag", "--annotate", "--message=Release", name)
			}
		}
		repo.push(nil) // Gitea takes the first branch that it gets for the default
		repo.Git("branch", "release/2", commits["v2.0.0"])
		repo.push(nil)
		var source *v1alpha1.GitSource
		for want, repository := range map[string]v1alpha1.GitRepository{
			"untagged": {Commit: commits["untagged"]}, "v1.9.0": {Tag: "v1.9.0"}, "v1.10.0": {SemVer: "1.x"}, "v2.0.0": {Branch: "release/2"},
		} {
			repository.URL, repository.AuthSecretRef = repo.https(), trust
			source = w.follow(ctx, repository)
			Expect(w.deployed(ctx, source, commits[want])).To(HaveKeyWithValue("version", want))
		}

		before, latest := source.Status.Commit, repo.push(gittest.Files{"version": "latest"})
		cluster.Edit(ctx, source, func() {
			source.Spec.Suspend, source.Spec.Repository = true, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: trust}
		})
		Eventually(cluster.Current(ctx, source)).
			Should(kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionUnknown, v1alpha1.SuspendedReason))
		Consistently(cluster.Current(ctx, source)).Should(HaveField("Status.Commit", before))
		cluster.Edit(ctx, source, func() { source.Spec.Suspend = false })
		Expect(w.deployed(ctx, source, latest)).To(HaveKeyWithValue("version", "latest"))
	})
}

func gitPackageSpecs(w *gitWorld) {
	var repository v1alpha1.GitRepository
	var commit string
	BeforeAll(func(ctx context.Context) {
		repo := w.newRepo(ctx, "owned", false)
		commit = repo.push(gittest.Files{"build.sh": kit.CopyScript})
		repository = v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: w.secret(ctx, nil)}
	})

	It("leaves someone else's Package alone, and goes on once that is gone", func(ctx context.Context) {
		foreign := kit.Package(w.env, "taken", kit.Files{"build.sh": kit.CopyScript, "theirs": ""})
		cluster.MustCreate(ctx, foreign)
		source := w.follow(ctx, repository, func(s *v1alpha1.GitSource) { s.Name = foreign.Name })
		Eventually(cluster.Current(ctx, source)).Should(haveNoGitSource(v1alpha1.PackageConflictReason, `"taken"`))
		Expect(gitPackage(ctx, source)).To(And(HaveField("Spec.Source", foreign.Spec.Source), HaveField("OwnerReferences", BeEmpty())))
		Expect(cluster.Delete(ctx, foreign)).To(Succeed())
		Expect(w.deployed(ctx, source, commit)).NotTo(HaveKey("theirs"))

		By("taking its own Package with it")
		Expect(cluster.Delete(ctx, source)).To(Succeed())
		Eventually(cluster.Refresh).WithArguments(ctx, foreign).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("puts back an edited Package, a deleted one, and a source archive that storage lost", func(ctx context.Context) {
		source := w.follow(ctx, repository)
		files, pkg := w.deployed(ctx, source, commit), gitPackage(ctx, source)
		want, uid := pkg.Spec.Source, pkg.UID
		cluster.Edit(ctx, pkg, func() { pkg.Spec.Source, pkg.Spec.BuildCommand = kit.Literal(kit.Files{"other": ""}), "false" })
		Eventually(cluster.Current(ctx, pkg)).Should(And(HaveField("Spec.Source", want), HaveField("Spec.BuildCommand", ""), kit.BeBuilt()))
		Eventually(cluster.Current(ctx, source)).Should(haveGitEvent(v1alpha1.RepairedReason))

		Expect(cluster.Delete(ctx, pkg)).To(Succeed())
		Eventually(cluster.Current(ctx, pkg)).Should(And(HaveField("UID", Not(Equal(uid))), kit.BeBuilt()))

		id, _ := storage.ReferencedID(want.URL)
		Expect(w.storage.Delete(ctx, id)).To(Succeed())
		gitCheckNow(ctx, source)
		Expect(source.Status.Source).To(And(HaveField("URL", Not(Equal(want.URL))), HaveField("SHA256", want.Checksum.Sum)))
		Expect(w.deployed(ctx, source, commit)).To(Equal(files))
	})

	It("builds pushes again after a restore into another namespace, Package first", func(ctx context.Context) {
		repo := w.newRepo(ctx, "restored", false)
		first := repo.push(gittest.Files{"build.sh": kit.CopyScript, "main": "one"})
		source := w.follow(ctx, v1alpha1.GitRepository{URL: repo.https(), AuthSecretRef: repository.AuthSecretRef})
		w.deployed(ctx, source, first)
		pkg, env := gitPackage(ctx, source), w.env.DeepCopy()
		secret := &corev1.Secret{ObjectMeta: objectIn(env.Namespace, repository.AuthSecretRef.Name)}
		elsewhere := cluster.NewNamespace(ctx, nil)
		for _, object := range []client.Object{pkg, source.DeepCopy(), secret, env} {
			cluster.Restore(ctx, cluster.BackUp(ctx, object), elsewhere, object)
		}
		restored := &v1alpha1.GitSource{ObjectMeta: objectIn(elsewhere, source.Name)}
		Expect(w.deployed(ctx, restored, first)).To(HaveKeyWithValue("main", "one"))
		second := repo.push(gittest.Files{"main": "two"})
		gitCheckNow(ctx, restored)
		Expect(w.deployed(ctx, restored, second)).To(HaveKeyWithValue("main", "two"))
		Expect(gitPackage(ctx, restored).UID).To(Equal(pkg.UID))
	})

	It("passes options on, names a mistyped one, and shows a builder that it does not follow", func(ctx context.Context) {
		env := kit.Environment(w.env.Namespace, "moving", busybox)
		cluster.MustCreate(ctx, env)
		source := w.follow(ctx, repository, func(s *v1alpha1.GitSource) {
			s.Spec.Environment, s.Spec.AutoUpdate = env.Name, new(false)
			s.Annotations = map[string]string{v1alpha1.BuildTimeoutAnnotation: "7m", v1alpha1.Prefix + "timeout": "1m"}
		})
		w.deployed(ctx, source, commit)
		Expect(source).
			To(kit.HaveCondition(v1alpha1.AnnotationsValidCondition, metav1.ConditionFalse, v1alpha1.UnknownAnnotationReason, "/timeout"))
		Expect(gitPackage(ctx, source).Annotations).To(HaveKeyWithValue(v1alpha1.BuildTimeoutAnnotation, "7m"))

		old := source.Status.Builder.Current
		cluster.Edit(ctx, env, func() { env.Spec.Builder.Image = w.pod.Spec.Containers[0].Image })
		Eventually(cluster.Current(ctx, source)).Should(And(
			kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, v1alpha1.OutdatedOnPurposeReason),
			kit.HaveCondition(v1alpha1.ReadyCondition, metav1.ConditionTrue, v1alpha1.OutdatedOnPurposeReason),
			HaveField("Status.Builder.Current", old), HaveField("Status.Builder.Available", Not(Equal(old)))))
		cluster.Edit(ctx, source, func() { source.Spec.AutoUpdate = nil })
		w.deployed(ctx, source, commit)
		Expect(source.Status.Builder.Current).To(Equal(source.Status.Builder.Available))
	})
}
