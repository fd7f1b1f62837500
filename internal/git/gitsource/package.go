// Package gitsource works out a GitSource's Package and status from what package follow has found.
package gitsource

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/git/follow"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// FieldOwner differs from the operator's usual one, whose fields are taken to be deployment archives.
const FieldOwner = "builder-manager-git"

// requests act when their value changes. Users may also set them on the Package, so they are passed on once and not enforced.
var requests = []string{v1alpha1.RebuildAnnotation, v1alpha1.CancelAnnotation, v1alpha1.RollbackAnnotation}

// derived are written on the Package from what is in the repository.
var derived = []string{
	v1alpha1.CommitAnnotation, v1alpha1.RefAnnotation, v1alpha1.WorkDirAnnotation, v1alpha1.LeftOutAnnotation, v1alpha1.GitSourceAnnotation,
}

// packageOptions picks the annotations that are meant for the Package. Unreadable ones are among them, so that it refuses to build.
func packageOptions(source *v1alpha1.GitSource) (picked map[string]string, problems options.Problems) {
	picked = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(source.Annotations)) {
		if !fissionv1.IsOption(key) || key == v1alpha1.CheckNowAnnotation {
			continue
		}
		if unknown := options.OfPackage(map[string]string{key: ""}).Problems.Unknown; len(unknown) > 0 {
			problems.Unknown = append(problems.Unknown, strings.Replace(unknown[0], "of a Package", "of a GitSource", 1))
		} else if slices.Contains(derived, key) {
			problems.Unknown = append(problems.Unknown, key+" is not an annotation of a GitSource, and has no effect")
		} else if value := source.Annotations[key]; value != "" {
			picked[key] = value
		}
	}
	problems.Invalid = options.OfPackage(picked).Problems.Invalid
	return picked, problems
}

// DesiredPackage is the source's Package, with no deployment. It is nil unless the archive is of the files that the
// spec now asks for: a new command must not run on the old folder.
func DesiredPackage(source *v1alpha1.GitSource, fetched follow.Fetched) *fissionv1.Package {
	archive := fetched.Source
	if archive.URL == "" || archive.Selection != follow.SelectionOf(source) {
		return nil
	}
	annotations := map[string]string{
		v1alpha1.KeepServingAnnotation: "true", v1alpha1.CommitAnnotation: archive.Origin, v1alpha1.RefAnnotation: fetched.FullRef(),
		v1alpha1.WorkDirAnnotation: follow.WorkDirOf(source), v1alpha1.LeftOutAnnotation: archive.LeftOut,
	}
	maps.DeleteFunc(annotations, func(_, value string) bool { return value == "" })
	picked, _ := packageOptions(source)
	maps.Copy(annotations, picked)
	if source.Spec.AutoUpdate != nil {
		annotations[v1alpha1.AutoUpdateAnnotation] = strconv.FormatBool(*source.Spec.AutoUpdate)
	}
	if secret := source.Spec.RegistryAuthSecretRef; secret != nil {
		annotations[v1alpha1.RegistrySecretAnnotation] = secret.Name
	}
	return &fissionv1.Package{
		ObjectMeta: metav1.ObjectMeta{Namespace: source.Namespace, Name: source.Name, Annotations: annotations},
		Spec: fissionv1.PackageSpec{
			Environment:  fissionv1.EnvironmentReference{Namespace: source.Namespace, Name: source.Spec.Environment},
			Source:       fissionv1.URLArchive(archive.URL, archive.SHA256),
			BuildCommand: source.Spec.BuildCommand,
		},
	}
}

// Forwarded is the value of status.forwarded once the Package is as desired.
func Forwarded(desired *fissionv1.Package) map[string]string {
	forwarded := map[string]string{}
	for _, key := range requests {
		if value := desired.Annotations[key]; value != "" {
			forwarded[key] = digest.Of(value)
		}
	}
	return forwarded
}

// SpecMatches compares all of the spec that a GitSource owns.
func SpecMatches(current, desired *fissionv1.Package) bool {
	have, want := &current.Spec, &desired.Spec
	return have.Environment == want.Environment && have.BuildCommand == want.BuildCommand &&
		have.Source.URL == want.Source.URL && have.Source.Checksum == want.Source.Checksum && have.Source.Type == want.Source.Type &&
		have.Source.OCI == nil && have.Source.LiteralSum() == ""
}

// packagePatch is a merge patch, in which null removes a field.
type packagePatch struct {
	Metadata struct {
		ResourceVersion string             `json:"resourceVersion"`
		Annotations     map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		Environment  fissionv1.EnvironmentReference `json:"environment"`
		BuildCommand *string                        `json:"buildcmd"`
		Source       struct {
			fissionv1.Archive
			Literal *struct{} `json:"literal"`
			OCI     *struct{} `json:"oci"`
		} `json:"source"`
	} `json:"spec"`
}

// PackagePatch is the merge patch that makes current as desired, or nil if it is.
func PackagePatch(current, desired *fissionv1.Package, forwarded map[string]string) ([]byte, error) {
	changes := map[string]*string{}
	for key := range current.Annotations {
		if _, wanted := desired.Annotations[key]; !wanted && fissionv1.IsOption(key) && !slices.Contains(requests, key) &&
			key != v1alpha1.GitSourceAnnotation {
			changes[key] = nil
		}
	}
	for key, value := range desired.Annotations {
		if current.Annotations[key] != value && forwarded[key] != digest.Of(value) {
			changes[key] = &value
		}
	}
	if len(changes) == 0 && SpecMatches(current, desired) {
		return nil, nil
	}
	var patch packagePatch
	patch.Metadata.ResourceVersion, patch.Metadata.Annotations = current.ResourceVersion, changes
	patch.Spec.Environment, patch.Spec.Source.Archive = desired.Spec.Environment, desired.Spec.Source
	if desired.Spec.BuildCommand != "" {
		patch.Spec.BuildCommand = &desired.Spec.BuildCommand
	}
	return json.Marshal(patch)
}
