package controllers

import (
	"context"
	"errors"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// The indexes of Packages.
const (
	// By the name of their Environment: all, and those that need a single-use pod.
	environmentIndex = "environment"
	isolatedInIndex  = "isolatedIn"
	// By the group of their deployment.
	deploymentIndex = "deployment"
	// By how they have fared with a builder.
	trialIndex = "trial"
	// By the group of the archive that they offer for reuse.
	resultIndex = "result"
)

// The indexes of objects that name a Package.
const (
	// Running PackageBuilds and PackageImages, by that name.
	packageIndex = "package"
	// Functions, by the group of that name.
	packageGroupIndex = "packageGroup"
)

var packageIndexes = map[string]func(*fissionv1.Package) (value string, filed bool){
	environmentIndex: func(pkg *fissionv1.Package) (string, bool) { return pkg.Spec.Environment.Name, true },
	isolatedInIndex:  isolatedIn,
	deploymentIndex: func(pkg *fissionv1.Package) (string, bool) {
		return groupOf(plan.LocationOf(pkg.Spec.Deployment)), !pkg.Spec.Deployment.IsEmpty()
	},
	trialIndex: trialOf,
	resultIndex: func(pkg *fissionv1.Package) (string, bool) {
		result, offered := plan.ReusableOf(pkg)
		return groupOf(result.Recipe, result.Content), offered
	},
}

// IndexPackages adds the indexes that the Package and Environment reconcilers read.
func IndexPackages(ctx context.Context, indexer client.FieldIndexer) (err error) {
	for name, valueOf := range packageIndexes {
		err = errors.Join(err, indexer.IndexField(ctx, &fissionv1.Package{}, name, func(pkg client.Object) []string {
			return oneIf(valueOf(pkg.(*fissionv1.Package)))
		}))
	}
	return err
}

// packagesBy lists the cache's own Packages, which must not be changed. A limit of zero means all.
func packagesBy(ctx context.Context, cache client.Reader, namespace, index, value string, limit int64) []fissionv1.Package {
	packages := &fissionv1.PackageList{}
	if err := cache.List(ctx, packages, client.InNamespace(namespace), client.MatchingFields{index: value}, client.Limit(limit),
		client.UnsafeDisableDeepCopy); err != nil && ctx.Err() == nil {
		ctrl.LoggerFrom(ctx).Error(err, "Could not list Packages", "index", index)
	}
	return packages.Items
}

func trialOf(pkg *fissionv1.Package) (string, bool) {
	record, _ := plan.RecordOf(pkg)
	builder, result := record.Trial()
	return trialKey(record.Key.Environment, builder, result), builder != ""
}

// groupOf files an object under one of 256 values, and a lookup compares the few that share one.
// An index with a value for each object would take a quarter of the manager's heap.
func groupOf(parts ...string) string { return digest.Of(parts...)[:2] }

// mostInGroup bounds a lookup. A group that is larger consists almost wholly of Packages with the same value, and any of those will do.
const mostInGroup = 500

func trialKey(environment, builderID string, result build.TrialResult) string {
	return environment + "/" + builderID + "/" + string(result)
}

func oneIf(value string, present bool) []string {
	if !present {
		return nil
	}
	return []string{value}
}

func isolatedIn(pkg *fissionv1.Package) (environment string, isolated bool) {
	return pkg.Spec.Environment.Name, !plan.IsCrossNamespace(pkg) && options.OfPackage(pkg.Annotations).Isolated
}
