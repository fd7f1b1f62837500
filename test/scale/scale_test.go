//go:build e2e

// Package scale_test measures the manager beside many objects, on the embedded cluster. Every Package is really built.
// A write at rest, a wrong result or a missed target fails it. Times and sizes are printed.
package scale_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/test/embedded"
	"github.com/buildermgr/builder-manager/test/kit"
)

var sizes = flag.String("packages", "1000,10000", "the numbers of Packages to measure at, rising")

// restFor covers one sweep of the agents, and three looks at the install.
const restFor = 35 * time.Second

func TestScale(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(10 * time.Minute)
	SetDefaultEventuallyPollingInterval(time.Second)
	RunSpecs(t, "Scale")
}

type site struct {
	*kit.Cluster
	machine *embedded.Cluster
	manager *embedded.Manager
	// warm has the one builder that is not scaled to zero.
	warm   *fissionv1.Environment
	watch  *kit.Stopwatch
	probes int
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func newSite(ctx context.Context) *site {
	s := &site{machine: must(embedded.Start(ctx, embedded.Options{Programs: must(embedded.Prepare(ctx, GinkgoWriter))}))}
	DeferCleanup(s.machine.Stop)
	s.Cluster, s.manager = kit.ConnectTo(s.machine.Config), must(s.machine.StartManager(ctx, deployedGC()))
	s.warm = kit.Environment(s.NewNamespace(ctx, nil), "warm", image)
	s.MustCreate(ctx, s.warm)
	s.watch = s.NewStopwatch(ctx, s.warm.Namespace)
	s.build(ctx)
	return s
}

var _ = It("measures memory, a restart and a warm build, and sees no write at rest", Label("packages"), func(ctx context.Context) {
	log.SetLogger(GinkgoLogr)
	s, empty := newSite(ctx), newSite(ctx)
	rows := []figures{s.measure(ctx, 0, empty)}
	for size := range strings.SplitSeq(*sizes, ",") {
		have, want := rows[len(rows)-1].packages, must(strconv.Atoi(size))
		Expect(want).To(BeNumerically(">", have))
		s.populate(ctx, have, want)
		rows = append(rows, s.measure(ctx, want, empty))
	}
	fmt.Println("\n" + figuresHeader)
	var missed []string
	for _, row := range rows {
		fmt.Println(row)
		missed = append(missed, row.missedTargets()...)
	}
	Expect(missed).To(BeEmpty(), "targets were missed")
})

func (s *site) build(ctx context.Context) time.Duration {
	s.probes++
	pkg := kit.Package(s.warm, fmt.Sprint("probe-", s.probes), kit.Files{"build.sh": kit.CopyScript, "number": strconv.Itoa(s.probes)})
	lap := s.watch.Start(pkg)
	s.MustCreate(ctx, pkg)
	return lap.Wait()
}

func (s *site) measure(ctx context.Context, packages int, empty *site) figures {
	mebibytes := func(process *embedded.Process) (now, peak float64) {
		resident, highest, err := process.Memory()
		Expect(err).NotTo(HaveOccurred())
		return float64(resident) / (1 << 20), float64(highest) / (1 << 20)
	}
	f := figures{packages: packages}
	_, f.buildingMiB = mebibytes(s.manager.Process)
	Expect(s.manager.Stop(ctx)).To(Succeed())
	stopped := time.Now()
	s.manager = must(s.machine.StartManager(ctx, deployedGC()))
	s.build(ctx)
	f.restart = time.Since(stopped)
	GinkgoWriter.Println("The manager's profiles are at", s.manager.ProfileURL+"/debug/pprof/")

	time.Sleep(restFor)
	Expect(s.writesSince(stopped)).To(HaveExactElements(ContainSubstring("/buildermanagers/cluster/status")),
		"the manager's writes since its restart, other than for the one build, should only say that it works again")
	f.restingMiB, f.restartingMiB = mebibytes(s.manager.Process)
	f.agentMiB, _ = mebibytes(s.machine.Agent(s.ReadyPod(ctx, s.warm.Namespace, kit.BuilderLabels(s.warm))))
	f.warmMillis, f.emptyMillis = s.compareWarmBuilds(ctx, empty)
	GinkgoWriter.Println(f)
	return f
}

// compareWarmBuilds takes turns, because a machine's speed drifts by more than the difference that is looked for.
func (s *site) compareWarmBuilds(ctx context.Context, empty *site) (here, there float64) {
	milliseconds := map[*site][]float64{}
	for range 200 {
		for _, at := range []*site{s, empty} {
			time.Sleep(50 * time.Millisecond)
			milliseconds[at] = append(milliseconds[at], at.build(ctx).Seconds()*1000)
		}
	}
	return kit.Median(milliseconds[s]), kit.Median(milliseconds[empty])
}

func (s *site) writesSince(moment time.Time) (writes []string) {
	for _, request := range must(s.machine.ManagerRequests()) {
		isRead := slices.Contains([]string{"get", "list", "watch"}, request.Verb)
		if !isRead && request.RequestReceivedTimestamp.After(moment) && !strings.HasPrefix(request.ObjectRef.Name, "probe-") {
			writes = append(writes, request.Verb+" "+request.RequestURI)
		}
	}
	return writes
}

// deployedGC is the collector's setting in the operator's Deployment.
func deployedGC() map[string]string {
	var deployment appsv1.Deployment
	Expect(yaml.Unmarshal(must(os.ReadFile("../../config/manager/manager.yaml")), &deployment)).To(Succeed())
	var setting corev1.EnvVar
	Expect(deployment.Spec.Template.Spec.Containers[0].Env).To(ContainElement(HaveField("Name", "GOGC"), &setting))
	return map[string]string{setting.Name: setting.Value}
}
