package v1

import (
	"errors"
	"regexp"
	"time"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/buildermgr/builder-manager/api/lenient"
)

var timestamps = regexp.MustCompile(`"(lastTransitionTime|lastUpdateTimestamp)":\s*"[^"]*"`)

// decodeStatus survives a time that the API server admits and Go does not, such as one with a lower-case "t".
// Others write these statuses too, and their slip must not make the whole object unreadable.
func decodeStatus[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if _, badTime := errors.AsType[*time.ParseError](err); badTime {
		return json.Unmarshal(timestamps.ReplaceAll(data, []byte(`"$1":"1970-01-01T00:00:00Z"`)), into)
	}
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *PackageStatus) UnmarshalJSON(data []byte) error {
	type plain PackageStatus
	return decodeStatus(data, (*plain)(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *EnvironmentStatus) UnmarshalJSON(data []byte) error {
	type plain EnvironmentStatus
	return decodeStatus(data, (*plain)(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *FunctionStatus) UnmarshalJSON(data []byte) error {
	type plain FunctionStatus
	return decodeStatus(data, (*plain)(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Package) UnmarshalJSON(data []byte) (err error) {
	type plain Package
	p.Unreadable, err = lenient.Decode(data, (*plain)(p))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (e *Environment) UnmarshalJSON(data []byte) (err error) {
	type plain Environment
	e.Unreadable, err = lenient.Decode(data, (*plain)(e))
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *Function) UnmarshalJSON(data []byte) (err error) {
	type plain Function
	f.Unreadable, err = lenient.Decode(data, (*plain)(f))
	return err
}
