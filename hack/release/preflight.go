package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/crdify/pkg/validations"
)

// crdsFile holds the CRDs that a release shipped. The self-contained package has all of them.
func crdsFile(version string) string { return "config/manifests/released/v" + version + "-crds.yaml" }

func (b bundle) crds() (stream []byte) {
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		if strings.HasSuffix(name, ".customresourcedefinition.yaml") {
			stream = fmt.Appendf(stream, "---\n%s", b.files[name])
		}
	}
	return stream
}

// olmV1Rules are those of OLM v1's CRD upgrade safety check, which refuses every change that it cannot classify.
func olmV1Rules() *config.Config {
	return &config.Config{
		Conversion: config.ConversionPolicyIgnore, UnhandledEnforcement: config.EnforcementPolicyError,
		Validations: []config.ValidationConfig{
			{Name: "description", Enforcement: config.EnforcementPolicyNone},
			{Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: map[string]any{"additionPolicy": "Allow"}},
		},
	}
}

// preflight compares the CRDs with those of every earlier release, since each can upgrade to this one in one step.
func (p *project) preflight(ctx context.Context) error {
	bundles, err := p.bundles(ctx)
	if err != nil {
		return err
	}
	current, err := parseCRDs(bundles[0].crds())
	if err != nil {
		return err
	}
	var refusals []error
	for _, r := range p.earlier() {
		stream, err := p.read(crdsFile(r.Version))
		if err != nil {
			return err
		}
		released, err := parseCRDs(stream)
		if err != nil {
			return fmt.Errorf("%s: %w", crdsFile(r.Version), err)
		}
		for _, old := range released {
			if err := checkUpgrade(&old, current); err != nil {
				refusals = append(refusals, fmt.Errorf("the CRD %s cannot be upgraded from %s: %w", old.Name, r.Version, err))
			}
		}
	}
	return errors.Join(refusals...)
}

func checkUpgrade(old *apiextensionsv1.CustomResourceDefinition, current []apiextensionsv1.CustomResourceDefinition) error {
	index := slices.IndexFunc(current, func(crd apiextensionsv1.CustomResourceDefinition) bool { return crd.Name == old.Name })
	if index < 0 {
		return errors.New("it is no longer in the bundle, so its objects would be lost")
	}
	for _, version := range old.Spec.Versions {
		if version.Storage { // as a cluster records it
			old.Status.StoredVersions = []string{version.Name}
		}
	}
	checks, err := runner.New(olmV1Rules(), runner.DefaultRegistry())
	if err != nil {
		return err
	}
	if results := checks.Run(old, &current[index]); results.HasFailures() {
		return fmt.Errorf("OLM v1's preflight would refuse it:\n%s", describeFailures(results))
	}
	return nil
}

// describeFailures leaves out the checks that passed, which crdify's own report lists for every field.
func describeFailures(results *runner.Results) string {
	var lines []string
	add := func(place string, checks []validations.ComparisonResult) {
		for _, check := range checks {
			for _, problem := range check.Errors {
				lines = append(lines, fmt.Sprintf("  %s: %s", place, problem))
			}
		}
	}
	add("the CRD", results.CRDValidation)
	for _, versions := range []map[string]map[string][]validations.ComparisonResult{
		results.SameVersionValidation, results.ServedVersionValidation,
	} {
		for version, fields := range versions {
			for field, checks := range fields {
				add(version+" "+field, checks)
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func parseCRDs(stream []byte) ([]apiextensionsv1.CustomResourceDefinition, error) {
	all, err := parseObjects(stream)
	if err != nil {
		return nil, err
	}
	return typed[apiextensionsv1.CustomResourceDefinition](all)
}
