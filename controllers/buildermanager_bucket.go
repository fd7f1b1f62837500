package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
	"github.com/buildermgr/builder-manager/internal/storage"
)

// followMove reports whether the claim holds archives that the bucket may lack, and notes on it when it no longer does.
func (s *storages) followMove(ctx context.Context, spec *storagepod.Spec, service *storage.Client) (moving bool, err error) {
	claim, err := storageObject[corev1.PersistentVolumeClaim](ctx, s, s.cache)
	if err != nil || claim == nil || claim.Spec.VolumeName == "" || claim.DeletionTimestamp != nil {
		return false, err
	}
	location := storagepod.Location(spec.Volume.S3)
	if claim.Annotations[storagepod.MovedAnnotation] == location {
		return false, nil
	}
	before := claim.DeepCopy()
	if location == "" { // the volume takes archives again
		delete(claim.Annotations, storagepod.MovedAnnotation)
		return false, s.Patch(ctx, claim, client.MergeFrom(before))
	}
	if infoOf(ctx, service).MovedTo != location {
		return true, nil
	}
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagepod.MovedAnnotation, location)
	return true, s.Patch(ctx, claim, client.MergeFrom(before)) // its event brings the pass that lets the volume go
}

func infoOf(ctx context.Context, service *storage.Client) storage.ServerInfo {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return service.Info(ctx)
}

// withLastBucket goes on with the bucket that has the archives when the spec no longer names one.
func withLastBucket(spec v1alpha1.StorageSpec, last *v1alpha1.S3Spec) v1alpha1.StorageSpec {
	if spec.S3 == nil && !spec.LeaveBucket && last != nil {
		spec.S3, spec.Ephemeral = last, false
	}
	return spec
}
