package main

import (
	"context"
	"fmt"
	"os"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"
)

// The documents of a file-based catalog that opm does not render.
type (
	catalogPackage struct {
		Schema         string   `json:"schema"`
		Name           string   `json:"name"`
		DefaultChannel string   `json:"defaultChannel"`
		Icon           olm.Icon `json:"icon"`
	}
	catalogChannel struct {
		Schema  string         `json:"schema"`
		Package string         `json:"package"`
		Name    string         `json:"name"`
		Entries []channelEntry `json:"entries"`
	}
	channelEntry struct {
		Name      string `json:"name"`
		Replaces  string `json:"replaces,omitempty"`
		SkipRange string `json:"skipRange"`
	}
)

func (k olmPackage) entryFile(version string) string {
	return "catalog/" + k.name + "/v" + version + ".yaml"
}

// catalogFiles renders the current release's entries anew, unless it has been cut.
func (p *project) catalogFiles(ctx context.Context) (files, error) {
	all, err := p.catalogFrame()
	if err != nil || p.current.isCut() {
		return all, err
	}
	bundles, err := p.bundles(ctx)
	if err != nil {
		return nil, err
	}
	for _, b := range bundles {
		if all[b.entryFile(p.current.Version)], err = p.renderEntry(ctx, b, p.current.imageNamed(b.imageSuffix)); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// catalogFrame gives the packages, their channels, and the entries of the releases that were cut, as they are.
func (p *project) catalogFrame() (files, error) {
	all := files{}
	for _, pkg := range packages {
		var err error
		if all["catalog/"+pkg.name+"/package.yaml"], err = p.packageDocuments(pkg); err != nil {
			return nil, err
		}
		for _, r := range p.released {
			name := pkg.entryFile(r.Version)
			if all[name], err = p.read(name); err != nil || checksum(all[name]) != r.Seals[pkg.name].CatalogEntry {
				return nil, fmt.Errorf("%s is missing or was edited, but %s is released and never changes: restore the file from Git",
					name, r.Version)
			}
		}
	}
	return all, nil
}

func (p *project) packageDocuments(pkg olmPackage) ([]byte, error) {
	icon, err := p.icon()
	if err != nil {
		return nil, err
	}
	document, err := yaml.Marshal(catalogPackage{"olm.package", pkg.name, defaultChannel, icon})
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, generatedHeader+"%s", "catalog", document)
	for _, name := range channels {
		channel, previous := catalogChannel{Schema: "olm.channel", Package: pkg.name, Name: name}, ""
		for _, r := range append(p.earlier(), p.current).in(name) {
			channel.Entries = append(channel.Entries, channelEntry{pkg.csvName(r.Version), previous, r.skipRange()})
			previous = pkg.csvName(r.Version)
		}
		if document, err = yaml.Marshal(channel); err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "---\n%s", document)
	}
	return text, nil
}

// renderEntry has opm describe a bundle that is, or will be, at the image.
func (p *project) renderEntry(ctx context.Context, b bundle, image string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "bundle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := b.files.write(dir); err != nil {
		return nil, err
	}
	return p.tool(ctx, "opm", "render", dir, "--output=yaml", "--migrate-level=bundle-object-to-csv-metadata",
		"--alpha-image-ref-template="+image)
}
