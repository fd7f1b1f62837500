//go:build e2e

package scale_test

import (
	"fmt"
	"time"
)

// figures are those of one size.
type figures struct {
	packages                               int
	restingMiB, restartingMiB, buildingMiB float64
	restart                                time.Duration
	warmMillis, emptyMillis                float64
	agentMiB                               float64
}

const figuresHeader = "| Packages | Manager at rest | Its peak, restarting | Its peak, building them | Restart to first build " +
	"| Warm build ÷ empty cluster's | Idle agent |\n|---|---|---|---|---|---|---|"

func (f figures) String() string {
	return fmt.Sprintf("| %d | %.0f MiB | %.0f MiB | %.0f MiB | %.1f s | %.1f ms ÷ %.1f ms = %.2f | %.1f MiB |", f.packages,
		f.restingMiB, f.restartingMiB, f.buildingMiB, f.restart.Seconds(), f.warmMillis, f.emptyMillis, f.warmMillis/f.emptyMillis, f.agentMiB)
}

// missedTargets is empty above 10,000 Packages, for which there are no targets.
func (f figures) missedTargets() (missed []string) {
	if f.packages > 10_000 {
		return nil
	}
	for _, row := range []struct {
		name           string
		figure, target float64
	}{
		{"the manager's MiB", max(f.restartingMiB, f.buildingMiB), 180},
		{"a restart's seconds", f.restart.Seconds(), 30},
		{"a warm build's ratio", f.warmMillis / f.emptyMillis, 1.2},
		{"the idle agent's MiB", f.agentMiB, 15},
	} {
		if row.figure >= row.target {
			missed = append(missed, fmt.Sprintf("%d Packages, %s: %.3g against %g", f.packages, row.name, row.figure, row.target))
		}
	}
	return missed
}
