package oci

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const (
	statementMediaType = "application/vnd.in-toto+json"
	statementType      = "https://in-toto.io/Statement/v1"
	predicateType      = "https://slsa.dev/provenance/v1"
	buildType          = "https://buildermgr.dev/package-build/v1"
	imageBuildType     = "https://buildermgr.dev/package-image/v1"
	functionBuildType  = "https://buildermgr.dev/function-image/v1"
	builderID          = "https://buildermgr.dev/builder-manager"
)

// Provenance tells how an image was built.
type Provenance struct {
	// Package is namespace/name.
	Package, BuildID, Command string
	// Function is namespace/name. For a Knative function, it is set in place of Package.
	Function string
	// BuilderImage is name@digest.
	BuilderImage string
	// BaseImage is name@digest, and Archive the digest of what lies on it. Both are set only for a runnable image.
	BaseImage, Archive string
	// SourceURI is recorded without its user, password and query. SourceDigest is its SHA-256 in hexadecimal, if known.
	SourceURI, SourceDigest string
	// ContentDigest is "sha256:" and the hash of the unpacked source.
	ContentDigest string
	// Commit is URL@SHA for a source from Git.
	Commit            string
	OperatorVersion   string
	Started, Finished time.Time
	// InternalParameters is a JSON object with what the publisher needs to describe the image later. It may be nil.
	InternalParameters json.RawMessage
}

// Attach stores p as a referrer of the image with the digest. A registry with no referrers API gets the fallback tag.
// The error wraps ErrProvenanceRejected if the registry can never store it.
func Attach(ctx context.Context, repository, digest string, p Provenance, a Access) error {
	repo, err := a.repository(repository)
	if err != nil {
		return err
	}
	image, err := pinnedTo(repo, digest)
	if err != nil {
		return err
	}
	s, err := a.open(ctx, repo)
	if err != nil {
		return err
	}
	defer s.close()
	operation := "attaching provenance to " + repository + "@" + digest
	subject, err := s.resolve(image, true)
	if err != nil {
		return s.explain(operation, err)
	}
	err = s.attach(image, subject, p.statement(repository, digest))
	if isUnsupported(err) {
		return refuse(ErrProvenanceRejected, "%v", s.explain(operation, err))
	}
	if err != nil {
		return s.explain(operation, err)
	}
	return nil
}

func (s *session) attach(image name.Digest, subject *v1.Descriptor, content statement) error {
	document, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if err := s.reusePusher(); err != nil {
		return err
	}
	// Older registries and clients take the artifact's type from its config.
	config, err := s.writeBlob(image.Context(), []byte("{}"))
	if err != nil {
		return err
	}
	layer, err := s.writeBlob(image.Context(), document)
	if err != nil {
		return err
	}
	manifest, err := json.Marshal(v1.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1, ArtifactType: statementMediaType,
		Config: config, Layers: []v1.Descriptor{layer},
		Subject:     &v1.Descriptor{MediaType: subject.MediaType, Digest: subject.Digest, Size: subject.Size},
		Annotations: map[string]string{"in-toto.io/predicate-type": predicateType},
	})
	if err != nil {
		return err
	}
	return remote.Put(image.Context().Digest(hashOf(manifest).String()), rawManifest(manifest), s.options...)
}

func (s *session) writeBlob(repo name.Repository, content []byte) (v1.Descriptor, error) {
	err := remote.WriteLayer(repo, static.NewLayer(content, statementMediaType), s.options...)
	return v1.Descriptor{MediaType: statementMediaType, Digest: hashOf(content), Size: int64(len(content))}, err
}

func hashOf(content []byte) v1.Hash {
	return v1.Hash{Algorithm: "sha256", Hex: fmt.Sprintf("%x", sha256.Sum256(content))}
}

type rawManifest []byte

func (m rawManifest) RawManifest() ([]byte, error)      { return m, nil }
func (rawManifest) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

// statement is an in-toto Statement whose predicate is SLSA provenance.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		BuildDefinition struct {
			BuildType            string            `json:"buildType"`
			ExternalParameters   map[string]string `json:"externalParameters"`
			InternalParameters   json.RawMessage   `json:"internalParameters,omitempty"`
			ResolvedDependencies []resource        `json:"resolvedDependencies,omitempty"`
		} `json:"buildDefinition"`
		RunDetails struct {
			Builder struct {
				ID      string            `json:"id"`
				Version map[string]string `json:"version"`
			} `json:"builder"`
			Metadata struct {
				InvocationID string    `json:"invocationId,omitempty"`
				StartedOn    time.Time `json:"startedOn,omitzero"`
				FinishedOn   time.Time `json:"finishedOn,omitzero"`
			} `json:"metadata"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type resource struct {
	Name   string            `json:"name"`
	URI    string            `json:"uri,omitempty"`
	Digest map[string]string `json:"digest,omitempty"`
}

func (p Provenance) statement(repository, digest string) statement {
	s := statement{Type: statementType, PredicateType: predicateType, Subject: []resource{{Name: repository, Digest: digestSet(digest)}}}
	definition, run := &s.Predicate.BuildDefinition, &s.Predicate.RunDetails
	switch {
	case p.Function != "":
		definition.BuildType = functionBuildType
		definition.ExternalParameters = map[string]string{"function": p.Function}
	case p.BaseImage != "":
		definition.BuildType = imageBuildType
		definition.ExternalParameters = map[string]string{"package": p.Package}
	default:
		definition.BuildType = buildType
		definition.ExternalParameters = map[string]string{"package": p.Package, "command": p.Command}
	}
	definition.InternalParameters = p.InternalParameters
	definition.ResolvedDependencies = p.dependencies()
	run.Builder.ID, run.Builder.Version = builderID, map[string]string{"builder-manager": p.OperatorVersion}
	run.Metadata.InvocationID, run.Metadata.StartedOn, run.Metadata.FinishedOn = p.BuildID, p.Started.UTC(), p.Finished.UTC()
	return s
}

func (p Provenance) dependencies() []resource {
	builder, builderDigest, _ := strings.Cut(p.BuilderImage, "@")
	base, baseDigest, _ := strings.Cut(p.BaseImage, "@")
	all := []resource{
		{Name: "source", URI: publicURI(p.SourceURI), Digest: digestSet("sha256:" + strings.TrimPrefix(p.SourceDigest, "sha256:"))},
		{Name: "source-content", Digest: digestSet(p.ContentDigest)},
		{Name: "builder-image", URI: builder, Digest: digestSet(builderDigest)},
		{Name: "base-image", URI: base, Digest: digestSet(baseDigest)},
		{Name: "archive", Digest: digestSet(p.Archive[strings.LastIndex(p.Archive, "@")+1:])},
	}
	if at := strings.LastIndex(p.Commit, "@"); at >= 0 {
		all = append(all, resource{Name: "commit", URI: publicURI(p.Commit[:at]), Digest: digestSet("gitCommit:" + p.Commit[at+1:])})
	}
	return slices.DeleteFunc(all, func(r resource) bool { return r.URI == "" && r.Digest == nil })
}

func digestSet(digest string) map[string]string {
	algorithm, value, _ := strings.Cut(digest, ":")
	if value == "" {
		return nil
	}
	return map[string]string{algorithm: value}
}

var userInfo = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://)[^/]*@`)

// publicURI drops the places where an address holds credentials, since all who can pull the image can read its provenance.
func publicURI(uri string) string {
	if strings.Contains(uri, " ") { // a description, as of a literal source
		return ""
	}
	uri, _, _ = strings.Cut(userInfo.ReplaceAllString(uri, "$1"), "?")
	return uri
}
