package controllers

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/settings/live"
	"github.com/buildermgr/builder-manager/internal/version"
)

func (r *BuilderManagerReconciler) writeStatus(ctx context.Context, manager *v1alpha1.BuilderManager, found *inspection) error {
	before, status, state := manager.DeepCopy(), &manager.Status, &found.state
	status.ObservedGeneration, status.Version, status.Namespace = manager.Generation, version.Version, r.Config.Namespace
	if status.Storage = (v1alpha1.StorageStatus{Mode: found.mode}); state.Storage != nil {
		status.Storage.URL = state.Storage.BaseURL()
	}
	set := func(conditionType string, condition *metav1.Condition) {
		cause.SetCondition(&status.Conditions, conditionType, condition, manager.Generation, time.Now())
	}
	setEither := func(conditionType string, obstacle, well cause.Cause) {
		set(conditionType, new(cmp.Or(obstacle, well).Condition(conditionType, cause.Status(obstacle.IsZero()))))
	}
	active := cause.New(v1alpha1.ActiveReason, "The operator builds this cluster's Packages.")
	setEither(v1alpha1.ReadyCondition, cmp.Or(found.fission.StandBy(), r.failedWatch(), state.StorageObstacle, found.settingsProblem), active)
	setEither(v1alpha1.SettingsAppliedCondition, found.settingsProblem,
		cause.New(v1alpha1.ActiveReason, "The manager runs with these settings."))
	setEither(v1alpha1.ActiveCondition, found.fission.StandBy(), active)
	setEither(v1alpha1.StorageReadyCondition, state.StorageObstacle, r.storages.healthy(found.mode, found.storage, manager.Spec.Storage))
	if functions := state.Functions; functions.Served {
		setEither(v1alpha1.FunctionsActiveCondition, cmp.Or(functions.StandBy, functions.Problem),
			cause.New(v1alpha1.ActiveReason, "The operator keeps this cluster's Knative functions up to date."))
	} else {
		set(v1alpha1.FunctionsActiveCondition, nil)
	}
	set(v1alpha1.HandoverSafeCondition, found.fission.Handover())
	set(v1alpha1.ObjectsReadableCondition, r.nameUnreadable().FalseOrAbsent(v1alpha1.ObjectsReadableCondition))
	if warning, known := r.space(ctx, found); known {
		set(v1alpha1.SpaceAvailableCondition, warning.FalseOrAbsent(v1alpha1.SpaceAvailableCondition))
	}
	if equality.Semantic.DeepEqual(before.Status, *status) {
		return nil
	}
	return r.Status().Patch(ctx, manager, patchFrom(before))
}

func settingsProblem(verdict live.Verdict) cause.Cause {
	switch {
	case verdict.Refused != nil:
		return cause.New(v1alpha1.InvalidSettingsReason, "%v. The last valid settings stay in force.", verdict.Refused)
	case len(verdict.Ignored) > 0:
		return cause.New(v1alpha1.InvalidSettingsReason, "The Secret %s has keys that are ignored: %s. It takes text for %s.",
			live.SecretName, strings.Join(verdict.Ignored, ", "), strings.Join(live.SecretKeys(), ", "))
	}
	return cause.Cause{}
}

func (r *BuilderManagerReconciler) space(ctx context.Context, found *inspection) (warning cause.Cause, known bool) {
	const patience = 2 * time.Second
	if found.mode != v1alpha1.StorageBuiltin {
		return warning, true
	}
	if !found.state.StorageObstacle.IsZero() {
		return warning, false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	space, err := found.state.Builtin.Space(ctx)
	return spaceWarning(space), err == nil
}

// failedWatch is a cause while the manager has lost sight of a kind, and so acts on nothing new of it.
func (r *BuilderManagerReconciler) failedWatch() cause.Cause {
	const lasting = 10 * time.Second
	for _, failure := range r.Stores.Failures() {
		removed := apierrors.IsNotFound(failure.Err) && failure.Kind != "Package" && failure.Kind != "Environment" // builds need only those
		if !removed && time.Since(failure.Since) > lasting {
			return cause.New(v1alpha1.WatchFailedReason, "The manager cannot watch the kind %s: %v", failure.Kind, failure.Err)
		}
	}
	return cause.Cause{}
}

// nameUnreadable gives each unreadable object one Event, and the cause that names the first few.
func (r *BuilderManagerReconciler) nameUnreadable() cause.Cause {
	const mostNamed = 5
	unreadable, named := r.Stores.Unreadable(), map[types.UID]bool{}
	var descriptions []string
	for _, object := range unreadable {
		if named[object.GetUID()] = true; !r.named[object.GetUID()] {
			r.Events.Eventf(object.Object, nil, corev1.EventTypeWarning, v1alpha1.ObjectUnreadableReason, "Read", "%s.", object.Description)
		}
		if len(descriptions) < mostNamed {
			descriptions = append(descriptions, object.Description)
		}
	}
	if r.named = named; len(unreadable) == 0 {
		return cause.Cause{}
	}
	if more := len(unreadable) - mostNamed; more > 0 {
		descriptions = append(descriptions, fmt.Sprintf("So are %d more", more))
	}
	return cause.New(v1alpha1.ObjectUnreadableReason, "%s.", strings.Join(descriptions, ". "))
}

func (s *storages) healthy(mode v1alpha1.StorageMode, inForce, written v1alpha1.StorageSpec) cause.Cause {
	switch {
	case s.moving:
		return cause.New(v1alpha1.StorageHealthyReason, "Storage answers, and is copying its volume to the bucket.")
	case mode != v1alpha1.StorageBuiltin:
	case inForce.S3 != nil && written.S3 == nil:
		return cause.New(v1alpha1.StorageHealthyReason,
			"Storage answers. It stays on the bucket %q, which has the archives. To give those up, set spec.storage.leaveBucket.", inForce.S3.Bucket)
	case inForce.S3 != nil:
		return cause.New(v1alpha1.StorageHealthyReason, "Storage answers. Every archive is in the bucket %q.", inForce.S3.Bucket)
	case inForce.Ephemeral:
		return cause.New(v1alpha1.StorageHealthyReason, "Storage answers. It is ephemeral: archives are lost with its pod.")
	}
	return cause.New(v1alpha1.StorageHealthyReason, "Storage answers.")
}

func showNotReady(ctx context.Context, api client.Client, manager *v1alpha1.BuilderManager, why cause.Cause) error {
	before := manager.DeepCopy()
	if !cause.SetCondition(&manager.Status.Conditions, v1alpha1.ReadyCondition, why.FalseOrAbsent(v1alpha1.ReadyCondition),
		manager.Generation, time.Now()) {
		return nil
	}
	return api.Status().Patch(ctx, manager, patchFrom(before))
}
