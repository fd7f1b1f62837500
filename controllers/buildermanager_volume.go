package controllers

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/internal/install/storagepod"
)

func (s *storages) markedVolumes(ctx context.Context) ([]corev1.PersistentVolume, error) {
	volumes := &corev1.PersistentVolumeList{}
	if err := s.Live.List(ctx, volumes, client.MatchingLabels{storagepod.VolumeLabel: s.Config.Namespace}); err != nil {
		return nil, fmt.Errorf("looking for the archives' volume: %w", err)
	}
	return volumes.Items, nil
}

// retainVolume keeps the claim's volume from being deleted with the namespace, which install.yaml holds.
func (s *storages) retainVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if s.retainedFor == claim.UID {
		return nil
	}
	home, err := namespaceOf(ctx, s, s.Config.Namespace)
	if err != nil {
		return err
	}
	volume := &corev1.PersistentVolume{}
	if err := s.Live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, volume); err != nil {
		return err
	}
	before := volume.DeepCopy()
	storagepod.Retain(volume, home.Name, home.UID)
	if err := s.Patch(ctx, volume, client.MergeFrom(before)); err != nil {
		return err
	}
	marked, err := s.markedVolumes(ctx)
	for _, earlier := range marked {
		if before := earlier.DeepCopy(); earlier.Name != volume.Name && err == nil {
			delete(earlier.Labels, storagepod.VolumeLabel)
			err = s.Patch(ctx, &earlier, client.MergeFrom(before))
		}
	}
	if err == nil {
		s.retainedFor = claim.UID
	}
	return err
}

// volumeLeftBehind is that of an earlier install, whose namespace was deleted, or nil.
func (s *storages) volumeLeftBehind(ctx context.Context) (*corev1.PersistentVolume, error) {
	home, err := namespaceOf(ctx, s, s.Config.Namespace)
	if err != nil {
		return nil, err
	}
	marked, err := s.markedVolumes(ctx)
	for _, volume := range marked {
		if storagepod.IsLeftBehind(&volume, home.Name, home.UID) {
			return &volume, nil
		}
	}
	return nil, err
}

// createClaim binds the volume of an earlier install, if there is one.
func (s *storages) createClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	volume, err := s.volumeLeftBehind(ctx)
	if err != nil {
		return err
	}
	if volume != nil {
		// The cache may not show yet the claim that has just taken it.
		if existing, err := storageObject[corev1.PersistentVolumeClaim](ctx, s, s.Live); err != nil || existing != nil {
			return err
		}
		ctrl.LoggerFrom(ctx).Info("Found the archives of an earlier install", "volume", volume.Name)
		before := volume.DeepCopy()
		storagepod.Reserve(volume, claim)
		if err := s.Patch(ctx, volume, patchFrom(before)); err != nil {
			return err
		}
	}
	return s.Create(ctx, claim)
}

// mayHoldArchives reports whether an earlier install's storage has left a volume.
func (s *storages) mayHoldArchives(ctx context.Context) (bool, error) {
	claim, err := storageObject[corev1.PersistentVolumeClaim](ctx, s, s.cache)
	if err != nil || claim != nil || s.foundNoVolume {
		return claim != nil && claim.Spec.VolumeName != "" && claim.DeletionTimestamp == nil, err
	}
	volume, err := s.volumeLeftBehind(ctx)
	s.foundNoVolume = volume == nil && err == nil
	return volume != nil, err
}
