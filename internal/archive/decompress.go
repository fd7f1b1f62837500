package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"regexp"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

var bzip2Signature = regexp.MustCompile(`^BZh[1-9](1AY&SY|\x17rE8P)`)

// The second is a frame to skip, with which pzstd starts.
var zstdSignatures = []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}

const gzipSignature = "\x1f\x8b\x08"

// decompress reads a file as tar does, by its first bytes. compression is empty for a plain one.
func decompress(file *io.SectionReader) (plain io.ReadCloser, compression string, err error) {
	const longestWindow = 128 << 20 // zstd's own limit without --long
	content := bufio.NewReaderSize(fromStart(file), bufferBytes)
	switch head, _ := content.Peek(tarBlock); {
	case isTar(head):
	case bytes.HasPrefix(head, []byte(gzipSignature)):
		inflated, err := gzip.NewReader(content)
		return io.NopCloser(&gzipMembers{inflated, content}), "gzip", err
	case bzip2Signature.Match(head):
		return io.NopCloser(bzip2Streams{bzip2.NewReader(content)}), "bzip2", nil
	case bytes.HasPrefix(head, []byte("\xfd7zXZ\x00")):
		inflated, err := xz.NewReader(content)
		return io.NopCloser(inflated), "xz", err
	case hasAnyPrefix(head, zstdSignatures):
		inflated, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(longestWindow))
		if err != nil {
			return nil, "zstd", err
		}
		return inflated.IOReadCloser(), "zstd", nil
	}
	return io.NopCloser(content), "", nil
}

// gzipMembers passes over what follows the last member, as gzip does: bsdtar's padding, or a line end that a script has added.
type gzipMembers struct {
	member *gzip.Reader
	file   *bufio.Reader
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	g.member.Multistream(false)
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		if next, _ := g.file.Peek(len(gzipSignature)); string(next) == gzipSignature {
			err = g.member.Reset(g.file)
		}
	}
	return n, err
}

// bzip2Streams does the same for bzip2, whose reader has checked the last stream's sum before it gives this error.
type bzip2Streams struct{ io.Reader }

func (b bzip2Streams) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if errors.Is(err, bzip2.StructuralError("bad magic value in continuation file")) {
		err = io.EOF
	}
	return n, err
}
