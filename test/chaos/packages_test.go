//go:build e2e

package chaos_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// The noise makes every run's archive different, and long enough for a kill to cut its upload.
const goodScript = `sleep %.1f && head -c 300000 /dev/urandom > noise && ` + kit.CopyScript

const badScript = "sleep %.1f; cat token; exit 3\n"

// subject is one Package, and what its last request must lead to.
type subject struct {
	env         *fissionv1.Environment
	name        string
	annotations map[string]string
	pkg         *fissionv1.Package

	files kit.Files
	fails bool
	// open holds from a request until its result has been checked.
	open  bool
	asked time.Time
	// lastSum is the checksum of the last result, which a new one may not repeat.
	lastSum string
}

func (s *subject) String() string { return s.env.Namespace + "/" + s.name }

func (s *subject) ask() { s.open, s.asked = true, time.Now() }

func (s *subject) record() plan.Record {
	record, _ := plan.RecordOf(s.pkg)
	return record
}

func (s *subject) isBuilding() bool { return s.open && s.record().Phase == plan.Running }

// hasEnded reports whether the Package claims to have answered its last request.
func (s *subject) hasEnded() bool {
	record, current := plan.RecordOf(s.pkg)
	rebuild := s.pkg.Annotations[v1alpha1.RebuildAnnotation]
	// A restored Package is undecided while storage is away.
	waits := record.Undecided || record.Phase == plan.Queued || record.Phase == plan.Running
	return current && !waits && s.pkg.Status.BuildStatus == record.BuildStatus() &&
		meta.FindStatusCondition(s.pkg.Status.Conditions, v1alpha1.RecordCondition).ObservedGeneration == s.pkg.Generation &&
		(rebuild == "" || record.RebuildToken == digest.Of(rebuild))
}

func (s *subject) state() string {
	build := meta.FindStatusCondition(s.pkg.Status.Conditions, v1alpha1.BuildCondition)
	return fmt.Sprintf("%s is %q with %+v", s, s.pkg.Status.BuildStatus, build)
}

// populate makes four Environments in three namespaces. One isolates every build, and another one Package's.
func (r *run) populate(ctx context.Context) {
	for range 3 {
		r.namespaces = append(r.namespaces, r.NewNamespace(ctx, nil))
	}
	plain, stopping := map[string]string{}, map[string]string{v1alpha1.KeepServingAnnotation: "false"}
	isolated := map[string]string{v1alpha1.IsolationAnnotation: "pod"}
	add := func(env *fissionv1.Environment, packages ...map[string]string) {
		// Pools then shrink as well as grow among the faults.
		r.MustCreate(ctx, kit.Annotated(env, v1alpha1.IdleTimeoutAnnotation, "15s"))
		for i, annotations := range packages {
			r.subjects = append(r.subjects, &subject{env: env, name: env.Name + "-" + strconv.Itoa(i), annotations: annotations})
		}
	}
	add(kit.Environment(r.namespaces[0], "busy", r.image), plain, plain, plain, stopping)
	add(kit.Environment(r.namespaces[0], "quiet", r.image), plain, stopping)
	add(kit.Environment(r.namespaces[1], "mixed", r.image), plain, plain, stopping, isolated)
	add(kit.Annotated(kit.Environment(r.namespaces[2], "isolated", r.image), v1alpha1.IsolationAnnotation, "pod"), plain, stopping)
	for _, s := range r.subjects {
		r.create(ctx, s)
		r.MustCreate(ctx, kit.Function(s.pkg, s.name))
		s.ask()
	}
}

// newSource is one that no Package has had. Some fail, and some are kept in storage.
func (r *run) newSource(ctx context.Context, s *subject) fissionv1.Archive {
	r.serial++
	script := goodScript
	if s.fails = r.oneIn(12); s.fails {
		script = badScript
	}
	s.files = kit.Files{"token": fmt.Sprintf("<source %d>", r.serial), "build.sh": fmt.Sprintf(script, r.random.Float64()*1.5)}
	if r.oneIn(4) && r.storage != nil {
		return r.storage.Put(ctx, s.env.Namespace, kit.Zip(s.files))
	}
	return kit.Literal(s.files)
}

func (r *run) create(ctx context.Context, s *subject) {
	s.pkg = kit.Package(s.env, s.name, nil)
	for key, value := range s.annotations {
		kit.Annotated(s.pkg, key, value)
	}
	s.pkg.Spec.Source = r.newSource(ctx, s)
	r.MustCreate(ctx, s.pkg)
}

// disturb makes a request, whether or not the last one has been answered.
func (r *run) disturb(ctx context.Context, s *subject) {
	if s.open {
		r.requests["of them during a build"]++
	}
	switch r.random.IntN(10) {
	case 0:
		r.requests["deletions"]++
		Expect(r.Delete(ctx, s.pkg)).To(Succeed())
		r.create(ctx, s)
	case 1:
		r.requests["forced rebuilds"]++
		r.serial++
		r.Annotate(ctx, s.pkg, v1alpha1.RebuildAnnotation, strconv.Itoa(r.serial))
	default:
		r.edit(ctx, s)
	}
	s.ask()
}

func (r *run) edit(ctx context.Context, s *subject) {
	r.requests["edits"]++
	r.Edit(ctx, s.pkg, func() { s.pkg.Spec.Source = r.newSource(ctx, s) })
}

// observe checks each result before anything can replace it.
func (r *run) observe(ctx context.Context) {
	packages := map[string]*fissionv1.Package{}
	for _, pkg := range r.allPackages(ctx) {
		packages[client.ObjectKeyFromObject(&pkg).String()] = &pkg
	}
	for _, s := range r.subjects {
		Expect(packages).To(HaveKey(s.String()))
		switch s.pkg = packages[s.String()]; {
		case !s.open:
		case s.hasEnded() && (s.fails || r.storage != nil):
			r.checkResult(ctx, s)
			s.open = false
			r.ended++
		case time.Since(s.asked) > stepTimeout:
			r.fault(stuck, "%s", s.state())
			s.open = false
		}
	}
}

func (r *run) allPackages(ctx context.Context) []fissionv1.Package {
	packages := &fissionv1.PackageList{}
	Expect(r.List(ctx, packages)).To(Succeed())
	return packages.Items
}

func (r *run) checkResult(ctx context.Context, s *subject) {
	record := s.record()
	r.checked["runs retried after a kill"] += record.Retries
	switch {
	case s.fails && record.Phase == plan.Failed && strings.Contains(s.pkg.Status.BuildLog, s.files["token"]):
		r.checked["logs of builds meant to fail"]++
	case s.fails && record.Phase == plan.Succeeded:
		r.fault(stale, "%s, and its source fails", s.state())
	case s.fails || record.Phase != plan.Succeeded:
		r.fault(lost, "%s", s.state())
	case s.pkg.Spec.Deployment.Checksum.Sum == s.lastSum:
		r.fault(lost, "%s was asked to build, and kept its archive", s)
	default:
		r.checked["archives against their source"]++
		r.checkArchive(ctx, s)
	}
	s.lastSum = s.pkg.Spec.Deployment.Checksum.Sum
}

// checkArchive wants spec.deployment to be in storage, whole, and made of the Package's source.
func (r *run) checkArchive(ctx context.Context, s *subject) {
	content, found := r.download(ctx, s)
	if !found {
		return
	}
	built := kit.Unzip(content)
	if built["token"] != s.files["token"] || built["build.sh"] != s.files["build.sh"] || len(built["noise"]) != 300000 {
		r.fault(stale, "%s has the archive of %q, and the source %q", s, built["token"], s.files["token"])
	}
}

func (r *run) download(ctx context.Context, s *subject) (content []byte, found bool) {
	deployment := s.pkg.Spec.Deployment
	id, _ := storage.ReferencedID(deployment.URL)
	body, err := r.storage.Download(ctx, s.env.Namespace, id)
	if errors.Is(err, storage.ErrNotFound) {
		r.fault(lost, "%s has succeeded, and storage lacks %q", s, deployment.URL)
		return nil, false
	}
	Expect(err).NotTo(HaveOccurred())
	defer body.Close()
	content, err = io.ReadAll(body)
	Expect(err).NotTo(HaveOccurred())
	if fmt.Sprintf("%x", sha256.Sum256(content)) != deployment.Checksum.Sum {
		r.fault(lost, "the archive of %s does not have its checksum", s)
		return nil, false
	}
	return content, true
}
