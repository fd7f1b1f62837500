package main

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

// push uploads the current release's bundles. Under a released tag it puts nothing but what was released.
func (p *project) push(ctx context.Context) error {
	bundles, err := p.bundles(ctx)
	if err != nil {
		return err
	}
	if p.base != p.current.Base {
		return fmt.Errorf("%s was released under %s: mirror it from there, or push a copy of your own with make olm-push",
			p.current.Version, p.current.Base)
	}
	if err := p.checkSeals(bundles); err != nil {
		return err
	}
	for _, b := range bundles {
		if _, err := p.pushBundle(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

func (p *project) checkSeals(bundles []bundle) error {
	for _, b := range bundles {
		if p.current.isCut() && b.files.sum() != p.current.Seals[b.name].Bundle {
			return fmt.Errorf("the bundle of %s has changed since %s was released: cut a new release, or raise the version in %s",
				b.name, p.current.Version, versionFile)
		}
	}
	return nil
}

// pushBundle prints and returns the image's reference by digest.
func (p *project) pushBundle(ctx context.Context, b bundle) (string, error) {
	tag, err := ociimage.ParseTag(p.current.imageNamed(b.imageSuffix), p.insecure)
	if err != nil {
		return "", err
	}
	contents := ociimage.Files{}
	for name, data := range b.files {
		contents["/"+name] = ociimage.Entry{Mode: 0o644, Data: data}
	}
	layer, err := contents.Layer()
	if err != nil {
		return "", err
	}
	// It holds no program, and nodes of any architecture pull an image that is not an index.
	image, err := ociimage.New(v1.Platform{OS: "linux", Architecture: "amd64"}, v1.Config{Labels: b.labels}, layer)
	if err != nil {
		return "", err
	}
	pushed, err := ociimage.Push(ctx, tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(p.stdout, pushed)
	return pushed.String(), err
}
