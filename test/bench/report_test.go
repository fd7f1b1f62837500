//go:build e2e

package bench_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/test/kit"
)

type unit int

const (
	seconds unit = iota
	perSecond
	count
)

func (u unit) show(value float64) string {
	switch {
	case u == perSecond:
		return fmt.Sprintf("%.1f/s", value)
	case u == count:
		return fmt.Sprintf("%.1f", value)
	case value < 1:
		return fmt.Sprintf("%.0f ms", value*1000)
	}
	return fmt.Sprintf("%.3g s", value)
}

// figures are a row's medians over the rounds.
type figures struct{ ours, theirs, ratio, podStart float64 }

type target struct {
	text string
	met  func(figures) bool
}

func ratioAtMost(limit float64) target {
	return target{fmt.Sprintf("≤ %g", limit), func(f figures) bool { return f.ratio <= limit }}
}

func ratioAtLeast(limit float64) target {
	return target{fmt.Sprintf("≥ %g", limit), func(f figures) bool { return f.ratio >= limit }}
}

func oursAtMost(limit float64) target {
	return target{fmt.Sprintf("ours ≤ %g", limit), func(f figures) bool { return f.ours <= limit }}
}

var withinPodStart = target{"≤ Fission + a pod's start", func(f figures) bool { return f.ours <= f.theirs+f.podStart }}

// results holds each round's median, by row and manager.
type results map[string]map[contender][]float64

func (r results) add(to row, who contender, samples []float64) {
	if r[to.name] == nil {
		r[to.name] = map[contender][]float64{}
	}
	r[to.name][who] = append(r[to.name][who], kit.Median(samples))
}

// table gives the median over the rounds, and beside the ratio its lowest and highest.
func (r results) table(rows []row, podStarts []float64) (table string, missed []string) {
	lines := []string{"| Work | Fission | builder-manager | Ratio (lowest–highest) | Target |", "|---|---|---|---|---|"}
	var podStart float64
	if len(podStarts) > 0 {
		podStart = kit.Median(podStarts)
	}
	for _, row := range rows {
		theirs, mine := r[row.name][stock], r[row.name][ours]
		var ratios []float64
		for round := range mine {
			ratios = append(ratios, mine[round]/theirs[round])
		}
		f, verdict := figures{kit.Median(mine), kit.Median(theirs), kit.Median(ratios), podStart}, "met"
		if !row.target.met(f) {
			verdict, missed = "missed", append(missed, row.name)
		}
		lines = append(lines, fmt.Sprintf("| %s | %s | %s | %.2g (%.2g–%.2g) | %s: %s |", row.name, row.unit.show(f.theirs),
			row.unit.show(f.ours), f.ratio, slices.Min(ratios), slices.Max(ratios), row.target.text, verdict))
	}
	if podStart > 0 {
		lines = append(lines, "", "A pod's start took "+seconds.show(podStart)+".")
	}
	return strings.Join(lines, "\n"), missed
}
