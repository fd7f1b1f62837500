//go:build e2e

package chaos_test

import (
	"context"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/test/kit"
)

// causeDisaster takes turns between a restore and a lost volume. Builds go on meanwhile.
func (r *run) causeDisaster(ctx context.Context) {
	if r.disasters++; r.disasters%2 == 1 {
		r.restoreNamespace(ctx, r.namespaces[r.random.IntN(len(r.namespaces))])
	} else {
		r.loseVolume(ctx)
	}
}

// restoreNamespace takes its Environments and Packages through a backup with no status, and puts them back in any order.
// Each Package must then be built again automatically.
func (r *run) restoreNamespace(ctx context.Context, namespace string) {
	GinkgoWriter.Printf("after %d builds: restoring %s\n", r.ended, namespace)
	r.caused["restores"]++
	var objects []client.Object
	for _, s := range r.subjects {
		if s.env.Namespace != namespace {
			continue
		}
		if objects = append(objects, s.pkg); !slices.Contains(objects, client.Object(s.env)) {
			objects = append(objects, s.env)
		}
		s.ask()
	}
	backups := map[client.Object]kit.Backup{}
	for _, object := range objects {
		backups[object] = r.BackUp(ctx, object)
	}
	r.DeleteAndWait(ctx, objects...)
	r.random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
	for _, object := range objects {
		r.Restore(ctx, backups[object], namespace, object)
	}
}

// loseVolume waits, with no request, until each Package has an archive again or says that it has none.
// Then the users whose sources were on the volume bring new ones.
func (r *run) loseVolume(ctx context.Context) {
	GinkgoWriter.Printf("after %d builds: losing the volume\n", r.ended)
	r.caused["lost volumes"]++
	r.LoseVolume(ctx)
	r.storage = new(r.BuiltinStorage(ctx, kit.OperatorNamespace))
	deadline := time.Now().Add(stepTimeout)
	for _, s := range r.subjects {
		buildable := !s.fails && s.pkg.Spec.Source.URL == ""
		for !r.hasMetLoss(ctx, s, buildable) {
			if time.Sleep(tick); time.Now().After(deadline) {
				r.fault(lost, "after the volume was lost, %s", s.state())
				break
			}
		}
		if s.open, s.lastSum = false, s.pkg.Spec.Deployment.Checksum.Sum; !buildable {
			r.edit(ctx, s)
			s.ask()
		}
	}
}

func (r *run) hasMetLoss(ctx context.Context, s *subject, buildable bool) bool {
	Expect(r.Refresh(ctx, s.pkg)).To(Succeed())
	if !s.hasEnded() {
		return false
	}
	if !buildable && meta.IsStatusConditionFalse(s.pkg.Status.Conditions, fissionv1.ReadyCondition) {
		r.checked["Packages that a lost volume left not Ready"]++
		return true
	}
	id, stored := storage.ReferencedID(s.pkg.Spec.Deployment.URL)
	if !stored {
		return false
	}
	exists, err := r.storage.Exists(ctx, s.env.Namespace, id)
	Expect(err).NotTo(HaveOccurred())
	if exists {
		r.checked["archives rebuilt after a lost volume"]++
		r.checkArchive(ctx, s)
	}
	return exists
}
