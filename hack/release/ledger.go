package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

const (
	ledgerFile   = "config/manifests/releases.yaml"
	ledgerHeader = "# The releases that were cut, oldest first. Only `make release` writes this file.\n"
)

// release is one version of both packages.
type release struct {
	Version  string   `json:"version"`
	Channels []string `json:"channels"`
	// Base is the repository after which its images are named, and Image the operator's.
	Base  string `json:"base"`
	Image string `json:"image"`
	// Commit holds its sources. If it is empty, that is the last commit which added this entry.
	Commit string `json:"commit,omitempty"`
	// Created and Seals, by package, are set when it is cut.
	Created string          `json:"created"`
	Seals   map[string]seal `json:"seals"`
}

// seal is what the ledger keeps of a released package.
type seal struct {
	// Bundle and CatalogEntry are the SHA-256 sums by which a change is noticed.
	Bundle       string `json:"bundle"`
	CatalogEntry string `json:"catalogEntry"`
	// ManagerRole is the name that OLM v1 gives to the manager's ClusterRole.
	ManagerRole string `json:"managerRole"`
}

func (r release) isCut() bool { return len(r.Seals) > 0 }

func (r release) imageNamed(suffix string) string { return r.Base + suffix + ":v" + r.Version }

// skipRange lets any older release upgrade in one step, from whichever channel it came.
func (r release) skipRange() string { return ">=0.0.0 <" + r.Version }

// ledger lists releases, oldest first.
type ledger []release

func (p *project) readLedger() (ledger, error) {
	data, err := p.read(ledgerFile)
	if err != nil {
		return nil, err
	}
	var released ledger
	if err := yaml.UnmarshalStrict(data, &released); err != nil {
		return nil, fmt.Errorf("%s: %w", ledgerFile, err)
	}
	for i, r := range released {
		if err := released[:i].admits(r); err != nil {
			return nil, fmt.Errorf("%s: %w", ledgerFile, err)
		}
	}
	return released, nil
}

// admits says why a release cannot follow these.
func (l ledger) admits(next release) error {
	version, err := semver.StrictNewVersion(next.Version)
	if err != nil || version.Metadata() != "" || strings.ToLower(next.Version) != next.Version {
		return fmt.Errorf("%q is not a version such as 1.2.3 or 1.2.3-rc.1", next.Version)
	}
	if len(next.Channels) == 0 || slices.ContainsFunc(next.Channels, func(c string) bool { return !slices.Contains(channels, c) }) {
		return fmt.Errorf("the channels are %q: name one or more of %s", next.Channels, strings.Join(channels, ", "))
	}
	if len(l) == 0 {
		if len(next.Channels) < len(channels) {
			return fmt.Errorf("the first release must be in every channel: %s", strings.Join(channels, ","))
		}
		return nil
	}
	if last := l[len(l)-1].Version; !version.GreaterThan(semver.MustParse(last)) {
		return fmt.Errorf("%s is already released, and releases never change: choose a version above it, not %s", last, next.Version)
	}
	return nil
}

// in keeps the releases that are in any of the channels.
func (l ledger) in(channels ...string) ledger {
	return slices.DeleteFunc(slices.Clone(l), func(r release) bool {
		return !slices.ContainsFunc(channels, func(channel string) bool { return slices.Contains(r.Channels, channel) })
	})
}

func (l ledger) managerRoles(pkg olmPackage) (names []string) {
	for _, r := range l {
		names = append(names, r.Seals[pkg.name].ManagerRole)
	}
	return names
}

// earlier lists the releases before the current one.
func (p *project) earlier() ledger {
	return slices.DeleteFunc(slices.Clone(p.released), func(r release) bool { return r.Version == p.current.Version })
}

func (p *project) printPrevious(context.Context) error {
	earlier := p.earlier()
	if len(earlier) == 0 {
		return fmt.Errorf("there is no release before %s", p.current.Version)
	}
	last := earlier[len(earlier)-1]
	_, err := fmt.Fprintln(p.stdout, last.Version, last.Commit)
	return err
}
