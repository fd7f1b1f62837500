package store

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

var errBadDelta = fmt.Errorf("%w: a delta does not fit its base", ErrMalformed)

// readDeltaHeader returns the size of the result.
func readDeltaHeader(instructions io.ByteReader, baseSize int64) (int64, error) {
	from, fromErr := binary.ReadUvarint(instructions)
	to, toErr := binary.ReadUvarint(instructions)
	if errors.Join(fromErr, toErr) != nil || from != uint64(baseSize) || to > math.MaxInt64 {
		return 0, errBadDelta
	}
	return int64(to), nil
}

// applyDelta writes exactly size bytes, each run copied from the base or from the instructions.
func applyDelta(ctx context.Context, out io.Writer, base *io.SectionReader, instructions *bufio.Reader, size int64) error {
	const copyFromBase = 0x80
	for size > 0 && ctx.Err() == nil {
		opcode, err := instructions.ReadByte()
		if err != nil {
			return errBadDelta
		}
		from, length := io.Reader(instructions), int64(opcode)
		if opcode&copyFromBase != 0 {
			var offset int64
			if offset, length, err = readCopy(opcode, instructions); err != nil {
				return errBadDelta
			}
			from = io.NewSectionReader(base, offset, length)
		}
		if length == 0 || length > size {
			return errBadDelta
		}
		if _, err := io.CopyN(out, from, length); errors.Is(err, io.EOF) {
			return errBadDelta
		} else if err != nil {
			return err
		}
		size -= length
	}
	return ctx.Err()
}

// readCopy reads a four-byte offset and a three-byte length, of which only the bytes that the opcode flags are present.
func readCopy(opcode byte, instructions io.ByteReader) (offset, length int64, err error) {
	var fields [8]byte
	for i := range 7 {
		if opcode&(1<<i) != 0 {
			if fields[i], err = instructions.ReadByte(); err != nil {
				return 0, 0, err
			}
		}
	}
	offset, length = int64(binary.LittleEndian.Uint32(fields[:4])), int64(binary.LittleEndian.Uint32(fields[4:]))
	if length == 0 {
		length = 1 << 16
	}
	return offset, length, nil
}
