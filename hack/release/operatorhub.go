package main

import (
	"context"
	"fmt"
	"regexp"
)

// submissionFiles lays both bundles out as the community catalogs' repositories want them.
//
// Those catalogs refuse a `replaces` that names a version which they lack, so the graph is left to their semver mode.
func (p *project) submissionFiles(ctx context.Context) (files, error) {
	if !p.current.isCut() {
		return nil, fmt.Errorf("%s has not been cut, and only a release can be submitted: run make release", p.current.Version)
	}
	bundles, err := p.bundles(ctx)
	if err == nil {
		err = p.checkSeals(bundles)
	}
	if err != nil {
		return nil, err
	}
	all := files{}
	for _, b := range bundles {
		dir := "dist/operatorhub/operators/" + b.name
		b.files[b.csvFile()] = replacesLine.ReplaceAll(b.files[b.csvFile()], nil)
		all.add(dir+"/"+p.current.Version, b.files)
		all[dir+"/ci.yaml"] = []byte("updateGraph: semver-mode\n")
	}
	return all, nil
}

var replacesLine = regexp.MustCompile(`(?m)^  replaces: .*\n`)
