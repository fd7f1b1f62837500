package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const maxOmitted = 100

var (
	validReason = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,63}$`)
	validDigest = regexp.MustCompile(`^[A-Za-z0-9:_-]{0,160}$`)
)

// DecodeStatus reads a Status from an agent that may lie: the result keeps the
// type's rules, and its text is bounded and fit for an API object.
func DecodeStatus(body []byte) (Status, error) {
	var s Status
	if err := json.Unmarshal(body, &s); err != nil {
		return Status{}, fmt.Errorf("decoding the status: %w", err)
	}
	if err := s.check(); err != nil {
		return Status{}, fmt.Errorf("invalid status: %w", err)
	}
	s.Log = CleanText(s.Log, MaxLogBytes)
	if s.Failure != nil {
		s.Failure.Message = CleanText(s.Failure.Message, MaxMessageBytes)
	}
	s.Omitted = slices.Clone(s.Omitted[:min(len(s.Omitted), maxOmitted)])
	for i, line := range s.Omitted {
		s.Omitted[i] = CleanText(line, MaxMessageBytes)
	}
	return s, nil
}

func (s Status) check() error {
	results := 0
	for _, set := range []bool{s.Artifact != nil, s.Unchanged, s.Failure != nil} {
		if set {
			results++
		}
	}
	switch {
	case !slices.Contains([]Phase{Fetching, Building, Packing, Done}, s.Phase):
		return fmt.Errorf("unknown phase %.40q", s.Phase)
	case results > 1, (results == 1) != (s.Phase == Done):
		return fmt.Errorf("%d results in phase %s", results, s.Phase)
	case s.Held && (s.Phase != Fetching || s.ContentDigest == ""):
		return errors.New("held without an unpacked source")
	case s.Artifact != nil && s.Artifact.Size < 0:
		return errors.New("negative size")
	case s.Failure != nil && !validReason.MatchString(string(s.Failure.Reason)):
		return fmt.Errorf("malformed reason %.40q", s.Failure.Reason)
	case !validDigest.MatchString(s.ContentDigest):
		return errors.New("malformed content digest")
	}
	return nil
}

// CleanText gives valid UTF-8 without NULs, cut to at most limit bytes.
func CleanText(text string, limit int) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "")
	}
	return text
}
