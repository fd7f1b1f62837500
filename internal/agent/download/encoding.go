package download

import (
	"compress/zlib"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
)

// Encoding is a Content-Encoding that compresses, or empty. None is asked for, but object stores send the one that a file was stored with.
type Encoding string

// encodingOf passes over labels such as "utf-8" and "aws-chunked", as browsers do.
func encodingOf(header http.Header) Encoding {
	for label := range strings.SplitSeq(strings.ToLower(strings.Join(header.Values("Content-Encoding"), ",")), ",") {
		if label = strings.TrimPrefix(strings.TrimSpace(label), "x-"); slices.Contains([]string{"gzip", "deflate", "zstd", "br"}, label) {
			return Encoding(label)
		}
	}
	return ""
}

// Decode gives nil if the first bytes show that the label is wrong.
func (e Encoding) Decode(served *io.SectionReader) (io.ReadCloser, error) {
	switch e {
	case "gzip":
		if decoded, err := gzip.NewReader(served); err == nil {
			return decoded, nil
		}
	case "deflate":
		if decoded, err := zlib.NewReader(served); err == nil {
			return decoded, nil
		}
	case "zstd":
		const longestWindow = 128 << 20
		decoded, err := zstd.NewReader(served, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(longestWindow))
		if err != nil {
			return nil, err
		}
		return decoded.IOReadCloser(), nil
	default:
		return nil, protocol.Failf(protocol.SourceInvalid,
			"the server sends the source with Content-Encoding: %s, which is not supported: store it without one, or with gzip", e)
	}
	return nil, nil
}
