package main

import (
	"context"
	"fmt"
)

func (p *project) installerFiles(ctx context.Context) (files, error) {
	all := files{}
	for _, part := range []struct{ name, source, advice string }{
		{"install.yaml", "config/install", "On a cluster without Fission, create fission-crds.yaml first."},
		{"fission-crds.yaml", "config/fission", "Use `kubectl create`, never `apply`: create cannot replace Fission's own CRDs."},
		{"function-crd.yaml", "config/functions", "For Knative functions. Use `kubectl create`, which cannot replace func-operator's own CRD."},
	} {
		built, err := p.kustomize(ctx, part.source)
		if err != nil {
			return nil, err
		}
		all["config/install/"+part.name] = fmt.Appendf(nil, generatedHeader+"# %s\n%s", "installer", part.advice, built)
	}
	return all, nil
}
