package releasetest

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/hack/ociimage"
	"github.com/buildermgr/builder-manager/test/fixtures"
	"github.com/buildermgr/builder-manager/test/gittest"
	"github.com/buildermgr/builder-manager/test/kit"
)

// Base describes a busybox image for the application to run on.
type Base struct {
	// Name is the content of /etc/release, which the application puts in its response.
	Name string
	// Startup runs before the application's own behavior. It is empty in a good base.
	Startup Behavior
	// Env holds additional variables of the image, as NAME=VALUE.
	Env []string
}

// PushBase points tag, a name in kit.Registry, to base. It returns the name by which pods reach the tag.
func PushBase(ctx context.Context, tag string, base Base) string {
	GinkgoHelper()
	files := ociimage.Files{
		"/etc/release":    {Mode: 0o644, Data: []byte(base.Name)},
		"/etc/startup.sh": {Mode: 0o644, Data: []byte(base.Startup)},
	}
	image := gittest.Must(mutate.AppendLayers(gittest.Must(fixtures.Image(fixtures.Busybox)), gittest.Must(files.Layer())))
	config := gittest.Must(image.ConfigFile()).Config.DeepCopy()
	config.Env = append(config.Env, base.Env...)
	image = gittest.Must(mutate.Config(image, *config))
	gittest.Must(ociimage.Push(ctx, gittest.Must(ociimage.ParseTag(tag, false)), image, RegistryOptions(ctx)...))
	return kit.GetInClusterName(tag)
}

// RegistryOptions returns the options with which a suite accesses kit.Registry.
func RegistryOptions(ctx context.Context) []remote.Option {
	return []remote.Option{remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)}
}

// ParseImage converts the name by which pods reach an image in kit.Registry to the reference by which the suite does.
func ParseImage(image string) name.Reference {
	GinkgoHelper()
	return gittest.Must(name.ParseReference(kit.Registry() + strings.TrimPrefix(image, kit.GetInClusterName(kit.Registry()))))
}

// Release is a version of the application on a base.
type Release struct{ Version, Base string }

// String returns the response of a healthy pod that runs the release.
func (r Release) String() string { return fmt.Sprintf("%s on %s", r.Version, r.Base) }

// releaseCache maps images, which are named by digest, to their Release.
var releaseCache sync.Map

// ReadRelease identifies an image by the files that the registry has for it, independently of the operator's status.
func ReadRelease(ctx context.Context, image string) Release {
	GinkgoHelper()
	cached, found := releaseCache.Load(image)
	if found {
		return cached.(Release)
	}
	flattened := mutate.Extract(gittest.Must(remote.Image(ParseImage(image), RegistryOptions(ctx)...)))
	defer flattened.Close()
	var release Release
	entries := tar.NewReader(flattened)
	for release.Version == "" || release.Base == "" {
		header, err := entries.Next()
		Expect(errors.Is(err, io.EOF)).To(BeFalse(), "image %s lacks /workspace/version or /etc/release", image)
		Expect(err).NotTo(HaveOccurred())
		switch path.Join("/", header.Name) {
		case "/workspace/version":
			release.Version = string(gittest.Must(io.ReadAll(entries)))
		case "/etc/release":
			release.Base = string(gittest.Must(io.ReadAll(entries)))
		}
	}
	releaseCache.Store(image, release)
	return release
}
