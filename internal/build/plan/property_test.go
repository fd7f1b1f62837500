package plan_test

import (
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// events draw from few values, so that a change is often undone by a later one.
var events = map[string]func(*rapid.T, *model){
	"source": func(t *rapid.T, m *model) { m.setSource(oneOf(t, "content", "two", "one"), oneOf(t, "zipping", 0, 1)) },
	"command": func(t *rapid.T, m *model) {
		m.edit(func(spec *fissionv1.PackageSpec) { spec.BuildCommand = oneOf(t, "to", "make", "") })
	},
	"other Environment": func(t *rapid.T, m *model) {
		m.edit(func(spec *fissionv1.PackageSpec) { spec.Environment.Name = oneOf(t, "to", "b", "a") })
	},
	"Environment's spec": func(t *rapid.T, m *model) {
		m.editEnvironment(func(env *environment) {
			env.Spec.Builder.Command, env.Spec.KeepArchive = oneOf(t, "command", "make", ""), oneOf(t, "keeparchive", false, true)
		})
	},
	"Environment deleted or back": func(_ *rapid.T, m *model) { m.editEnvironment(func(env *environment) { env.deleted = !env.deleted }) },
	"builder":                     func(t *rapid.T, m *model) { m.setBuilder(oneOf(t, "to", 2, 3, 1)) },

	"deployment emptied":  func(_ *rapid.T, m *model) { m.setDeployment(fissionv1.Archive{}) },
	"deployment set back": func(t *rapid.T, m *model) { m.setBack(oneOf(t, "age", 1, 0, 2)) },
	"deployment supplied": func(_ *rapid.T, m *model) { m.supply() },

	"pending":  func(_ *rapid.T, m *model) { m.writePending() },
	"rebuild":  func(_ *rapid.T, m *model) { m.rebuild() },
	"cancel":   func(_ *rapid.T, m *model) { m.cancel() },
	"rollback": func(t *rapid.T, m *model) { m.rollBack(oneOf(t, "to", "previous", "1", "2")) },
	"keep-serving": func(t *rapid.T, m *model) {
		m.annotate(v1alpha1.KeepServingAnnotation, oneOf(t, "to", "true", "false", ""))
	},
	"auto-update": func(t *rapid.T, m *model) { m.annotate(v1alpha1.AutoUpdateAnnotation, oneOf(t, "to", "false", "true")) },
	"bad annotation": func(t *rapid.T, m *model) {
		m.touch()
		m.annotate(v1alpha1.BuildTimeoutAnnotation, oneOf(t, "to", "soon", ""))
	},

	"status wiped":  func(_ *rapid.T, m *model) { m.wipeStatus() },
	"restored":      func(_ *rapid.T, m *model) { m.restore() },
	"archives lost": func(_ *rapid.T, m *model) { m.loseArchives() },
	"archives back": func(_ *rapid.T, m *model) { m.restoreArchives() },

	"storage down or up": func(_ *rapid.T, m *model) { m.storageDown = !m.storageDown },
	"builder down or up": func(_ *rapid.T, m *model) { m.builderDown = !m.builderDown },
	"crash":              func(_ *rapid.T, m *model) { m.crash() },
	"a long pause": func(t *rapid.T, m *model) {
		m.finish(drawResult(t))
		m.now = m.now.Add(time.Minute)
		m.prune()
	},
	"time passes, pruner runs": func(t *rapid.T, m *model) {
		m.now = m.now.Add(oneOf(t, "time", time.Minute, time.Second, 3*time.Second, 31*time.Second))
		m.prune()
	},
	"rest": func(t *rapid.T, m *model) { m.settle(drawResult(t)) },
}

func drawResult(t *rapid.T) result { return oneOf(t, "result", good, good, good, bad, transient) }

// operate lets the operator and the builder take a few steps, any of which may be stale or cut short.
func operate(t *rapid.T, m *model) {
	faults := func() (lag, writesLeft int) {
		return oneOf(t, "lag", 0, 0, 0, 0, 1, 3), oneOf(t, "writes before a crash", noCrash, noCrash, noCrash, 1, 0, 2)
	}
	for _, step := range oneOf(t, "steps", "", "p", "pr", "prp", "prp.f", "rp", "rp.f", ".f", "prprp") {
		switch step {
		case 'p':
			m.reconcile(faults())
		case 'f':
			m.reconcileFunction(faults())
		case 'r':
			m.finish(drawResult(t))
		case '.':
			m.now = m.now.Add(2 * time.Second)
		}
	}
}

func anyHistory(t *rapid.T) {
	m := newModel(NewWithT(t))
	switch oneOf(t, "origin", "source", "Fission", "deployment") {
	case "Fission":
		m.builtByFission()
	case "deployment":
		m.versions[0].Spec.Deployment.URL = "http://elsewhere/0"
	}
	m.reconcile(0, noCrash)
	m.reconcileFunction(0, noCrash)

	// Each history has a few kinds of event only, which reaches corners that an even mix of all would not.
	kinds := rapid.Permutation(slices.Sorted(maps.Keys(events))).Draw(t, "kinds")
	kinds = kinds[:oneOf(t, "how many kinds", 3, 5, 8, len(kinds))]
	t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
		events[oneOf(t, "event", kinds...)](t, m)
		operate(t, m)
	}})
	m.settle(drawResult(t))
}

// To search further: go test ./internal/build/plan -run History -rapid.checks=100000 -rapid.seed=2
func TestEveryHistoryKeepsTheInvariants(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			NewWithT(t).Expect(f.Value.Set(value)).To(Succeed())
		}
	}
	rapid.Check(t, anyHistory)
}
