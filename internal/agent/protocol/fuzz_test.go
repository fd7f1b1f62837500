package protocol_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

func FuzzDecodeRequest(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x0f{\"command\":\"a\"}source"))
	f.Add([]byte("\xff\xff\xff\xff{}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		request, err := protocol.DecodeRequest(bytes.NewReader(data))
		if err != nil {
			return
		}
		encoded, err := protocol.EncodeRequest(request)
		if err != nil {
			t.Fatal(err)
		}
		stream := bytes.NewBuffer(append(encoded, "source"...))
		again, err := protocol.DecodeRequest(stream)
		if err != nil || again.Command != request.Command || again.Limits != request.Limits || stream.String() != "source" {
			t.Fatalf("round trip gave %+v, %v, and left %q", again, err, stream)
		}
	})
}

func FuzzDecodeStatus(f *testing.F) {
	f.Add([]byte(`{"phase":"Done","failure":{"reason":"Newer","message":"a\u0000"},"log":"\u0000\ud800","future":1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		status, err := protocol.DecodeStatus(data)
		if err != nil {
			return
		}
		text := status.Log + strings.Join(status.Omitted, "")
		if status.Failure != nil {
			text += status.Failure.Message
		}
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Fatalf("unclean text %q", text)
		}
	})
}
