package archive

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"
)

const (
	// pieceBytes is how much of a file is compressed on its own. Changing it changes the archive's bytes.
	pieceBytes   = 512 << 10
	batchPieces  = 256
	deflateLevel = 5
)

// entryTime is after the start of zip's calendar in every time zone. IsPacked knows stored archives by it, so it must never change.
var entryTime = time.Date(1980, time.February, 1, 0, 0, 0, 0, time.UTC)

// piece is a stretch of an item. The deflate streams of an item's pieces join into one.
type piece struct {
	item                 *item
	offset, size         int64
	plainEnd, deflateEnd int // in the batch's buffers
}

// batch is the work of one goroutine: pieces of about pieceBytes in all.
type batch struct {
	pieces   []piece
	plain    []byte
	deflated bytes.Buffer
	ready    chan struct{}
}

var (
	batches   = sync.Pool{New: func() any { return &batch{plain: make([]byte, pieceBytes)} }}
	deflaters = sync.Pool{New: func() any {
		w, _ := flate.NewWriter(io.Discard, deflateLevel) // fails only for an unknown level
		return w
	}}
)

// writeZip compresses in parallel and writes in order. The queue's length bounds its memory.
func writeZip(ctx context.Context, root *os.Root, items []item, comment string, w io.Writer) error {
	tasks, ctx := errgroup.WithContext(ctx)
	queue := make(chan *batch, workers()+1)
	tasks.Go(func() error {
		defer close(queue)
		for pieces := range splitBatches(items) {
			b := batches.Get().(*batch)
			b.pieces, b.ready = pieces, make(chan struct{})
			select {
			case queue <- b:
				tasks.Go(func() error { return b.compress(root) })
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	tasks.Go(func() error { return writeBatches(ctx, queue, comment, w) })
	return tasks.Wait()
}

func splitBatches(items []item) iter.Seq[[]piece] {
	return func(yield func([]piece) bool) {
		var pieces []piece
		var total int64
		for i := range items {
			for offset := int64(0); offset == 0 || offset < items[i].size; offset += pieceBytes {
				size := min(items[i].size-offset, pieceBytes)
				if total+size > pieceBytes || len(pieces) == batchPieces {
					if !yield(slices.Clone(pieces)) {
						return
					}
					pieces, total = pieces[:0], 0
				}
				total += size
				pieces = append(pieces, piece{item: &items[i], offset: offset, size: size, plainEnd: int(total)})
			}
		}
		yield(pieces)
	}
}

func (b *batch) plainOf(p piece) []byte { return b.plain[p.plainEnd-int(p.size) : p.plainEnd] }

// compress leaves ready open when it fails. The writer then stops through the context.
func (b *batch) compress(root *os.Root) error {
	folders := directoryCache{root: root}
	defer folders.close()
	deflater := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(deflater)
	b.deflated.Reset()
	for i, p := range b.pieces {
		if p.item.mode.IsRegular() {
			if err := p.read(&folders, b.plainOf(p)); err != nil {
				return err
			}
			deflater.Reset(&b.deflated)
			if err := p.deflate(deflater, b.plainOf(p)); err != nil {
				return err
			}
		}
		b.pieces[i].deflateEnd = b.deflated.Len()
	}
	close(b.ready)
	return nil
}

func (p piece) read(folders *directoryCache, into []byte) error {
	if p.item.source == "" {
		copy(into, p.item.script[p.offset:])
		return nil
	}
	file, err := openItem(folders, *p.item)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.ReadAt(into, p.offset)
	return outputFault(p.item.name, err)
}

func (p piece) deflate(deflater *flate.Writer, plain []byte) error {
	if _, err := deflater.Write(plain); err != nil {
		return err
	}
	if p.offset+p.size < p.item.size {
		return deflater.Flush()
	}
	return deflater.Close()
}

func writeBatches(ctx context.Context, queue <-chan *batch, comment string, w io.Writer) error {
	buffered := bufio.NewWriterSize(w, bufferBytes)
	out := newPieceWriter(buffered)
	if err := out.zip.SetComment(comment); err != nil {
		return err
	}
	for b := range queue {
		select {
		case <-b.ready:
		case <-ctx.Done():
			return ctx.Err()
		}
		start := 0
		for _, p := range b.pieces {
			if err := out.write(p, b.plainOf(p), b.deflated.Bytes()[start:p.deflateEnd]); err != nil {
				return err
			}
			start = p.deflateEnd
		}
		b.pieces = nil
		batches.Put(b)
	}
	// A queue that was cut short must not end in a valid archive.
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := out.zip.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// pieceWriter gives the zip package the plain bytes, for its checksum and sizes, and stores the ready-made deflate stream.
type pieceWriter struct {
	zip             *zip.Writer
	plain, deflated io.Writer
}

type discardCloser struct{}

func (discardCloser) Write(p []byte) (int, error) { return len(p), nil }
func (discardCloser) Close() error                { return nil }

func newPieceWriter(w io.Writer) *pieceWriter {
	out := &pieceWriter{zip: zip.NewWriter(w)}
	out.zip.RegisterCompressor(zip.Deflate, func(entry io.Writer) (io.WriteCloser, error) {
		out.deflated = entry
		return discardCloser{}, nil
	})
	return out
}

func (w *pieceWriter) write(p piece, plain, deflated []byte) (err error) {
	if p.offset == 0 {
		header := &zip.FileHeader{Name: p.item.name, Method: zip.Deflate, Modified: entryTime}
		header.SetMode(p.item.mode)
		if w.plain, err = w.zip.CreateHeader(header); err != nil || p.item.mode.IsDir() {
			return err
		}
	}
	if _, err := w.plain.Write(plain); err != nil {
		return err
	}
	_, err = w.deflated.Write(deflated)
	return err
}
