package oci

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// maxStatements bounds the referrers that are read for one image.
const maxStatements = 16

// ReadProvenance returns the statements that Attach stored for the image with the digest, without their source and their times.
// There are several if different builds gave the same image, and none if the registry does not support referrers.
func ReadProvenance(ctx context.Context, repository, digest string, a Access) ([]Provenance, error) {
	repo, err := a.repository(repository)
	if err != nil {
		return nil, err
	}
	image, err := pinnedTo(repo, digest)
	if err != nil {
		return nil, err
	}
	s, err := a.open(ctx, repo)
	if err != nil {
		return nil, err
	}
	defer s.close()
	found, err := s.readProvenance(image)
	if err != nil && !isUnsupported(err) {
		return nil, s.explain("reading the provenance of "+image.String(), err)
	}
	return found, nil
}

func (s *session) readProvenance(image name.Digest) ([]Provenance, error) {
	index, err := remote.Referrers(image, append(s.options, remote.WithFilter("artifactType", statementMediaType))...)
	if err != nil {
		return nil, err
	}
	listing, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var found []Provenance
	for _, referrer := range listing.Manifests[:min(len(listing.Manifests), maxStatements)] {
		content, err := s.readReferrer(image.Context(), referrer.Digest)
		if isNotFound(err) || errors.Is(err, ErrInvalid) { // garbage-collected, or another tool's
			continue
		}
		if err != nil {
			return nil, err
		}
		var parsed statement
		if json.Unmarshal(content, &parsed) == nil && parsed.Predicate.RunDetails.Builder.ID == builderID {
			found = append(found, parsed.toProvenance())
		}
	}
	return found, nil
}

// readReferrer returns the content of the referrer's only layer.
func (s *session) readReferrer(repo name.Repository, digest v1.Hash) ([]byte, error) {
	s.cache.enableCaching(digest)
	referrer, err := remote.Image(repo.Digest(digest.String()), s.options...)
	if err != nil {
		return nil, err
	}
	manifest, err := referrer.Manifest()
	if err != nil || len(manifest.Layers) != 1 || manifest.Layers[0].Size > maxCachedDocumentBytes {
		return nil, refuse(ErrInvalid, "the referrer %s is not a single statement", digest)
	}
	s.cache.enableCaching(manifest.Layers[0].Digest)
	layer, err := referrer.LayerByDigest(manifest.Layers[0].Digest)
	if err != nil {
		return nil, err
	}
	content, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, maxCachedDocumentBytes))
}

func (s statement) toProvenance() Provenance {
	definition := s.Predicate.BuildDefinition
	p := Provenance{
		Package: definition.ExternalParameters["package"], Function: definition.ExternalParameters["function"],
		InternalParameters: definition.InternalParameters,
	}
	for _, dependency := range definition.ResolvedDependencies {
		switch dependency.Name {
		case "source-content":
			p.ContentDigest = dependency.formatDigest()
		case "archive":
			p.Archive = dependency.formatDigest()
		case "builder-image":
			p.BuilderImage = dependency.formatImage()
		case "base-image":
			p.BaseImage = dependency.formatImage()
		case "commit":
			p.Commit = dependency.URI + "@" + dependency.Digest["gitCommit"]
		}
	}
	return p
}

// formatDigest is the inverse of digestSet.
func (r resource) formatDigest() string {
	for algorithm, value := range r.Digest {
		return algorithm + ":" + value
	}
	return ""
}

func (r resource) formatImage() string {
	if len(r.Digest) == 0 {
		return r.URI
	}
	return r.URI + "@" + r.formatDigest()
}
