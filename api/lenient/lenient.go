// Package lenient decodes objects that the API server admits and Go cannot read, such as one with an impossible time.
// A decoding error would fail the whole list or watch, so one tenant's object would stop the operator for all.
package lenient

import (
	"encoding/json"
	"fmt"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// Decode fills into, and returns why it could not, or "". In that case into has the object's kind and metadata only.
// T must not have an UnmarshalJSON method that calls Decode.
func Decode[T any](data []byte, into *T) (problem string, err error) {
	unreadable := kubejson.Unmarshal(data, into)
	if unreadable == nil {
		return "", nil
	}
	var head struct {
		APIVersion string          `json:"apiVersion"`
		Kind       string          `json:"kind"`
		Metadata   json.RawMessage `json:"metadata"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return "", err
	}
	if data, err = json.Marshal(head); err != nil {
		return "", err
	}
	*into = *new(T)
	return fmt.Sprintf("it cannot be decoded: %.200s", unreadable), kubejson.Unmarshal(data, into)
}

// Mark is part of every kind. It is never stored.
type Mark struct {
	// Unreadable says why the object has only its metadata here. The operator names such an object, and leaves it alone.
	Unreadable string
}

// WhyUnreadable is empty for an object that is whole.
func (m *Mark) WhyUnreadable() string { return m.Unreadable }

// MarkUnreadable sets the reason.
func (m *Mark) MarkUnreadable(why string) { m.Unreadable = why }
