package packageimage_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/release"
	"github.com/buildermgr/builder-manager/internal/settings/options"
	"github.com/buildermgr/builder-manager/test/kit"
)

func TestPackageImage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "A PackageImage's planner")
}

const (
	repository = "example.com/hello"
	// tickInterval is the simulated time between two reconciles, and podStartTime what a pod needs to become ready.
	tickInterval, podStartTime = 2 * time.Second, 4 * time.Second
	crashBackoff               = 10 * time.Second
)

// formatImage names the image of an archive on a base. The names of the two parts decide how its pods behave: see getFault.
func formatImage(archive, base string) string { return repository + "@" + archive + "/" + base }

func parseImage(image string) (archive, base string) {
	archive, base = path.Split(strings.TrimPrefix(image, repository+"@"))
	return strings.TrimSuffix(archive, "/"), base
}

// getFault returns how long a pod of the image is ready before it crashes, or zero, and whether it never becomes ready.
func getFault(image string) (uptime time.Duration, isNeverReady bool) {
	switch {
	case strings.Contains(image, "crashes"):
		uptime = 10 * time.Second
	case strings.Contains(image, "late"):
		uptime = 2 * time.Minute
	case strings.Contains(image, "verylong"):
		uptime = 10 * time.Minute
	}
	return uptime, strings.Contains(image, "hangs")
}

func isFaulty(image string) bool {
	uptime, isNeverReady := getFault(image)
	return uptime > 0 || isNeverReady
}

// deployment simulates a workload and its pods.
type deployment struct {
	name, image string
	replicas    int32
	// podsCreatedAt is when the first pod of image was created. The others follow one by one, each after podInterval.
	podsCreatedAt time.Time
	podInterval   time.Duration
	// previousImages are its earlier revisions, newest last. readyImages are those that have had a ready pod.
	previousImages []string
	readyImages    sets.Set[string]

	isDeclared, isUnschedulable bool
	blocker                     string
}

func (d *deployment) setImage(image string, now time.Time) {
	if image != d.image {
		d.previousImages = append(d.previousImages, d.image)
		d.image, d.podsCreatedAt, d.isDeclared = image, now, false
	}
}

func (d *deployment) scale(replicas int32, now time.Time) {
	if d.replicas == 0 {
		d.podsCreatedAt = now
	}
	d.replicas = replicas
}

func (d *deployment) observe(now time.Time) *release.Workload {
	w := &release.Workload{
		Kind: "Deployment", Key: types.NamespacedName{Name: d.name}, UID: types.UID(d.name), Image: d.image, IsImageDeclared: d.isDeclared,
		IsIdle: d.replicas == 0, IsComplete: d.replicas == 0, Blocker: d.blocker,
	}
	if d.isUnschedulable && d.replicas > 0 {
		d.podsCreatedAt, w.Pods.WaitReason = now, "pod waits for a node"
	} else if d.replicas > 0 {
		w.Pods = d.diagnosePods(now)
		w.IsComplete = w.Pods.ReadyCount == d.replicas
	}
	if w.Pods.ReadyCount > 0 {
		d.readyImages.Insert(d.image)
	}
	return w
}

func (d *deployment) diagnosePods(now time.Time) release.PodDiagnostics {
	age := now.Sub(d.podsCreatedAt) - podStartTime
	uptime, isNeverReady := getFault(d.image)
	unready := &release.UnreadyPod{CreatedAt: d.podsCreatedAt, Since: d.podsCreatedAt, Message: "its readiness probe fails"}
	if age < 0 || isNeverReady {
		return release.PodDiagnostics{Unready: unready}
	}
	pods := release.PodDiagnostics{ReadyCount: d.replicas}
	if d.podInterval > 0 {
		pods.ReadyCount = min(d.replicas, 1+int32(age/d.podInterval))
	}
	if uptime == 0 || age < uptime {
		return pods
	}
	cycle := uptime + crashBackoff
	sinceCrash := (age - uptime) % cycle
	pods.Crash = &release.Crash{Pod: d.name + "-1", Container: "hello", Message: "exit code 3", Time: now.Add(-sinceCrash)}
	if sinceCrash < crashBackoff {
		unready.Since = pods.Crash.Time
		pods.ReadyCount, pods.Unready, pods.Crash.IsLooping = 0, unready, age > cycle
	}
	return pods
}

// cluster plays the reconciler, the registry and the workloads around one PackageImage.
type cluster struct {
	packageimage.Observation
	deployments []*deployment
	// tags are the registry's bases by name, images its pushed releases, and languages what each archive's manifest says.
	tags      map[string]*packageimage.BaseAnswer
	images    map[string]v1alpha1.ImageRelease
	languages map[string]string
	// pushFailure fails each push. isDenied is an admission policy. killsManager loses the changes after the next status write.
	pushFailure  cause.Cause
	isDenied     func(image string) bool
	killsManager bool
	trials       map[string]int

	admissionErrors map[types.UID]string
	pushes          []packageimage.Goal
	writeCount      int
	requeueAt       time.Time
	// onChange is called before each change is applied, and onTick at the end of each tick.
	onChange func(*deployment, string)
	onTick   func()
}

// newCluster has archive v1 on base b1, and a ready Deployment of another image for each name.
func newCluster(names ...string) *cluster {
	c := &cluster{tags: map[string]*packageimage.BaseAnswer{}, images: map[string]v1alpha1.ImageRelease{}, languages: map[string]string{}}
	c.Now, c.AutoUpdate = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), true
	c.Image = &v1alpha1.PackageImage{Spec: v1alpha1.PackageImageSpec{Package: "hello", Repository: repository}}
	c.Image.Name, c.Image.Annotations = "hello", map[string]string{}
	c.Environment = kit.Environment("team", "python", "python:3")
	c.Package = kit.Package(c.Environment, "hello", nil)
	c.Package.Status.BuildStatus = fissionv1.BuildStatusSucceeded
	c.CountTrials = func(value string) int { return c.trials[value] }
	c.CountActiveRebases = func() int { return c.trials["cluster"] }
	c.restartManager()
	c.build("v1")
	c.moveBase("b1")
	for _, name := range names {
		c.deployments = append(c.deployments, &deployment{
			name: name, image: "other", replicas: 1, podsCreatedAt: c.Now.Add(-time.Hour), readyImages: sets.New[string](),
		})
	}
	return c
}

func (c *cluster) build(archive string) {
	c.Package.Spec.Deployment = fissionv1.Archive{URL: "http://storage/" + archive, Checksum: fissionv1.Checksum{Sum: archive}}
	c.Archive = packageimage.ArchiveOrigin{Source: "source of " + archive}
}

func (c *cluster) moveBase(digest string) {
	c.moveTag(c.Environment.Spec.Runtime.Image, digest, "Python 3.13")
}

func (c *cluster) moveTag(name, digest, language string) {
	c.tags[name] = &packageimage.BaseAnswer{BaseImage: v1alpha1.BaseImage{Name: name, Digest: digest, Language: language}}
}

func (c *cluster) requestRebuild() { c.Image.Annotations[v1alpha1.RebuildAnnotation] = c.Now.String() }

// undo is kubectl rollout undo.
func (c *cluster) undo(d *deployment) { d.setImage(d.previousImages[len(d.previousImages)-1], c.Now) }

func (c *cluster) restartManager() {
	c.Registry = packageimage.Registry{Results: map[string]packageimage.Result{}, Descriptions: map[string]*v1alpha1.ImageRelease{}}
	c.admissionErrors = nil
}

func (c *cluster) restoreWithoutStatus() {
	c.Image.Status = v1alpha1.PackageImageStatus{}
	c.restartManager()
}

// run advances the time. As in a real cluster, a reconcile comes only from an event, a workload's status or a requested requeue.
func (c *cluster) run(duration time.Duration) *v1alpha1.PackageImage {
	c.requeueAt = c.Now
	var lastReadyCounts []int32
	for end := c.Now.Add(duration); ; c.Now = c.Now.Add(tickInterval) {
		var readyCounts []int32
		for _, d := range c.deployments {
			readyCounts = append(readyCounts, d.observe(c.Now).Pods.ReadyCount)
		}
		if !c.Now.Before(c.requeueAt) || !slices.Equal(readyCounts, lastReadyCounts) {
			c.reconcileUntilIdle()
		}
		lastReadyCounts = readyCounts
		if c.onTick != nil {
			c.onTick()
		}
		if !c.Now.Before(end) {
			return c.Image
		}
	}
}

func (c *cluster) reconcileUntilIdle() {
	const maxReconciles = 20
	for range maxReconciles {
		if !c.reconcile() {
			return
		}
	}
	Fail(fmt.Sprintf("the PackageImage still changes after %d reconciles: %+v", maxReconciles, c.Image.Status))
}

// reconcile reports whether anything has changed.
func (c *cluster) reconcile() bool {
	c.Options, c.Workloads = options.OfImage(c.Image.Annotations), nil
	for _, d := range c.deployments {
		w := d.observe(c.Now)
		w.AdmissionError = c.admissionErrors[w.UID]
		c.Workloads = append(c.Workloads, w)
	}
	decision := packageimage.Decide(c.Observation)
	isWritten := c.store(decision.Status)
	c.Image.Annotations[v1alpha1.RejectionsAnnotation] = decision.Backup
	c.requeueAt = c.Now.Add(cmp.Or(decision.RequeueAfter, 24*time.Hour))
	if c.killsManager && isWritten {
		c.killsManager = false
		c.restartManager()
		return true
	}
	c.apply(decision.Changes)
	return c.runBackgroundWork(decision, !isWritten) || isWritten || len(decision.Changes) > 0
}

// store keeps the status as the API server would, and reports whether it differs.
func (c *cluster) store(status v1alpha1.PackageImageStatus) bool {
	if equality.Semantic.DeepEqual(c.Image.Status, status) {
		return false
	}
	encoded, err := json.Marshal(status)
	Expect(err).NotTo(HaveOccurred())
	c.Image.Status = v1alpha1.PackageImageStatus{}
	Expect(json.Unmarshal(encoded, &c.Image.Status)).To(Succeed())
	c.writeCount++
	return true
}

func (c *cluster) apply(changes []packageimage.Change) {
	c.admissionErrors = map[types.UID]string{}
	for _, change := range changes {
		for _, d := range c.deployments {
			switch {
			case d.name != change.Workload.Key.Name:
			case c.isDenied != nil && c.isDenied(change.To):
				c.admissionErrors[change.Workload.UID] = "a policy denies it"
			default:
				if c.onChange != nil {
					c.onChange(d, change.To)
				}
				d.setImage(change.To, c.Now)
			}
		}
	}
}

// runBackgroundWork reports whether it has a new answer.
func (c *cluster) runBackgroundWork(decision packageimage.Decision, isStored bool) bool {
	bases := map[string]*packageimage.BaseAnswer{}
	for _, query := range packageimage.ListBases(c.Image, c.Environment) {
		bases[query.Name] = c.tags[query.Name]
	}
	missing := sets.New(packageimage.ListReleaseImages(&c.Image.Status)...).Difference(sets.KeySet(c.images))
	hasChanged := !maps.Equal(bases, c.Bases) || !missing.Equal(c.MissingImages)
	c.Bases, c.MissingImages = bases, missing
	if isStored {
		maps.DeleteFunc(c.Results, func(_ string, result packageimage.Result) bool { return result.Failure.IsZero() })
	}
	for _, goal := range decision.Goals {
		last, wasTried := c.Results[goal.AttemptKey()]
		if !wasTried || last.Failure.Reason == v1alpha1.RegistryFullReason && c.pushFailure.IsZero() {
			c.Results[goal.AttemptKey()], hasChanged = packageimage.Result{Goal: goal, Product: c.push(goal)}, true
		}
	}
	for _, image := range decision.UnknownImages {
		if _, isDescribed := c.Descriptions[image]; !isDescribed {
			c.Descriptions[image], hasChanged = nil, true
			if pushed, exists := c.images[image]; exists {
				c.Descriptions[image] = &pushed
			}
		}
	}
	return hasChanged
}

func (c *cluster) push(goal packageimage.Goal) packageimage.Product {
	archive := strings.TrimPrefix(goal.Archive, "sha256:")
	product := packageimage.Product{
		Content: v1alpha1.ImageContent{Key: goal.ContentKey(), Language: c.languages[archive]}, Failure: c.pushFailure,
	}
	switch {
	case strings.Contains(archive, "nocommand"):
		product.Failure = cause.New(v1alpha1.NoCommandReason, "no command")
	case goal.Content == nil && !artifact.IsCompatible(product.Content.Language, goal.Base.Language):
		product.Failure = cause.New(v1alpha1.LanguageMismatchReason, "another version")
	case product.Failure.IsZero():
		product.Image = formatImage(archive+strings.Join(goal.Spec.Command, ""), goal.Base.Digest)
		c.pushes = append(c.pushes, goal)
		c.images[product.Image] = v1alpha1.ImageRelease{
			Image: product.Image, Archive: goal.Archive, Command: goal.Spec.Command, Base: goal.Base, Content: product.Content,
		}
		c.MissingImages.Delete(product.Image)
	}
	return product
}

// listImages returns what each Deployment has, as "archive/base".
func (c *cluster) listImages() []string {
	var images []string
	for _, d := range c.deployments {
		images = append(images, strings.TrimPrefix(d.image, repository+"@"))
	}
	return images
}

// listRevisions returns all that the first Deployment has had after its first image, as "archive/base".
func (c *cluster) listRevisions() []string {
	var revisions []string
	for _, image := range c.deployments[0].previousImages[1:] {
		revisions = append(revisions, strings.TrimPrefix(image, repository+"@"))
	}
	return append(revisions, c.listImages()[0])
}

// newStableCluster runs v1 on b1 in each Deployment, past the rollback window.
func newStableCluster(names ...string) *cluster {
	GinkgoHelper()
	c := newCluster(names...)
	Expect(c.run(8 * time.Minute)).To(And(kit.HaveReadyImage(), HaveField("Status.Image", formatImage("v1", "b1"))))
	return c
}

var haveCondition = kit.HaveCondition
