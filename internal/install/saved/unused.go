package saved

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// UnusedName is the ConfigMap of UnusedArchives. Each of its lines has a time and an archive's id.
const UnusedName = "builder-manager-unused-archives"

const (
	unusedKey = "since"
	// mostUnusedBytes is below the limit of a ConfigMap. Archives that do not fit are noted once older ones have gone.
	mostUnusedBytes = 900 << 10
)

// UnusedArchives holds the time at which the pruner first found each archive without a Package.
type UnusedArchives struct{ Place }

// Load implements prune.Notes. A line that cannot be read is left out, which only starts that archive's time again.
func (u UnusedArchives) Load(ctx context.Context) (map[string]time.Time, error) {
	stored, err := u.read(ctx, UnusedName)
	if err != nil {
		return nil, err
	}
	since := map[string]time.Time{}
	for line := range strings.Lines(stored.Data[unusedKey]) {
		text, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			since[id] = at
		}
	}
	return since, nil
}

// Save implements prune.Notes.
func (u UnusedArchives) Save(ctx context.Context, since map[string]time.Time) error {
	oldestFirst := func(a, b string) int { return cmp.Or(since[a].Compare(since[b]), cmp.Compare(a, b)) }
	var text strings.Builder
	for _, id := range slices.SortedFunc(maps.Keys(since), oldestFirst) {
		if text.Len() < mostUnusedBytes {
			fmt.Fprintln(&text, since[id].UTC().Format(time.RFC3339), id)
		}
	}
	return u.write(ctx, UnusedName, map[string]string{unusedKey: text.String()})
}
