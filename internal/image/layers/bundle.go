// Package layers carries image layers from a builder pod to the manager, which alone may push them.
//
// A bundle is one file: the compressed layers, an Index as JSON, and the length of that in 8 bytes.
package layers

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// Index says what a bundle holds, and what the build asks of the image.
type Index struct {
	Layers []Layer `json:"layers"`
	// Config is the whole configuration, if the build made one. Otherwise the rest changes that of the base.
	Config json.RawMessage   `json:"config,omitempty"`
	Env    []string          `json:"env,omitempty"`
	Cmd    []string          `json:"cmd,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
}

// Layer is a tar.gz in the bundle.
type Layer struct {
	// Name says which layer of the image it is.
	Name string `json:"name"`
	// Digest is that of the compressed bytes, and DiffID that of the tar.
	Digest string `json:"digest"`
	DiffID string `json:"diffID"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
}

const (
	lengthBytes   = 8
	maxIndexBytes = 4 << 20
)

// ReadIndex trusts nothing in the bundle, since build code may have written it.
func ReadIndex(bundle io.ReaderAt, size int64) (index Index, err error) {
	var length int64
	if err := binary.Read(io.NewSectionReader(bundle, size-lengthBytes, lengthBytes), binary.BigEndian, &length); err != nil {
		return index, fmt.Errorf("the output has no index: %w", err)
	}
	start := size - lengthBytes - length
	if length < 0 || length > maxIndexBytes || start < 0 {
		return index, errors.New("the output has no index")
	}
	if err := json.NewDecoder(io.NewSectionReader(bundle, start, length)).Decode(&index); err != nil {
		return index, fmt.Errorf("the output's index cannot be read: %w", err)
	}
	for _, layer := range index.Layers {
		if layer.Offset < 0 || layer.Size < 0 || layer.Size > start-layer.Offset {
			return index, fmt.Errorf("the layer %.80q lies outside the output", layer.Name)
		}
	}
	return index, nil
}

// Writer makes a bundle.
type Writer struct {
	Index
	file *os.File
}

// Create starts a bundle at path.
func Create(path string) (*Writer, error) {
	file, err := os.Create(path)
	return &Writer{file: file}, err
}

// AddCompressed adds a layer that write gives as a tar.gz. write returns its DiffID.
func (w *Writer) AddCompressed(name string, write func(io.Writer) (diffID string, err error)) error {
	start, err := w.file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	sum := sha256.New()
	buffered := bufio.NewWriterSize(io.MultiWriter(w.file, sum), 64<<10)
	diffID, err := write(buffered)
	if err = errors.Join(err, buffered.Flush()); err != nil {
		return err
	}
	end, err := w.file.Seek(0, io.SeekCurrent)
	w.Layers = append(w.Layers,
		Layer{Name: name, Digest: fmt.Sprintf("sha256:%x", sum.Sum(nil)), DiffID: diffID, Offset: start, Size: end - start})
	return err
}

// Close ends the bundle with its Index.
func (w *Writer) Close() error {
	index, err := json.Marshal(w.Index)
	if err == nil {
		_, err = w.file.Write(binary.BigEndian.AppendUint64(index, uint64(len(index))))
	}
	return errors.Join(err, w.file.Close())
}
