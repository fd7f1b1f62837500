package released_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/git/gitsource"
	"github.com/buildermgr/builder-manager/internal/install/informers"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/released"
)

func packageNamed(release released.Release, name string) *fissionv1.Package {
	GinkgoHelper()
	return named[fissionv1.Package](release, "packages", name)
}

// packerOf reads an archive of the saved volume.
func packerOf(release released.Release, stored fissionv1.Archive) plan.Packer {
	GinkgoHelper()
	id := idOf(stored.URL)
	content, err := fs.ReadFile(release.Folder("volume"), "archives/"+storage.NamespaceOf(id)+"."+path.Base(id))
	Expect(err).NotTo(HaveOccurred())
	ours, err := archive.IsPacked(bytes.NewReader(content))
	Expect(err).NotTo(HaveOccurred())
	if ours {
		return plan.OurAgent
	}
	return plan.OtherPacker
}

// decide plays a cluster that has the saved archives, and no free pod.
func decide(release released.Release, pkg *fissionv1.Package) (decision plan.Decision, wantsPod bool) {
	record, _ := plan.RecordOf(pkg)
	observed := plan.Observation{Now: time.Now(), Package: pkg, DeploymentIsOurs: informers.DeploymentIsOurs(pkg), AutoUpdate: true,
		CheckArchive: true}
	if record.Published != nil {
		observed.Builder = record.Published.Builder
	}
	for _, env := range released.Objects[fissionv1.Environment](release, "environments") {
		if env.Name == pkg.Spec.Environment.Name {
			observed.Environment = &env
		}
	}
	informers.TrimPackage(pkg)
	for decision = plan.Decide(observed); decision.Question != nil; decision = plan.Decide(observed) {
		switch question := decision.Question; {
		case question.Presence != nil:
			observed.Found = append(observed.Found, plan.Found{Archive: *question.Presence, Presence: plan.Present})
		case question.Origin && pkg.Spec.Deployment.URL != "":
			observed.Origin = &plan.Origin{Packer: packerOf(release, pkg.Spec.Deployment)}
		case question.Origin:
			observed.Origin = &plan.Origin{}
		default:
			observed.Placement = &plan.Placement{Obstacle: cause.New(v1alpha1.QueuedReason, "Waiting.")}
		}
	}
	return decision, observed.Placement != nil
}

var _ = DescribeTableSubtree("The Packages of", func(release released.Release, ownEntries []TableEntry) {
	It("have records that decode whole", func() {
		for _, pkg := range released.Objects[fissionv1.Package](release, "packages") {
			record, _ := plan.RecordOf(&pkg)
			Expect(json.Marshal(record)).To(MatchJSON(meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RecordCondition).Message))
		}
	})

	DescribeTable("stay as they are after an upgrade", func(name string, phase plan.Phase) {
		pkg := packageNamed(release, name)
		before, current := plan.RecordOf(pkg)
		Expect(current).To(BeTrue())
		decision, wantsPod := decide(release, pkg)
		if release == released.V010 && name == "from-git" { // it learns which commit serves, before a push can replace the annotation
			before.Published.Commit = pkg.Annotations[v1alpha1.CommitAnnotation]
			Expect(before.ServingCommit()).To(HaveLen(40))
		}
		Expect(decision.Record).To(And(Equal(before), HaveField("Phase", phase)))
		Expect(decision.Record.BuildStatus()).To(Equal(pkg.Status.BuildStatus))
		Expect(decision.Deployment).To(BeNil())
		Expect(wantsPod).To(BeFalse())
	},
		Entry(nil, "built", plan.Succeeded), Entry(nil, "rebuilt", plan.Succeeded), Entry(nil, "stored-source", plan.Succeeded),
		Entry(nil, "kept-archive", plan.Succeeded), Entry(nil, "from-git", plan.Succeeded), Entry(nil, "failed", plan.Failed),
		Entry(nil, "failed-edit", plan.Failed), Entry(nil, "failed-serving", plan.Failed), Entry(nil, "supplied", plan.Supplied),
		Entry(nil, "queued", plan.Queued), Entry(nil, "running", plan.Running), Entry(nil, "refused", plan.Refused), ownEntries,
	)

	It("roll no Function after an upgrade", func() {
		fn := released.Objects[fissionv1.Function](release, "functions")[0]
		decision := plan.DecideFunction(&fn, packageNamed(release, "built"), time.Now())
		_, changed := decision.Conditions(&fn, time.Now())
		Expect(decision.Stamp).To(BeEmpty())
		Expect(changed).To(BeFalse())
	})

	DescribeTable("serve at once from a backup that has no status", func(name string, status fissionv1.BuildStatus, builtAgain bool) {
		saved := packageNamed(release, name)
		decision, wantsPod := decide(release, &fissionv1.Package{
			ObjectMeta: metav1.ObjectMeta{Namespace: saved.Namespace, Name: name, Annotations: saved.Annotations, Generation: 1}, Spec: saved.Spec,
		})
		Expect(decision.Record.BuildStatus()).To(Equal(status))
		Expect(wantsPod).To(Equal(builtAgain))
	},
		Entry(nil, "built", fissionv1.BuildStatusSucceeded, true), Entry(nil, "kept-archive", fissionv1.BuildStatusSucceeded, true),
		Entry(nil, "failed-edit", fissionv1.BuildStatusSucceeded, true), Entry(nil, "from-git", fissionv1.BuildStatusSucceeded, true),
		Entry(nil, "supplied", fissionv1.BuildStatusNone, false),
	)

	It("keep a Package with its GitSource, with or without the owner reference", func() {
		source, pkg := released.Objects[v1alpha1.GitSource](release, "gitsources")[0], packageNamed(release, "from-git")
		source.UID = "restored"
		Expect(gitsource.Belongs(pkg, &source)).To(BeTrue())
		pkg.OwnerReferences = nil
		Expect(gitsource.Belongs(pkg, &source)).To(BeTrue())
		source.Spec.Repository.URL = "https://example.com/another.git"
		Expect(gitsource.Belongs(pkg, &source)).To(Equal(release != released.V010), "0.1.0 wrote no claim, so the repository must match")
	})
},
	Entry("0.1.0", released.V010, nil),
	Entry("0.2.0", released.V020, []TableEntry{
		Entry(nil, "reused", plan.Succeeded), Entry(nil, "rolled-back", plan.Succeeded), Entry(nil, "long-log", plan.Succeeded),
	}),
)

var _ = It("A Package of 0.2.0 can be rolled back after an upgrade", func() {
	pkg := packageNamed(released.V020, "rebuilt")
	before, _ := plan.RecordOf(pkg)
	decision, wantsPod := decide(released.V020, kit.Annotated(pkg, v1alpha1.RollbackAnnotation, "previous"))
	Expect(decision.Deployment).To(HaveValue(Equal(before.Earlier[0].Archive)))
	Expect(wantsPod).To(BeFalse())
})
