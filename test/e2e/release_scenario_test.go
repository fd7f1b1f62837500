//go:build e2e

package e2e_test

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

const (
	// stabilizationPeriod is how long a candidate must be ready before it is stable.
	stabilizationPeriod = 30 * time.Second
	// scenarioTimeout limits each wait of a scenario. It is below the default rollout timeout, so no scenario passes by that expiring.
	scenarioTimeout = 180 * time.Second
	// scenarioPollInterval is longer than the suite's, because all scenarios poll at once.
	scenarioPollInterval = time.Second
	// maxConcurrentScenarios bounds how long a pod's start waits for the CPU, which the short rollout timeouts depend on.
	maxConcurrentScenarios = 12
	// holdDuration is how long a scenario checks that a state does not change.
	holdDuration = 10 * time.Second
	// applicationName is the name of a scenario's Environment, Package, PackageImage and first workload.
	applicationName = "hello"
)

// releaseScenario is one application in a namespace of its own.
type releaseScenario struct {
	monitor   *releasetest.Monitor
	namespace string
	env       *fissionv1.Environment
	pkg       *fissionv1.Package
	image     *v1alpha1.PackageImage
}

// scenarioSpec is a spec whose body runs concurrently with those of other specs.
type scenarioSpec struct {
	text string
	run  func(ctx context.Context, s *releaseScenario)
}

// scenarioFailure is the panic value of a failed assertion in a scenario's goroutine.
type scenarioFailure string

// runScenarios runs the specs concurrently, and returns each one's failure message by its text. That is empty after a success.
func runScenarios(ctx context.Context, monitor *releasetest.Monitor, specs []scenarioSpec) map[string]string {
	// Ginkgo's handler would attribute every failure to the node that is running.
	RegisterFailHandler(func(message string, _ ...int) { panic(scenarioFailure(message)) })
	defer RegisterFailHandler(Fail)
	var goroutines errgroup.Group
	goroutines.SetLimit(maxConcurrentScenarios)
	var mutex sync.Mutex
	failures := map[string]string{}
	for _, spec := range specs {
		goroutines.Go(func() error {
			started := time.Now()
			failure := runScenario(ctx, monitor, spec)
			GinkgoWriter.Printf("Scenario ended after %s: %s\n%.1000s\n", time.Since(started).Round(time.Second), spec.text, failure)
			mutex.Lock()
			defer mutex.Unlock()
			failures[spec.text] = failure
			return nil
		})
	}
	_ = goroutines.Wait() // no goroutine returns an error
	return failures
}

var scenarioFramePattern = regexp.MustCompile(`release\w*_test\.go:\d+`)

func runScenario(ctx context.Context, monitor *releasetest.Monitor, spec scenarioSpec) (failure string) {
	s := &releaseScenario{monitor: monitor}
	defer func() {
		value := recover()
		if value != nil {
			failure = fmt.Sprintf("%v\nat %s\n%s", value, scenarioFramePattern.FindAllString(string(debug.Stack()), -1), s.describeState(ctx))
		}
	}()
	s.namespace = cluster.NewNamespace(ctx, nil)
	spec.run(ctx, s)
	Expect(monitor.ListViolations(s.namespace)).To(BeEmpty())
	// Stop its pods now, so that they take no CPU from the scenarios that still run, and are not in the report of their failures.
	Expect(cluster.Delete(ctx, &corev1.Namespace{ObjectMeta: objectIn("", s.namespace)})).To(Succeed())
	return ""
}

// selectFocusedScenarios drops the specs that -ginkgo.focus excludes from the container.
func selectFocusedScenarios(containerText string, specs []scenarioSpec) []scenarioSpec {
	config, _ := GinkgoConfiguration()
	focus := regexp.MustCompile(strings.Join(config.FocusStrings, "|"))
	return slices.DeleteFunc(slices.Clone(specs), func(spec scenarioSpec) bool {
		return !focus.MatchString(suiteDescription + " " + containerText + " " + spec.text)
	})
}

// describeState makes no assertion, because it runs after a failure.
func (s *releaseScenario) describeState(ctx context.Context) string {
	if s.image == nil {
		return "The scenario has no PackageImage yet."
	}
	err := cluster.Refresh(ctx, s.image)
	if err != nil {
		return err.Error()
	}
	status, err := yaml.Marshal(s.image.Status)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("Status of PackageImage %s/%s at %s:\n%s", s.namespace, s.image.Name, time.Now().Format(time.TimeOnly), status)
}

func pollUntil(actual any) AsyncAssertion {
	return Eventually(actual, scenarioTimeout, scenarioPollInterval)
}

// pushBase moves the named tag of the scenario's bases, and returns the name by which pods reach it.
func (s *releaseScenario) pushBase(ctx context.Context, tag string, base releasetest.Base) string {
	return releasetest.PushBase(ctx, path.Join(kit.Registry(), s.namespace, "base:"+tag), base)
}

// createApplication creates the Environment, the Package and the PackageImage.
func (s *releaseScenario) createApplication(ctx context.Context, builderImage, runtimeImage string, source kit.Files) {
	s.env = kit.Environment(s.namespace, applicationName, builderImage)
	s.env.Spec.Runtime.Image = runtimeImage
	s.pkg = kit.Package(s.env, applicationName, source)
	s.image = releasetest.NewPackageImage(s.namespace, applicationName, applicationName)
	cluster.MustCreate(ctx, s.env, s.pkg, s.image)
}

// publishFirstRelease waits for the image of "v1 on base1".
func (s *releaseScenario) publishFirstRelease(ctx context.Context) {
	base := s.pushBase(ctx, "latest", releasetest.Base{Name: "base1"})
	s.createApplication(ctx, busybox, base, releasetest.NewSource("v1", releasetest.Healthy))
	Eventually(cluster.Current(ctx, s.image)).WithPolling(scenarioPollInterval).Should(kit.HaveReadyImage())
}

// deployFirstRelease runs "v1 on base1" in one Deployment, with the edits applied, and waits until that is stable.
func (s *releaseScenario) deployFirstRelease(ctx context.Context, edits ...func(*appsv1.Deployment)) *appsv1.Deployment {
	s.publishFirstRelease(ctx)
	return s.addDeployments(ctx, []string{applicationName}, edits...)[0]
}

// addDeployments annotates the Deployments only when they are ready, which makes their release stable with no stabilization period.
func (s *releaseScenario) addDeployments(ctx context.Context, names []string, edits ...func(*appsv1.Deployment)) []*appsv1.Deployment {
	var deployments []*appsv1.Deployment
	for _, name := range names {
		deployment := releasetest.NewDeployment(s.image, name)
		deployment.Annotations = nil
		for _, edit := range edits {
			edit(deployment)
		}
		cluster.MustCreate(ctx, deployment)
		deployments = append(deployments, deployment)
	}
	for _, deployment := range deployments {
		cluster.AwaitRollout(ctx, deployment)
	}
	for _, deployment := range deployments {
		cluster.Annotate(ctx, deployment, v1alpha1.ImageAnnotation, s.image.Name)
	}
	for _, name := range names {
		s.awaitStatus(ctx, And(kit.HaveReadyImage(), haveWorkload(name, HaveField("Phase", "Done"))))
	}
	return deployments
}

// release edits the Package's source.
func (s *releaseScenario) release(ctx context.Context, version string, behavior releasetest.Behavior) {
	cluster.Edit(ctx, s.pkg, func() { s.pkg.Spec.Source = kit.Literal(releasetest.NewSource(version, behavior)) })
}

// patchBase moves the tag of the first release's base, and requests a check.
func (s *releaseScenario) patchBase(ctx context.Context, base releasetest.Base) {
	s.pushBase(ctx, "latest", base)
	requestCheck(ctx, s.image)
}

func requestCheck(ctx context.Context, image *v1alpha1.PackageImage) {
	cluster.Annotate(ctx, image, v1alpha1.CheckNowAnnotation, strconv.FormatInt(time.Now().UnixNano(), 10))
}

func (s *releaseScenario) setRolloutTimeout(ctx context.Context, timeout time.Duration) {
	cluster.Annotate(ctx, s.image, v1alpha1.RolloutTimeoutAnnotation, timeout.String())
}

func (s *releaseScenario) awaitStatus(ctx context.Context, matcher types.GomegaMatcher) {
	pollUntil(cluster.Current(ctx, s.image)).Should(matcher)
}

func (s *releaseScenario) expectStatusToHold(ctx context.Context, duration time.Duration, matcher types.GomegaMatcher) {
	Consistently(cluster.Current(ctx, s.image), duration, scenarioPollInterval).Should(matcher)
}

func (s *releaseScenario) listLivePods(workloadName string) []releasetest.PodRecord {
	return s.monitor.ListLivePods(s.namespace, workloadName)
}

// awaitResponse waits until each of the workload's pods is ready and gives the response, and the status says so. It returns their image.
func (s *releaseScenario) awaitResponse(ctx context.Context, workloadName, expected string) (image string) {
	pollUntil(func(g Gomega) {
		pods := s.listLivePods(workloadName)
		g.Expect(pods).NotTo(BeEmpty())
		for _, record := range pods {
			g.Expect(record.IsServing()).To(BeTrue(), "pod %s is not ready", record.Pod.Name)
			g.Expect(releasetest.GetResponse(ctx, cluster, record.Pod)).To(Equal(expected))
			image = record.Image()
		}
		g.Expect(cluster.Current(ctx, s.image)()).To(haveWorkload(workloadName, And(HaveField("Image", image), HaveField("Ready", true))))
	}).Should(Succeed(), "workload %s must respond %q", workloadName, expected)
	return image
}

// awaitReadyRelease is awaitResponse for the first workload, and also expects Ready=True with that image.
func (s *releaseScenario) awaitReadyRelease(ctx context.Context, expected string) (image string) {
	image = s.awaitResponse(ctx, applicationName, expected)
	s.awaitStatus(ctx, And(kit.HaveReadyImage(), HaveField("Status.Image", image)))
	return image
}

// awaitStable waits until image is the first workload's stable release.
func (s *releaseScenario) awaitStable(ctx context.Context, image string) {
	s.awaitStatus(ctx, haveWorkload(applicationName, HaveField("Stable", image)))
}

// awaitRollback waits until the first workload gives the expected response after an automatic rollback whose message has the texts.
func (s *releaseScenario) awaitRollback(ctx context.Context, expected string, texts ...string) {
	s.awaitStatus(ctx, haveFailedRollout(functionsv1.RolledBackReason, texts...))
	s.awaitResponse(ctx, applicationName, expected)
}

// listReleases returns the releases that the workload's pods have had, in order of creation and with no consecutive duplicates.
func (s *releaseScenario) listReleases(ctx context.Context, workloadName string) []string {
	var releases []string
	for _, record := range s.monitor.ListPods(s.namespace, workloadName) {
		releases = append(releases, releasetest.ReadRelease(ctx, record.Image()).String())
	}
	return slices.Compact(releases)
}

// awaitPod returns the workload's first pod that has the release, whether or not it is ready.
func (s *releaseScenario) awaitPod(ctx context.Context, workloadName, release string) (found releasetest.PodRecord) {
	pollUntil(func() []string { return s.listReleases(ctx, workloadName) }).Should(ContainElement(release))
	pods := s.monitor.ListPods(s.namespace, workloadName)
	return pods[slices.IndexFunc(pods, func(record releasetest.PodRecord) bool {
		return releasetest.ReadRelease(ctx, record.Image()).String() == release
	})]
}

// crashPod makes the application's only pod crash, and keep crashing.
func (s *releaseScenario) crashPod(ctx context.Context) *corev1.Pod {
	pods := s.listLivePods(applicationName)
	Expect(pods).To(HaveLen(1))
	shellIn(ctx, pods[0].Pod, releasetest.CrashCommand)
	return pods[0].Pod.DeepCopy()
}

func haveWorkload(name string, matcher types.GomegaMatcher) types.GomegaMatcher {
	return HaveField("Status.Workloads", ContainElement(And(HaveField("Name", name), matcher)))
}

// haveFailedRollout matches a PackageImage that is not Ready, and has RolledOut=False with the reason and the texts.
func haveFailedRollout(reason string, texts ...string) types.GomegaMatcher {
	return And(kit.HaveCondition(v1alpha1.RolledOutCondition, metav1.ConditionFalse, reason, texts...),
		haveConditionStatus(v1alpha1.ReadyCondition, metav1.ConditionFalse))
}

func haveConditionStatus(conditionType string, status metav1.ConditionStatus) types.GomegaMatcher {
	return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", conditionType), HaveField("Status", status))))
}
