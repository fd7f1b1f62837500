package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// Add reads a pack. If it fails, the Store is as it was.
func (s *Store) Add(ctx context.Context, pack io.Reader) error {
	start := s.end
	u := &unpacker{Store: s, placed: map[int64]extent{}, out: bufio.NewWriterSize(nil, 64<<10), in: bufio.NewReader(nil)}
	if err := u.run(ctx, packfile.NewScanner(pack)); err != nil {
		return errors.Join(err, s.truncate(start))
	}
	return nil
}

type unpacker struct {
	*Store
	// placed holds the finished objects by their position in the pack.
	placed map[int64]extent
	// waiting holds the deltas that came before their base.
	waiting []delta
	out     *bufio.Writer
	in      *bufio.Reader
}

type delta struct {
	header       *packfile.ObjectHeader
	instructions extent
}

func (u *unpacker) run(ctx context.Context, scanner *packfile.Scanner) error {
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	if int64(count)+int64(len(u.index)) > int64(u.limits.Objects) {
		return ErrTooManyObjects
	}
	for range count {
		if err := u.next(ctx, scanner); err != nil {
			return err
		}
	}
	if _, err := scanner.Checksum(); err != nil {
		return err
	}
	for len(u.waiting) > 0 {
		round := u.waiting
		u.waiting = nil
		for _, d := range round {
			if err := u.resolve(ctx, d); err != nil {
				return err
			}
		}
		if len(u.waiting) == len(round) {
			return fmt.Errorf("%w: a delta has no base", ErrMalformed)
		}
	}
	return nil
}

func (u *unpacker) next(ctx context.Context, scanner *packfile.Scanner) error {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return err
	}
	object, err := u.write(header.Type, header.Length, func(w io.Writer) error {
		written, _, err := scanner.NextObject(w)
		if err == nil && written != header.Length {
			return fmt.Errorf("%w: an object is shorter than it says", ErrMalformed)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case header.Type.IsDelta():
		return u.resolve(ctx, delta{header, object})
	}
	u.placed[header.Offset] = object
	return ctx.Err()
}

// write appends what fill gives, and indexes it unless it is a delta.
func (u *unpacker) write(kind plumbing.ObjectType, size int64, fill func(io.Writer) error) (extent, error) {
	if size < 0 || size > u.limits.Bytes-u.end {
		return extent{}, ErrTooManyBytes
	}
	object, hasher := extent{u.end, size, kind}, plumbing.NewHasher(kind, size)
	u.out.Reset(io.MultiWriter(io.NewOffsetWriter(u.file, u.end), hasher))
	if err := fill(u.out); err != nil {
		return extent{}, err
	}
	if err := u.out.Flush(); err != nil {
		return extent{}, err
	}
	u.end += size
	if kind.IsDelta() {
		return object, nil
	}
	return u.keep(hasher.Sum(), object), nil
}

func (u *unpacker) resolve(ctx context.Context, d delta) error {
	base, found := u.placed[d.header.OffsetReference]
	if d.header.Type == plumbing.REFDeltaObject {
		base, found = u.find(d.header.Reference)
	}
	if !found {
		u.waiting = append(u.waiting, d)
		return ctx.Err()
	}
	u.in.Reset(u.section(d.instructions))
	size, err := readDeltaHeader(u.in, base.size)
	if err != nil {
		return err
	}
	u.placed[d.header.Offset], err = u.write(base.kind, size, func(w io.Writer) error {
		return applyDelta(ctx, w, u.section(base), u.in, size)
	})
	return err
}
