//go:build e2e

package chaos_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

const (
	fleetNamespaceCount   = 4
	workloadsPerNamespace = 5
	// buildsPerRound scales the releases with the run. In each round, every workload gets one release, and the leader is killed once.
	buildsPerRound = 100
	minRoundCount  = 2
	// maxStatusLag covers one failover of the leader, during which no status is written.
	maxStatusLag = 45 * time.Second
	// preStopSeconds is how long a pod keeps serving after its deletion, while its Service stops routing to it.
	preStopSeconds = 10
)

// The kinds of release, as the summary names them.
const (
	healthy         = "healthy releases"
	crashesAtStart  = "releases that crash at start"
	crashesAfter10s = "releases that crash after 10 s"
	neverListens    = "releases that never listen"
)

var behaviors = map[string]releasetest.Behavior{
	healthy:         releasetest.Healthy,
	crashesAtStart:  releasetest.CrashesAtStart,
	crashesAfter10s: releasetest.CrashesAfter10s,
	neverListens:    releasetest.NeverListens,
}

// fleet is the workloads that get releases and base patches under steady requests. Its plan depends only on the seed.
type fleet struct {
	monitor    *releasetest.Monitor
	namespaces []*fleetNamespace
	workloads  []*fleetWorkload
	roundCount int
	killCount  int
}

// fleetNamespace has one Environment, and so one base.
type fleetNamespace struct {
	name      string
	workloads []*fleetWorkload
	client    *corev1.Pod
	// patches holds the bases still to be pushed. The last one is good.
	patches []basePatch
	// base is the last one that was pushed.
	base releasetest.Base
}

type basePatch struct {
	releasetest.Base
	// afterReleases is how many of the namespace's releases must have ended first.
	afterReleases int
}

// fleetWorkload is a Package, a PackageImage, a Deployment and a Service of the same name.
type fleetWorkload struct {
	namespace *fleetNamespace
	pkg       *fissionv1.Package
	image     *v1alpha1.PackageImage
	address   string
	// plan holds the kind of each release. The version of a release is its index, and release 0 is the first deployment.
	plan []string
	// endedCount is the number of releases that have ended, without release 0.
	endedCount int
	// requestedAt is when release endedCount+1 was requested, or zero if it was not.
	requestedAt time.Time
}

func (w *fleetWorkload) String() string { return w.namespace.name + "/" + w.pkg.Name }

func (w *fleetWorkload) isFinished() bool { return w.endedCount == len(w.plan)-1 }

// getHealthyVersion returns the version that must serve after the release with that index.
func (w *fleetWorkload) getHealthyVersion(index int) string {
	for w.plan[index] != healthy {
		index--
	}
	return strconv.Itoa(index)
}

func countEndedReleases(workloads []*fleetWorkload) (count int) {
	for _, w := range workloads {
		count += w.endedCount
	}
	return count
}

func (f *fleet) isFinished() bool {
	return f.killCount == f.roundCount &&
		!slices.ContainsFunc(f.workloads, func(w *fleetWorkload) bool { return !w.isFinished() }) &&
		!slices.ContainsFunc(f.namespaces, func(namespace *fleetNamespace) bool { return len(namespace.patches) > 0 })
}

// planReleases returns the plans of a namespace's workloads. Each round has every kind that it may have.
func planReleases(random *rand.Rand, roundCount int) [][]string {
	plans := slices.Repeat([][]string{{healthy}}, workloadsPerNamespace)
	for round := 1; round <= roundCount; round++ {
		kinds := []string{healthy, healthy, crashesAtStart, crashesAfter10s, neverListens}
		if round == roundCount { // only the next release ends neverListens before the rollout timeout
			kinds[len(kinds)-1] = crashesAtStart
		}
		for index, kindIndex := range random.Perm(workloadsPerNamespace) {
			plans[index] = append(slices.Clone(plans[index]), kinds[kindIndex])
		}
	}
	return plans
}

// planPatches returns one patch for each round. Half of those before the last one crash.
func planPatches(random *rand.Rand, namespaceIndex, roundCount int) []basePatch {
	var patches []basePatch
	for round := range roundCount {
		patch := basePatch{afterReleases: round*workloadsPerNamespace + random.IntN(workloadsPerNamespace)}
		patch.Name = "base" + strconv.Itoa(round+1)
		if round < roundCount-1 && (round+namespaceIndex)%2 == 0 {
			patch.Startup = releasetest.CrashesAtStart
		}
		patches = append(patches, patch)
	}
	return patches
}

// deployFleet returns once every workload serves its first release and gets requests.
func (r *run) deployFleet(ctx context.Context) {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 1))
	f := &fleet{monitor: releasetest.StartMonitor(ctx, r.Cluster, maxStatusLag), roundCount: max(minRoundCount, *builds/buildsPerRound)}
	r.fleet = f
	for namespaceIndex := range fleetNamespaceCount {
		namespace := &fleetNamespace{name: r.NewNamespace(ctx, nil), patches: planPatches(random, namespaceIndex, f.roundCount)}
		env := kit.Environment(namespace.name, "shell", r.image)
		env.Spec.Runtime.Image = namespace.pushBase(ctx, releasetest.Base{Name: "base0"})
		r.MustCreate(ctx, kit.Annotated(env, v1alpha1.MaxBuildersAnnotation, "1"))
		for index, plan := range planReleases(random, f.roundCount) {
			name := "service-" + strconv.Itoa(index)
			w := &fleetWorkload{
				namespace: namespace, plan: plan,
				pkg:   kit.Package(env, name, releasetest.NewSource("0", releasetest.Healthy)),
				image: releasetest.NewPackageImage(namespace.name, name, name),
			}
			r.MustCreate(ctx, w.pkg, w.image)
			namespace.workloads = append(namespace.workloads, w)
		}
		f.namespaces = append(f.namespaces, namespace)
		f.workloads = append(f.workloads, namespace.workloads...)
	}
	for _, w := range f.workloads {
		r.deployWorkload(ctx, w)
	}
	for _, namespace := range f.namespaces {
		r.startRequests(ctx, namespace)
	}
}

func (r *run) deployWorkload(ctx context.Context, w *fleetWorkload) {
	Eventually(r.Current(ctx, w.image)).Should(kit.HaveReadyImage())
	deployment := releasetest.NewDeployment(w.image, w.image.Name)
	pod := &deployment.Spec.Template.Spec
	pod.Containers[0].Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: preStopSeconds}}}
	*pod.TerminationGracePeriodSeconds += preStopSeconds
	service := &corev1.Service{ObjectMeta: releasetest.NewWorkloadMeta(w.image, w.image.Name), Spec: corev1.ServiceSpec{
		Selector: deployment.Spec.Template.Labels, Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(releasetest.Port)}},
	}}
	r.MustCreate(ctx, deployment, service)
	w.address = service.Spec.ClusterIP
}

func (n *fleetNamespace) pushBase(ctx context.Context, base releasetest.Base) string {
	n.base = base
	return releasetest.PushBase(ctx, path.Join(kit.Registry(), n.name, "base:latest"), base)
}

// advanceReleases takes every step of the plan that is due. It reads pods and images, and never the operator's status.
func (r *run) advanceReleases(ctx context.Context) {
	f := r.fleet
	for _, w := range f.workloads {
		r.advanceWorkload(ctx, w)
	}
	for _, namespace := range f.namespaces {
		if len(namespace.patches) > 0 && countEndedReleases(namespace.workloads) >= namespace.patches[0].afterReleases {
			r.patchBase(ctx, namespace)
		}
	}
	// A kill is due in the middle of each round.
	if f.killCount < (countEndedReleases(f.workloads)+len(f.workloads)/2)/len(f.workloads) {
		leader := r.findLeader(ctx)
		if leader != nil && r.killContainer(ctx, leader) {
			f.killCount++
			r.caused["kills of "+leaders]++
		}
	}
}

func (r *run) patchBase(ctx context.Context, namespace *fleetNamespace) {
	base := namespace.patches[0].Base
	namespace.patches = namespace.patches[1:]
	namespace.pushBase(ctx, base)
	for _, w := range namespace.workloads {
		r.Annotate(ctx, w.image, v1alpha1.CheckNowAnnotation, base.Name)
	}
	kind := "good base patches"
	if base.Startup != "" {
		kind = "base patches that crash"
	}
	r.caused[kind]++
	GinkgoWriter.Printf("%s: pushed %+v in %s\n", time.Now().Format(time.TimeOnly), base, namespace.name)
}

func (r *run) advanceWorkload(ctx context.Context, w *fleetWorkload) {
	index := w.endedCount + 1
	switch {
	case w.isFinished():
	case w.requestedAt.IsZero():
		source := releasetest.NewSource(strconv.Itoa(index), behaviors[w.plan[index]])
		r.Edit(ctx, w.pkg, func() { w.pkg.Spec.Source = kit.Literal(source) })
		w.requestedAt = time.Now()
		r.caused[w.plan[index]]++
	case r.hasReleaseEnded(ctx, w, index):
		w.endedCount++
		w.requestedAt = time.Time{}
	case time.Since(w.requestedAt) > stepTimeout:
		r.fault(stuck, "release %d has not ended: %s", index, r.describeWorkload(ctx, w))
		w.plan = w.plan[:index+1]
		w.endedCount = index
	}
}

// hasReleaseEnded reports whether the release has had a pod, and the pods have since settled on the version that must serve.
func (r *run) hasReleaseEnded(ctx context.Context, w *fleetWorkload, index int) bool {
	wasDeployed := false
	isSettled := true
	for _, record := range r.fleet.monitor.ListPods(w.namespace.name, w.pkg.Name) {
		version := releasetest.ReadRelease(ctx, record.Image()).Version
		wasDeployed = wasDeployed || version == strconv.Itoa(index)
		if record.IsLive() && (version != w.getHealthyVersion(index) || !record.IsServing()) {
			isSettled = false
		}
	}
	return wasDeployed && (isSettled || w.plan[index] == neverListens)
}

// describeWorkload lists the workload's plan, every pod that it has had, and its conditions.
func (r *run) describeWorkload(ctx context.Context, w *fleetWorkload) string {
	description := fmt.Sprintf("%s has the plan %q", w, w.plan)
	for _, record := range r.fleet.monitor.ListPods(w.namespace.name, w.pkg.Name) {
		description += fmt.Sprintf("\n  pod with %s: created %s, ready %s, removed %s", releasetest.ReadRelease(ctx, record.Image()),
			record.Pod.CreationTimestamp.Format(time.TimeOnly), record.ReadyAt.Format(time.TimeOnly), record.RemovedAt.Format(time.TimeOnly))
	}
	Expect(r.Refresh(ctx, w.image)).To(Succeed())
	for _, condition := range w.image.Status.Conditions {
		description += fmt.Sprintf("\n  %s=%s (%s): %s", condition.Type, condition.Status, condition.Reason, condition.Message)
	}
	return description + fmt.Sprintf("\n  workloads: %+v\n  rejections: %+v", w.image.Status.Workloads, w.image.Status.Rejections)
}
