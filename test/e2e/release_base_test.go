//go:build e2e

package e2e_test

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	functionsv1 "github.com/buildermgr/builder-manager/api/functions/v1alpha1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/releasetest"
)

var baseScenarios = []scenarioSpec{
	{"stays on Python 3.13 while its rebuild for 3.14 fails", func(ctx context.Context, s *releaseScenario) {
		python313, python314 := s.pushPython(ctx, "3.13"), s.pushPython(ctx, "3.14")
		source := newPythonSource("v1")
		source["build.sh"] = `case $PYTHON_VERSION in 3.14*) exit 1;; esac; ` + source["build.sh"]
		s.createApplication(ctx, python313, python313, source)
		s.awaitStatus(ctx, kit.HaveReadyImage())
		s.addDeployments(ctx, []string{applicationName})

		cluster.Edit(ctx, s.env, func() { s.env.Spec.Builder.Image, s.env.Spec.Runtime.Image = python314, python314 })
		pollUntil(cluster.Current(ctx, s.pkg)).
			Should(kit.HaveCondition(v1alpha1.UpToDateCondition, metav1.ConditionFalse, string(protocol.CommandFailed)))
		s.awaitStatus(ctx, haveLanguageMismatch("3.13", "3.14"))
		s.expectStatusToHold(ctx, holdDuration, haveLanguageMismatch("3.13", "3.14"))
		s.awaitResponse(ctx, applicationName, "v1 on python3.13")

		cluster.Edit(ctx, s.pkg, func() { s.pkg.Spec.Source = kit.Literal(newPythonSource("v2")) })
		s.awaitReadyRelease(ctx, "v2 on python3.14")
		s.awaitStatus(ctx, haveConditionStatus(v1alpha1.BaseUpToDateCondition, metav1.ConditionTrue))
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on python3.13", "v2 on python3.14"))
	}},

	{"that is built on Python 3.13 never goes onto a runtime with 3.12", func(ctx context.Context, s *releaseScenario) {
		python312, python313 := s.pushPython(ctx, "3.12"), s.pushPython(ctx, "3.13")
		s.createApplication(ctx, python313, python312, newPythonSource("v1"))
		s.awaitStatus(ctx, haveLanguageMismatch("3.13", "3.12"))
		Expect(s.image).To(And(HaveField("Status.Image", ""), haveConditionStatus(v1alpha1.ReadyCondition, metav1.ConditionFalse)))

		cluster.Edit(ctx, s.env, func() { s.env.Spec.Runtime.Image = python313 })
		s.awaitStatus(ctx, kit.HaveReadyImage())
		s.addDeployments(ctx, []string{applicationName})
		cluster.Edit(ctx, s.env, func() { s.env.Spec.Runtime.Image = python312 })
		s.awaitStatus(ctx, haveLanguageMismatch("3.13", "3.12"))
		s.expectStatusToHold(ctx, holdDuration, haveLanguageMismatch("3.13", "3.12"))
		s.awaitResponse(ctx, applicationName, "v1 on python3.13")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on python3.13"))
	}},

	{"on a base that crashes is rolled back, and edits go onto the last good base", func(ctx context.Context, s *releaseScenario) {
		s.deployFirstRelease(ctx)
		s.patchBase(ctx, releasetest.Base{Name: "crashing", Startup: releasetest.CrashesAtStart})
		rejectedBase := kit.HaveCondition(v1alpha1.BaseUpToDateCondition, metav1.ConditionFalse, functionsv1.RolledBackReason, "exit code 3")
		s.awaitStatus(ctx, rejectedBase)
		s.awaitReadyRelease(ctx, "v1 on base1")
		s.release(ctx, "v2", releasetest.Healthy)
		s.awaitReadyRelease(ctx, "v2 on base1")
		Expect(s.image).To(rejectedBase)

		s.patchBase(ctx, releasetest.Base{Name: "base2"})
		s.awaitReadyRelease(ctx, "v2 on base2")
		Expect(s.listReleases(ctx, applicationName)).To(HaveExactElements("v1 on base1", "v1 on crashing", "v2 on base1", "v2 on base2"))
	}},

	{"is pushed again when the registry has deleted its manifest, also after a rollback to it", func(ctx context.Context, s *releaseScenario) {
		s.deployFirstRelease(ctx, func(deployment *appsv1.Deployment) {
			deployment.Spec.Template.Spec.Containers[0].ImagePullPolicy = corev1.PullAlways
		})
		s.checkDeletedManifest(ctx, "v1 on base1")
		s.release(ctx, "v2", releasetest.CrashesAtStart)
		s.awaitRollback(ctx, "v1 on base1")
		s.checkDeletedManifest(ctx, "v1 on base1")
	}},

	{"is listed by `outdated -A` for each of eight services until it runs on the new base", func(ctx context.Context, s *releaseScenario) {
		s.publishFirstRelease(ctx)
		var services []*releaseScenario
		var names []string
		for index := range 8 {
			service := *s
			service.image = releasetest.NewPackageImage(s.namespace, "service-"+strconv.Itoa(index), applicationName)
			cluster.MustCreate(ctx, service.image)
			services, names = append(services, &service), append(names, service.image.Name)
		}
		for _, service := range services {
			service.awaitStatus(ctx, kit.HaveReadyImage())
			service.addDeployments(ctx, []string{service.image.Name})
		}
		cluster.DeleteAndWait(ctx, s.image)
		s.image = services[0].image
		listOutdated := func() []string { return listOutdatedImages(ctx, s.namespace) }
		patchAll := func(base releasetest.Base) {
			s.pushBase(ctx, "latest", base)
			for _, service := range services {
				requestCheck(ctx, service.image)
			}
		}
		Expect(listOutdated()).To(BeEmpty())

		// No pod becomes ready on this base, so the canaries keep rolling out and the other services keep waiting for them.
		patchAll(releasetest.Base{Name: "hanging", Startup: releasetest.NeverListens})
		pollUntil(listOutdated).Should(ContainElements(names))
		Consistently(listOutdated, holdDuration, holdDuration/3).Should(ContainElements(names))

		patchAll(releasetest.Base{Name: "base2"})
		for _, service := range services {
			service.awaitResponse(ctx, service.image.Name, "v1 on base2")
		}
		pollUntil(listOutdated).Should(BeEmpty())
	}},
}

// pushPython pushes a busybox image that declares the Python version, such as 3.13.
func (s *releaseScenario) pushPython(ctx context.Context, version string) string {
	return s.pushBase(ctx, version, releasetest.Base{Name: "python" + version, Env: []string{"PYTHON_VERSION=" + version + ".1"}})
}

func newPythonSource(version string) kit.Files {
	source := releasetest.NewSource(version, releasetest.Healthy)
	source["main.py"] = "print('hello')\n"
	source["requirements.txt"] = ""
	return source
}

func haveLanguageMismatch(versions ...string) types.GomegaMatcher {
	return Or(kit.HaveCondition(v1alpha1.BaseUpToDateCondition, metav1.ConditionFalse, v1alpha1.LanguageMismatchReason, versions...),
		kit.HaveCondition(v1alpha1.PublishedCondition, metav1.ConditionFalse, v1alpha1.LanguageMismatchReason, versions...))
}

// checkDeletedManifest deletes the manifest of the release that runs, and expects a new pod to start after the next check.
func (s *releaseScenario) checkDeletedManifest(ctx context.Context, release string) {
	manifest := releasetest.ParseImage(s.awaitResponse(ctx, applicationName, release))
	getManifest := func() error {
		_, err := remote.Head(manifest, releasetest.RegistryOptions(ctx)...)
		return err
	}
	Expect(remote.Delete(manifest, releasetest.RegistryOptions(ctx)...)).To(Succeed())
	Expect(getManifest()).NotTo(Succeed())
	requestCheck(ctx, s.image)
	pollUntil(getManifest).Should(Succeed())
	cluster.DeleteAndWait(ctx, s.listLivePods(applicationName)[0].Pod.DeepCopy())
	s.awaitResponse(ctx, applicationName, release)
}

// listOutdatedImages returns the names of the namespace's PackageImages that `outdated -A` lists.
func listOutdatedImages(ctx context.Context, namespace string) []string {
	output := kit.Run(ctx, projectDir+"/bin/kubectl-buildermgr", "outdated", "-A", "-o", "json")
	var entries []struct{ Namespace, Kind, Name string }
	Expect(json.Unmarshal([]byte(output), &entries)).To(Succeed(), output)
	var names []string
	for _, entry := range entries {
		if entry.Namespace == namespace && entry.Kind == "PackageImage" {
			names = append(names, entry.Name)
		}
	}
	return names
}
