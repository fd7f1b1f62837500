//go:build e2e

package e2e_test

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/kit"
	"github.com/buildermgr/builder-manager/test/registry"
)

// putFiles pushes an image of the files, whose names are absolute, and returns its digest.
func putFiles(ctx context.Context, to *registry.Registry, image string, files kit.Files) string {
	GinkgoHelper()
	entries := ociimage.Files{}
	for path, content := range files {
		entries[path] = ociimage.Entry{Mode: 0o644, Data: []byte(content)}
	}
	layer, err := entries.Layer()
	Expect(err).NotTo(HaveOccurred())
	built, err := ociimage.New(v1.Platform{}, v1.Config{}, layer)
	Expect(err).NotTo(HaveOccurred())
	pinned, err := ociimage.Push(ctx, to.Local(image).(name.Tag), built, to.Options(ctx)...)
	Expect(err).NotTo(HaveOccurred())
	return pinned.DigestStr()
}

// filesOfImage reads an image as a function pod does, which takes only files and folders.
func filesOfImage(ctx context.Context, from *registry.Registry, ref name.Reference) kit.Files {
	GinkgoHelper()
	image, err := remote.Image(ref, from.Options(ctx)...)
	Expect(err).NotTo(HaveOccurred())
	flattened := mutate.Extract(image)
	defer flattened.Close()
	files := kit.Files{}
	for entries := tar.NewReader(flattened); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		Expect(err).NotTo(HaveOccurred())
		if header.Typeflag != tar.TypeDir {
			Expect(header.Typeflag).To(BeEquivalentTo(tar.TypeReg))
			content, err := io.ReadAll(entries)
			Expect(err).NotTo(HaveOccurred())
			files[header.Name] = string(content)
		}
	}
}

// suiteImage reads an image from the registry that the cluster pulls from.
func suiteImage(ctx context.Context, image string) v1.Image {
	GinkgoHelper()
	tag, err := ociimage.ParseTag(image, false)
	Expect(err).NotTo(HaveOccurred())
	found, err := remote.Image(tag, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	Expect(err).NotTo(HaveOccurred())
	return found
}

func digestOfTag(ctx context.Context, image string) string {
	GinkgoHelper()
	digest, err := suiteImage(ctx, image).Digest()
	Expect(err).NotTo(HaveOccurred())
	return digest.String()
}

type attestedResource struct {
	Name, URI string
	Digest    map[string]string
}

func beResource(name, algorithm, digest string) types.GomegaMatcher {
	return And(HaveField("Name", name), HaveField("Digest", map[string]string{algorithm: strings.TrimPrefix(digest, algorithm+":")}))
}

type provenanceStatement struct {
	Type          string `json:"_type"`
	Subject       []attestedResource
	PredicateType string
	Predicate     struct {
		BuildDefinition struct {
			ExternalParameters   map[string]string
			ResolvedDependencies []attestedResource
		}
		RunDetails struct {
			Metadata struct{ StartedOn, FinishedOn time.Time }
		}
	}
}

// provenanceOf reads the only referrer of an image.
func provenanceOf(ctx context.Context, from *registry.Registry, image name.Digest) (statement provenanceStatement) {
	GinkgoHelper()
	index, err := remote.Referrers(image, from.Options(ctx)...)
	Expect(err).NotTo(HaveOccurred())
	referrers, err := index.IndexManifest()
	Expect(err).NotTo(HaveOccurred())
	Expect(referrers.Manifests).To(HaveExactElements(HaveField("ArtifactType", "application/vnd.in-toto+json")))
	artifact, err := remote.Image(image.Context().Digest(referrers.Manifests[0].Digest.String()), from.Options(ctx)...)
	Expect(err).NotTo(HaveOccurred())
	layers, err := artifact.Layers()
	Expect(err).NotTo(HaveOccurred())
	Expect(layers).To(HaveLen(1))
	document, err := layers[0].Compressed()
	Expect(err).NotTo(HaveOccurred())
	defer document.Close()
	Expect(json.NewDecoder(document).Decode(&statement)).To(Succeed())
	return statement
}
