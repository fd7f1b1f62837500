package v1alpha1

import (
	"github.com/buildermgr/builder-manager/api/lenient"
)

// UnmarshalJSON implements json.Unmarshaler.
func (a *ArchiveTransfer) UnmarshalJSON(data []byte) (err error) {
	type plain ArchiveTransfer
	a.Unreadable, err = lenient.Decode(data, (*plain)(a))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *BuilderManager) UnmarshalJSON(data []byte) (err error) {
	type plain BuilderManager
	b.Unreadable, err = lenient.Decode(data, (*plain)(b))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (g *GitSource) UnmarshalJSON(data []byte) (err error) {
	type plain GitSource
	g.Unreadable, err = lenient.Decode(data, (*plain)(g))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *PackageBuild) UnmarshalJSON(data []byte) (err error) {
	type plain PackageBuild
	p.Unreadable, err = lenient.Decode(data, (*plain)(p))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *PackageImage) UnmarshalJSON(data []byte) (err error) {
	type plain PackageImage
	p.Unreadable, err = lenient.Decode(data, (*plain)(p))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *CrashLogRequest) UnmarshalJSON(data []byte) (err error) {
	type plain CrashLogRequest
	c.Unreadable, err = lenient.Decode(data, (*plain)(c))
	return err
}
