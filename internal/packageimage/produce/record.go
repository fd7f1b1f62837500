package produce

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// buildInfo says where an archive is and how it was built. A field is zero if it is unknown.
type buildInfo struct {
	plan.Provenance
	archive fissionv1.Archive
}

// getManifest returns the manifest for an archive that has none of its own.
func (b buildInfo) getManifest() artifact.Manifest {
	if b.Manifest != nil {
		return *b.Manifest
	}
	return artifact.Manifest{Language: b.Language()}
}

// listBuilds returns the archives of the Package and its record, the most recent first. An archive may appear twice.
func listBuilds(pkg *fissionv1.Package) []buildInfo {
	record, _ := plan.RecordOf(pkg)
	archives := []fissionv1.Archive{pkg.Spec.Deployment}
	if record.Published != nil {
		archives = append(archives, record.Published.Archive)
	}
	for _, earlier := range slices.Backward(record.Earlier) {
		archives = append(archives, earlier.Archive)
	}
	var builds []buildInfo
	for _, archive := range archives {
		if !archive.IsEmpty() {
			builds = append(builds, buildInfo{Provenance: plan.FindProvenance(pkg, archive), archive: archive})
		}
	}
	return builds
}

// findBuild returns the zero buildInfo if the Package no longer has the archive with that ArchiveID.
func findBuild(pkg *fissionv1.Package, archiveID string) buildInfo {
	for _, build := range listBuilds(pkg) {
		if packageimage.ArchiveID(build.archive) == archiveID {
			return build
		}
	}
	return buildInfo{}
}

// waitForRecord returns a version of pkg whose record describes the archive, if that is its spec.deployment.
// A build writes spec.deployment before the record, which has the commit and the builder.
func (p *Producer) waitForRecord(ctx context.Context, pkg *fissionv1.Package, archiveID string) (*fissionv1.Package, error) {
	const interval, timeout = 50 * time.Millisecond, 10 * time.Second
	if !isRecordPending(pkg, archiveID) {
		return pkg, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var live *fissionv1.Package
	delay := wait.Backoff{Duration: interval, Factor: 2, Steps: 5}.DelayFunc()
	err := delay.Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		live = &fissionv1.Package{}
		err := p.Logins.Live.Get(ctx, client.ObjectKeyFromObject(pkg), live)
		if err != nil {
			return false, fmt.Errorf("reading the Package: %w", err)
		}
		return !isRecordPending(live, archiveID), nil
	})
	if err != nil {
		return nil, cause.Transient(v1alpha1.NoArchiveReason,
			"The status of Package %s does not describe its archive yet (%v). See: kubectl buildermgr why %[1]s", pkg.Name, err)
	}
	return live, nil
}

func isRecordPending(pkg *fissionv1.Package, archiveID string) bool {
	return packageimage.ArchiveID(pkg.Spec.Deployment) == archiveID && plan.IsPublishing(pkg)
}
