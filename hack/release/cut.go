package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/yaml"
)

// check makes the requested release the current one, in memory, if it can be cut.
func (p *project) check(ctx context.Context) error {
	names := strings.Fields(strings.ReplaceAll(strings.ToLower(p.channels), ",", " "))
	slices.Sort(names)
	slices.Reverse(names) // the default channel comes first
	p.current = p.candidate(strings.TrimPrefix(strings.TrimSpace(p.version), "v"), slices.Compact(names))
	if err := p.released.admits(p.current); err != nil {
		return err
	}
	if _, err := p.catalogFrame(); err != nil {
		return err
	}
	return p.preflight(ctx)
}

// cut generates everything for a new release, and records it so that it never changes.
func (p *project) cut(ctx context.Context) error {
	if err := p.check(ctx); err != nil {
		return err
	}
	if p.publish && !strings.Contains(p.current.Image, "@sha256:") {
		return errors.New("a published release names the operator by digest: pass --image REPOSITORY@sha256:DIGEST")
	}
	p.current.Created = time.Now().UTC().Format(time.RFC3339)
	all, err := p.catalogFrame()
	if err != nil {
		return err
	}
	for _, generate := range []func(context.Context) (files, error){p.installerFiles, p.sealBundles, p.records} {
		generated, err := generate(ctx)
		if err != nil {
			return err
		}
		maps.Copy(all, generated)
	}
	return all.write(p.root)
}

// sealBundles gives the bundles and their catalog entries, and notes their sums on the current release.
func (p *project) sealBundles(ctx context.Context) (files, error) {
	bundles, err := p.bundles(ctx)
	if err != nil {
		return nil, err
	}
	all := inProject(bundles)
	all[crdsFile(p.current.Version)] = bundles[0].crds()
	p.current.Seals = map[string]seal{}
	for _, b := range bundles {
		image := p.current.imageNamed(b.imageSuffix)
		if p.publish {
			if image, err = p.pushBundle(ctx, b); err != nil {
				return nil, err
			}
		}
		entry, err := p.renderEntry(ctx, b, image)
		if err != nil {
			return nil, err
		}
		all[b.entryFile(p.current.Version)] = entry
		p.current.Seals[b.name] = seal{Bundle: b.files.sum(), CatalogEntry: checksum(entry), ManagerRole: b.managerRole}
	}
	return all, nil
}

// records gives the ledger and the version file, with the current release in them.
func (p *project) records(context.Context) (files, error) {
	source, err := p.read(versionFile)
	if err != nil {
		return nil, err
	}
	entries, err := yaml.Marshal(append(p.earlier(), p.current))
	return files{
		ledgerFile:  append([]byte(ledgerHeader), entries...),
		versionFile: versionLine.ReplaceAllLiteral(source, fmt.Appendf(nil, "var Version = %q", p.current.Version)),
	}, err
}
