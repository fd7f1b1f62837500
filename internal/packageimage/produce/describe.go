package produce

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/oci"
	"github.com/buildermgr/builder-manager/internal/packageimage"
	"github.com/buildermgr/builder-manager/internal/packageimage/content"
)

// imageExists sends one HEAD request for image, with the credentials that push it.
func (p *Producer) imageExists(ctx context.Context, query packageimage.BaseQuery, image string) (exists bool, err error) {
	err = p.getDestination(query, oci.TrimReference(image)).Check(ctx, func(access oci.Access) error {
		exists, err = oci.Exists(ctx, image, access)
		return err
	})
	return exists, err
}

// describe reads a release back from the registry. It returns nil unless image names, by digest, an image in spec.Repository
// that a PackageImage pushed with provenance. The release's Content.Key is that of a goal with no Token.
func (p *Producer) describe(ctx context.Context, query packageimage.BaseQuery, spec v1alpha1.PackageImageSpec, image string,
) (release *v1alpha1.ImageRelease, err error) {
	_, nameErr := name.NewDigest(image)
	if nameErr != nil || !strings.HasPrefix(image, spec.Repository+"@") {
		return nil, nil
	}
	err = p.getDestination(query, spec.Repository).Check(ctx, func(access oci.Access) error {
		release, err = p.readRelease(ctx, query, spec, image, access)
		return err
	})
	if errors.Is(err, oci.ErrNotFound) || errors.Is(err, oci.ErrTooLarge) || errors.Is(err, content.ErrForeignImage) {
		return nil, nil
	}
	return release, err
}

func (p *Producer) readRelease(ctx context.Context, query packageimage.BaseQuery, spec v1alpha1.PackageImageSpec, image string,
	access oci.Access,
) (*v1alpha1.ImageRelease, error) {
	opened, err := oci.Open(ctx, image, access)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if opened.IsIndex {
		return nil, content.ErrForeignImage
	}
	variant, err := opened.ReadDefaultVariant()
	if err != nil {
		return nil, err
	}
	repository, digest, _ := strings.Cut(image, "@")
	statements, err := oci.ReadProvenance(ctx, repository, digest, access)
	if err != nil {
		return nil, err
	}
	release, hasContent, err := p.parseProvenance(ctx, client.ObjectKey{Namespace: query.Namespace, Name: spec.Package}, statements)
	if err != nil {
		return nil, err
	}
	release.Image = image
	err = content.CompleteRelease(release, variant, spec, func(base v1alpha1.BaseImage) (*oci.Variant, error) {
		return p.readBaseVariant(ctx, query, base)
	})
	if err != nil {
		return nil, err
	}
	if !hasContent && release.Entrypoint == "" && len(spec.Command) == 0 { // the image's command is then the archive's own
		release.Content.Command = release.Command
		release.Command = nil
	}
	spec.Entrypoint = release.Entrypoint
	goal := packageimage.Goal{Spec: spec, Archive: release.Archive, KeepArchive: release.KeepArchive}
	release.Content.Key = goal.ContentKey()
	return release, nil
}

// parseProvenance returns a release with the fields that only the provenance has. hasContent is false for a statement of 0.2.0.
// Different archives can give the same image, so it prefers the statement of the Package's most recent archive.
func (p *Producer) parseProvenance(ctx context.Context, packageKey client.ObjectKey, statements []oci.Provenance,
) (release *v1alpha1.ImageRelease, hasContent bool, err error) {
	statements = slices.DeleteFunc(statements, func(s oci.Provenance) bool { return s.Archive == "" || !strings.Contains(s.BaseImage, "@") })
	if len(statements) == 0 {
		return nil, false, content.ErrForeignImage
	}
	// The statements with parameters come first.
	slices.SortStableFunc(statements, func(a, b oci.Provenance) int { return len(b.InternalParameters) - len(a.InternalParameters) })
	pkg := &fissionv1.Package{}
	err = p.Logins.Live.Get(ctx, packageKey, pkg)
	if client.IgnoreNotFound(err) != nil {
		return nil, false, err
	}
	statement := statements[0]
	parameters := imageParameters{Archive: statement.Archive}
	sourceDigest := ""
	for _, build := range listBuilds(pkg) {
		archiveID := packageimage.ArchiveID(build.archive)
		index := slices.IndexFunc(statements, func(s oci.Provenance) bool { return namesArchive(s, archiveID) })
		if index >= 0 {
			statement = statements[index]
			parameters = imageParameters{Archive: archiveID, Content: v1alpha1.ImageContent{Language: build.Language()}}
			sourceDigest = build.SourceDigest
			break
		}
	}
	if statement.InternalParameters == nil {
		parameters.KeepArchive, err = p.getKeepArchive(ctx, pkg)
		if err != nil {
			return nil, false, err
		}
	} else {
		parameters = imageParameters{}
		if json.Unmarshal(statement.InternalParameters, &parameters) != nil || parameters.Archive == "" {
			return nil, false, content.ErrForeignImage
		}
	}
	_, baseDigest, _ := strings.Cut(statement.BaseImage, "@")
	return &v1alpha1.ImageRelease{
		Archive: parameters.Archive, Source: cmp.Or(statement.ContentDigest, sourceDigest), KeepArchive: parameters.KeepArchive,
		Base: v1alpha1.BaseImage{Digest: baseDigest}, Content: parameters.Content,
	}, statement.InternalParameters != nil, nil
}

// getKeepArchive returns the setting of the Package's Environment, or false if either does not exist.
func (p *Producer) getKeepArchive(ctx context.Context, pkg *fissionv1.Package) (bool, error) {
	if pkg.Spec.Environment.Name == "" {
		return false, nil
	}
	env := &fissionv1.Environment{}
	err := p.Logins.Live.Get(ctx, client.ObjectKey{Namespace: pkg.Namespace, Name: pkg.Spec.Environment.Name}, env)
	return env.Spec.KeepArchive, client.IgnoreNotFound(err)
}

// readBaseVariant returns nil if the registry has deleted base, or denies access to it. The variant's layers cannot be read.
func (p *Producer) readBaseVariant(ctx context.Context, query packageimage.BaseQuery, base v1alpha1.BaseImage) (*oci.Variant, error) {
	image, err := p.Bases.open(ctx, query, base)
	if oci.IsFinal(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer image.Close()
	variant, err := image.ReadDefaultVariant()
	if err != nil {
		return nil, err
	}
	return &variant, nil
}
