package prune

import (
	"strings"

	"github.com/buildermgr/builder-manager/internal/storage"
)

// Uses is what the cluster's objects need of storage. The zero value needs nothing.
type Uses struct {
	ids, spare, namespaces map[string]bool
	// series holds how many of each are kept while there is room.
	series map[seriesKey]int
	// Replaced, if set, reports whether a live Package once had the archive, and has since replaced it.
	Replaced func(id string) bool
}

// longestID is past that of any archive, and keeps a Package's long URL out of memory.
const longestID = 256

type seriesKey struct {
	namespace string
	series    storage.Series
}

// AddURLs keeps the archives at these URLs. Any other URL is ignored.
func (u *Uses) AddURLs(urls ...string) {
	for _, url := range urls {
		if id, ok := storage.ReferencedID(url); ok && len(id) <= longestID {
			add(&u.ids, strings.Clone(id))
		}
	}
}

// AddPackage notes that a Package exists, so that the archives which were stored for it count as its own.
func (u *Uses) AddPackage(namespace, name string) {
	if u.series == nil {
		u.series = map[seriesKey]int{}
	}
	u.series[seriesKey{namespace, storage.SourcesOf(name)}] = keptOfSeries
	u.series[seriesKey{namespace, storage.DeploymentsOf(name)}] = keptOfSeries
	u.series[seriesKey{namespace, storage.LogsOf(name)}] = keptLogs
}

// AddSpare keeps a Package's own archive while there is room, however old it is.
func (u *Uses) AddSpare(url string) {
	if id, ok := storage.ReferencedID(url); ok && len(id) <= longestID {
		add(&u.spare, strings.Clone(id))
	}
}

// AddUnknown keeps all that an object of the namespace could name, because what it does name cannot be read.
func (u *Uses) AddUnknown(namespace string) {
	add(&u.namespaces, namespace)
	add(&u.namespaces, "")
}

func (u *Uses) needs(id string) bool { return u.ids[id] || u.namespaces[storage.NamespaceOf(id)] }

func (u *Uses) replaced(id string) bool { return u.Replaced != nil && u.Replaced(id) }

func add[K comparable](set *map[K]bool, key K) {
	if *set == nil {
		*set = map[K]bool{}
	}
	(*set)[key] = true
}
