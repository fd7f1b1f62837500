package run

import (
	"fmt"

	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/deliver"
)

// Baseline describes the archive that a run's output is compared with. It need not be in storage.
type Baseline struct {
	// SHA256 is empty if there is no such archive, or it is an image.
	SHA256 string
	// Manifest is nil for an archive of 0.2.0, and BuilderLanguage is empty if it is unknown.
	Manifest        *artifact.Manifest
	BuilderLanguage string
}

// readManifest sets outcome.Manifest, and outcome.HasPreviousFiles if collected differs from the baseline only by its manifest.
// In that case a baseline without a manifest stays as it is: the manifest is removed from collected, so that no workload restarts.
func (j *job) readManifest(collected *deliver.Archive, outcome *build.Outcome) error {
	manifest, err := artifact.ReadManifest(collected.File, collected.Size)
	if err != nil {
		return err
	}
	outcome.Manifest = manifest
	baseline := j.Baseline
	if j.Request.KeepArchive || baseline.SHA256 == "" || baseline.SHA256 == collected.SHA256 || manifest.Equal(baseline.Manifest) {
		return nil
	}
	checksum, err := artifact.ComputeChecksum(collected.File, collected.Size, baseline.Manifest)
	if err != nil || checksum != baseline.SHA256 {
		return err
	}
	outcome.HasPreviousFiles = true
	if baseline.Manifest != nil || j.changesLanguage() {
		return nil
	}
	collected.Size, err = artifact.RemoveManifest(collected.File, collected.Size)
	if err != nil {
		return fmt.Errorf("removing the manifest: %w", err)
	}
	collected.SHA256, outcome.Manifest = checksum, nil
	return nil
}

// changesLanguage reports whether the language inferred for the baseline is wrong for this run's output, which then needs its manifest.
func (j *job) changesLanguage() bool {
	previous := artifact.InferLanguage(j.Baseline.BuilderLanguage)
	return previous != "" && previous != artifact.InferLanguage(j.Pod.Builder.Language)
}

// mayReuse is false if only one of result and the baseline has a manifest. Only a run then shows whether they have the same files.
func (j *job) mayReuse(result build.Reusable) bool {
	baseline := j.Baseline
	return baseline.SHA256 == "" || baseline.SHA256 == result.Archive.Checksum.Sum || (baseline.Manifest == nil) == (result.Manifest == nil)
}
