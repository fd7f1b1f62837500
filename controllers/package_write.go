package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/informers"
)

// packageWriter makes one pass's writes to a Package.
type packageWriter struct {
	*PackageReconciler
	pkg *fissionv1.Package
	// source is as the API server last sent it, with the literal that the cache drops.
	source fissionv1.Archive
}

// write patches the spec and then the status, and returns the source.
func (r *PackageReconciler) write(ctx context.Context, pkg *fissionv1.Package, decision *plan.Decision) (fissionv1.Archive, error) {
	w, before := &packageWriter{r, pkg, pkg.Spec.Source}, meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition)
	if decision.Deployment != nil {
		if err := w.writeDeployment(ctx, decision.Deployment); err != nil {
			r.announceRefusedWrite(pkg, err)
			return w.source, fmt.Errorf("publishing the archive: %w", err)
		}
		if decision.Ended != nil { // the archive is published, so the history is written beside the status
			r.RecordRun(pkg, decision.Ended, r.inputs.get(client.ObjectKeyFromObject(pkg)))
		}
	}
	conditions, changed, err := decision.Conditions(w.pkg, time.Now())
	if err != nil || !changed {
		return w.source, err
	}
	if err := w.writeStatusThatFits(ctx, decision.Record.BuildStatus(), conditions, decision.Log); err != nil {
		return w.source, fmt.Errorf("writing the status: %w", err)
	}
	if before == nil || before.Reason != decision.Cause.Reason {
		r.announce(ctx, pkg, decision)
	}
	r.announceRollback(pkg, conditions)
	return w.source, nil
}

func (w *packageWriter) send(patch func(reply *fissionv1.Package) error) error {
	reply := &fissionv1.Package{}
	reply.Namespace, reply.Name, reply.ResourceVersion = w.pkg.Namespace, w.pkg.Name, w.pkg.ResourceVersion
	if err := patch(reply); err != nil {
		return err
	}
	w.source, w.pkg = reply.Spec.Source, reply
	informers.TrimPackage(reply)
	w.written.set(client.ObjectKeyFromObject(reply), reply)
	return nil
}

func (w *packageWriter) writeDeployment(ctx context.Context, archive *fissionv1.Archive) error {
	patch := func(reply *fissionv1.Package) error {
		// The cache drops what is large, so the patch is made from an archive that has every field, and removes those that are not set.
		before := reply.DeepCopy()
		before.Spec.Deployment = fissionv1.Archive{
			Type: "?", URL: "?", Literal: []byte("?"), Checksum: fissionv1.Checksum{Type: "?", Sum: "?"},
			OCI: &fissionv1.OCIArchive{Image: "?", Digest: "?", SubPath: "?", ImagePullSecrets: []fissionv1.PullSecret{{}}},
		}
		reply.Spec.Deployment = *archive.DeepCopy()
		return w.Patch(ctx, reply, patchFrom(before))
	}
	err := w.send(patch)
	if isTooLarge(err) { // the last build's log is about to be replaced anyway
		if err = w.writeStatus(ctx, w.pkg.Status.BuildStatus, w.pkg.Status.Conditions, new("")); err == nil {
			err = w.send(patch)
		}
	}
	return err
}

func (w *packageWriter) writeStatus(ctx context.Context, status fissionv1.BuildStatus, conditions []metav1.Condition, log *string) error {
	return w.send(func(reply *fissionv1.Package) error {
		before := reply.DeepCopy()
		reply.Status = fissionv1.PackageStatus{
			BuildStatus: status, LastUpdateTimestamp: new(metav1.Now()), Conditions: slices.Clone(conditions), ContentHash: w.pkg.Status.ContentHash,
		}
		if log != nil { // the cache drops it, so it is taken to differ
			before.Status.BuildLog, reply.Status.BuildLog = *log+"?", *log
		}
		// Fission's CRDs up to v1.27 drop contentHash, and would warn of it on every write.
		return w.Status().Patch(ctx, reply, patchFrom(before), client.FieldValidation(metav1.FieldValidationIgnore))
	})
}

// writeStatusThatFits shortens the log until the Package fits into etcd, whose limit only its answer tells.
func (w *packageWriter) writeStatusThatFits(ctx context.Context, status fissionv1.BuildStatus, conditions []metav1.Condition, log *string,
) error {
	err := w.writeStatus(ctx, status, conditions, log)
	for text := *cmp.Or(log, new(cutMark)); isTooLarge(err) && text != ""; {
		text = shortenLog(text)
		err = w.writeStatus(ctx, status, conditions, &text)
	}
	if !isTooLarge(err) {
		return err
	}
	// Without its record it cannot be built. One short condition says so, and an archive that serves goes on doing that.
	if status == fissionv1.BuildStatusPending || status == fissionv1.BuildStatusRunning {
		status = fissionv1.BuildStatusFailed
	}
	why := cause.New(v1alpha1.ObjectTooLargeReason, "The Package has no room for a status. Give its source by URL.")
	w.Events.Eventf(w.pkg, nil, corev1.EventTypeWarning, why.Reason, "Build", "%s", why.Message)
	if stored := meta.FindStatusCondition(w.pkg.Status.Conditions, v1alpha1.BuildCondition); stored != nil && stored.Reason == why.Reason &&
		stored.ObservedGeneration == w.pkg.Generation {
		return errNoRoom
	}
	conditions = nil
	cause.SetCondition(&conditions, v1alpha1.BuildCondition, new(why.Condition(v1alpha1.BuildCondition, metav1.ConditionFalse)),
		w.pkg.Generation, time.Now())
	if err := w.writeStatus(ctx, status, conditions, new("")); err != nil && !isTooLarge(err) {
		return err
	}
	return errNoRoom
}

// errNoRoom is terminal, since only an edit of the Package can help.
var errNoRoom = reconcile.TerminalError(errors.New("the Package is too large to take a status"))

const cutMark = "[... cut, so that the Package fits the API server's limit ...]\n"

// shortenLog keeps the last quarter, which tells why a build failed.
func shortenLog(log string) string {
	if len(log) < 8*len(cutMark) {
		return ""
	}
	return cutMark + strings.ToValidUTF8(log[len(log)-len(log)/4:], "")
}

// isTooLarge goes by the text, since the API server passes the refusals of etcd and its client on as internal errors.
func isTooLarge(err error) bool {
	return err != nil && (apierrors.IsRequestEntityTooLargeError(err) || strings.Contains(err.Error(), "request is too large") ||
		strings.Contains(err.Error(), "larger than max"))
}

// followMove points a Package that was restored into another namespace at the Environment there.
func (r *PackageReconciler) followMove(ctx context.Context, pkg *fissionv1.Package) error {
	moved := pkg.DeepCopy()
	moved.Spec.Environment.Namespace = pkg.Namespace
	ctrl.LoggerFrom(ctx).Info("The Package was restored from another namespace", "from", pkg.Spec.Environment.Namespace)
	return r.Patch(ctx, moved, patchFrom(pkg))
}
