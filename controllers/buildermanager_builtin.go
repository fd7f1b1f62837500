package controllers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/builder/objects"
	"github.com/buildermgr/builder-manager/internal/builder/workload"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/install/discover"
	"github.com/buildermgr/builder-manager/internal/install/platform"
	"github.com/buildermgr/builder-manager/internal/install/storagepod"
)

// keepBuiltin runs the built-in storage if it is needed, or if it ran before and may hold archives that Packages point to.
func (s *storages) keepBuiltin(ctx context.Context, volume v1alpha1.StorageSpec, fission *discover.Fission, state *platform.State,
	needed bool,
) (cause.Cause, error) {
	if !s.Config.Storage.Builtin {
		return cause.New(v1alpha1.NoStorageReason,
			"This install runs no storage of its own (BUILDERMGR_BUILTIN_STORAGE is false). Set spec.storage.mode to Fission."), nil
	}
	observed, err := storageObject[appsv1.Deployment](ctx, s, s.cache)
	if needed = needed || observed != nil || s.hadBucket; err == nil && !needed {
		needed, err = s.mayHoldArchives(ctx)
	}
	if err != nil || !needed {
		return cause.Cause{}, err
	}
	spec := &storagepod.Spec{
		Namespace: s.Config.Namespace, Image: s.Config.Image, PullSecrets: s.Config.ImagePullSecrets, Volume: volume,
		MaxArchiveMiB: s.Config.Storage.MaxArchiveMiB, Unsigned: fission.Signing.Off, ForCLI: !fission.HasStorage, ProxyEnv: s.Config.ProxyEnv,
	}
	if volume.Ephemeral && volume.Size != nil { // or only the node's disk would end it
		spec.Capacity = volume.Size.Value()
	}
	if spec.Cluster, err = s.getIdentityName(ctx); err != nil {
		return cause.Cause{}, err
	}
	if spec.Policy, err = policyOf(ctx, s, spec.Namespace); err != nil {
		return cause.Cause{}, err
	}
	if spec.Keys, err = s.keepKeys(ctx, fission.Signing); err != nil {
		return objects.Explain(err)
	}
	if state.Builtin, err = s.builtin.with(storagepod.URL(spec.Namespace), spec.Keys[storagepod.OwnKey]); err != nil {
		return cause.Cause{}, err
	}
	if spec.Moving, err = s.followMove(ctx, spec, state.Builtin); err != nil {
		return cause.Cause{}, err
	}
	s.moving = spec.Moving
	volumeObstacle, err := s.keepClaim(ctx, spec)
	if err != nil {
		return cause.Cause{}, err
	}
	podObstacle, err := s.keepPod(ctx, spec, observed)
	return cmp.Or(volumeObstacle, podObstacle), err
}

// getIdentityName returns the identity with which the built-in storage marks new archives.
func (s *storages) getIdentityName(ctx context.Context) (string, error) {
	clusterUID, err := clusterID(ctx, s)
	if err != nil {
		return "", err
	}
	identity, err := s.identity.Load(ctx)
	return identity.Name(clusterUID), err
}

// storageObject reads one of the built-in storage's objects. It is nil if there is none.
func storageObject[T any, P objects.Pointer[T]](ctx context.Context, s *storages, reader client.Reader) (P, error) {
	object := P(new(T))
	if err := reader.Get(ctx, types.NamespacedName{Namespace: s.Config.Namespace, Name: storagepod.Name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

func (s *storages) keepKeys(ctx context.Context, signing discover.Signing) (map[string][]byte, error) {
	secret, err := storageObject[corev1.Secret](ctx, s, s.Live)
	if err != nil {
		return nil, err
	}
	keys := map[string][]byte{storagepod.FissionKey: signing.Key, storagepod.FissionOldKey: signing.OldKey}
	if secret != nil && signing.KeyIsMissing() { // function pods still sign with these
		maps.Copy(keys, secret.Data)
	}
	maps.DeleteFunc(keys, func(_ string, key []byte) bool { return len(key) == 0 })
	keys[storagepod.OwnKey] = []byte(rand.Text() + rand.Text())
	if secret == nil {
		return keys, s.Create(ctx, &corev1.Secret{ObjectMeta: storagepod.Meta(s.Config.Namespace), Data: keys})
	}
	if own := secret.Data[storagepod.OwnKey]; len(own) > 0 {
		keys[storagepod.OwnKey] = own
	}
	if maps.EqualFunc(keys, secret.Data, bytes.Equal) {
		return keys, nil
	}
	secret.Data = keys
	return keys, s.Update(ctx, secret)
}

func (s *storages) keepClaim(ctx context.Context, spec *storagepod.Spec) (cause.Cause, error) {
	if spec.Volume.Ephemeral || spec.Volume.S3 != nil {
		return cause.Cause{}, nil
	}
	desired := spec.Claim()
	claim, err := storageObject[corev1.PersistentVolumeClaim](ctx, s, s.cache)
	switch {
	case err != nil:
		return cause.Cause{}, err
	case claim == nil:
		claim = desired
		if refusal, err := objects.Explain(s.createClaim(ctx, claim)); err != nil || !refusal.IsZero() {
			return refusal, err
		}
	case claim.Status.Phase == corev1.ClaimBound:
		s.grow(ctx, claim, desired)
		if err := s.retainVolume(ctx, claim); err != nil { // storage works all the same
			ctrl.LoggerFrom(ctx).Error(err, "Could not keep the storage volume from being deleted with its claim")
		}
		return cause.Cause{}, nil
	case claim.Spec.VolumeName == "" && claim.DeletionTimestamp == nil && storagepod.IsSuperseded(claim, desired):
		// It never held an archive, and an unbound claim cannot be changed.
		unchanged := client.Preconditions{UID: &claim.UID, ResourceVersion: &claim.ResourceVersion}
		return cause.New(v1alpha1.VolumePendingReason, "The claim is being replaced."), s.Delete(ctx, claim, unchanged)
	}
	return s.whyUnbound(ctx, claim)
}

// grow is allowed to fail: a class that cannot expand volumes leaves storage working as it was.
func (s *storages) grow(ctx context.Context, claim, desired *corev1.PersistentVolumeClaim) {
	size := *desired.Spec.Resources.Requests.Storage()
	if size.Cmp(*claim.Spec.Resources.Requests.Storage()) <= 0 || size.Equal(s.refusedSize) {
		return
	}
	before := claim.DeepCopy()
	claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
	if err := s.Patch(ctx, claim, client.MergeFrom(before)); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not grow the storage volume", "size", size.String())
		if apierrors.IsForbidden(err) {
			s.refusedSize = size
		}
	}
}

func (s *storages) whyUnbound(ctx context.Context, claim *corev1.PersistentVolumeClaim) (cause.Cause, error) {
	const waysOut = "Set spec.storage.storageClassName to a class that exists, mark a StorageClass as the default, " +
		"create a PersistentVolume for the claim, or, for a trial, set spec.storage.ephemeral to true."
	classes := &storagev1.StorageClassList{}
	if err := s.Live.List(ctx, classes); err != nil {
		return cause.Cause{}, err
	}
	class := *cmp.Or(claim.Spec.StorageClassName, new(""))
	switch {
	case class == "":
		return cause.New(v1alpha1.NoStorageClassReason, "The cluster has no default storage class for the archives' volume. %s", waysOut), nil
	case !slices.ContainsFunc(classes.Items, func(c storagev1.StorageClass) bool { return c.Name == class }):
		return cause.New(v1alpha1.NoStorageClassReason, "The storage class %q does not exist. %s", class, waysOut), nil
	}
	return cause.New(v1alpha1.VolumePendingReason, "Waiting for a volume of class %q for the claim %s/%s. %s",
		class, claim.Namespace, claim.Name, s.LastWarning(ctx, claim)), nil
}

func (s *storages) keepPod(ctx context.Context, spec *storagepod.Spec, observed *appsv1.Deployment) (cause.Cause, error) {
	inOwnNamespace := func(metav1.Object) bool { return true }
	observedService, err := storageObject[corev1.Service](ctx, s, s.cache)
	if err != nil {
		return cause.Cause{}, err
	}
	service, deployment := spec.Service(), spec.Deployment()
	if _, refusal, err := objects.Ensure(ctx, s.API, service, observedService, inOwnNamespace, func(live *corev1.Service) bool {
		_, labelled := live.Labels[storagepod.CLILabel]
		if !spec.ForCLI {
			delete(live.Labels, storagepod.CLILabel)
		}
		return workload.RepairService(live, service) || labelled != spec.ForCLI
	}); err != nil || !refusal.IsZero() {
		return refusal, err
	}
	live, refusal, err := objects.Ensure(ctx, s.API, deployment, observed, inOwnNamespace,
		func(live *appsv1.Deployment) bool { return workload.RepairDeployment(live, deployment) })
	if err != nil || !refusal.IsZero() || live.Status.ReadyReplicas > 0 {
		return refusal, err
	}
	pods := &corev1.PodList{}
	if err := s.Live.List(ctx, pods, client.InNamespace(spec.Namespace), client.MatchingLabels(storagepod.Selector())); err != nil {
		return cause.Cause{}, err
	}
	if obstacle := s.Diagnose(ctx, live, workload.PodsOf(live, pods.Items)); !obstacle.IsZero() {
		return cause.New(v1alpha1.StorageUnavailableReason, "The storage pod does not start. %s", obstacle.Message), nil
	}
	return cause.New(v1alpha1.StorageStartingReason, "The storage pod is starting."), nil
}
