package storage

// A namespace's share is a part of what it holds plus what is free. So it shrinks as others fill the volume,
// and whoever reaches it has left a fifth of that room to the rest.
const (
	sharePercent   = 80
	warningPercent = 60
)

// Space is the use of a volume.
type Space struct {
	Free int64 `json:"free"`
	// Held has the bytes of each namespace. Archives of no namespace are under "".
	Held map[string]int64 `json:"held"`
}

// Total is what all namespaces hold.
func (s *Space) Total() (total int64) {
	for _, held := range s.Held {
		total += held
	}
	return total
}

// Share is the most that a namespace may hold now.
func (s *Space) Share(namespace string) int64 {
	return (s.Held[namespace] + s.Free) / 100 * sharePercent
}

// Admits reports whether a namespace may store that many more bytes.
func (s *Space) Admits(namespace string, bytes int64) bool {
	return s.Held[namespace]+bytes <= s.Share(namespace)
}

// IsLowFor reports whether a namespace is near its share, or the whole volume is near its end.
func (s *Space) IsLowFor(namespace string) bool {
	own, total := s.Held[namespace], s.Total()
	return own > (own+s.Free)/100*warningPercent || total > (total+s.Free)/100*sharePercent
}

// Release accounts for an archive that was deleted.
func (s *Space) Release(archive Stored) {
	s.Free += archive.Bytes
	s.Held[NamespaceOf(archive.ID)] -= archive.Bytes
}
