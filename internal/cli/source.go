package cli

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/cli/folder"
	"github.com/buildermgr/builder-manager/internal/git/ignore"
)

// packed is a source archive in a temporary file.
type packed struct {
	*os.File
	size int64
	sum  string
}

func (p *packed) open() io.Reader { return io.NewSectionReader(p.File, 0, p.size) }

func (a *app) pack(ctx context.Context, o *buildOptions) (*packed, error) {
	file, err := archive.TempFile("")
	if err != nil {
		return nil, err
	}
	hash, bar := sha256.New(), a.progress("Packing", -1)
	result, err := packSource(ctx, o, io.MultiWriter(file, hash, bar))
	_ = bar.Finish()
	size, seekErr := file.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, seekErr); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	a.notef("Packed %s (%s).", english.Plural(result.Files, "file", ""), humanize.IBytes(uint64(size)))
	if len(result.Linked) > 0 {
		a.notef("Taken from outside the folder, through links: %s.", plain(firstOf(result.Linked)))
	}
	if len(result.LeftOut) > 0 {
		a.notef("Left out, as ignored: %s. To bring one back, write !NAME in %s.", plain(firstOf(result.LeftOut)), ignore.File)
	}
	return &packed{file, size, hex.EncodeToString(hash.Sum(nil))}, nil
}

func firstOf(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// kindOf gives an error for an archive that no builder would take.
func kindOf(source string) (isArchive, isDir bool, err error) {
	file, err := os.Open(source)
	if err != nil {
		return false, false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.IsDir() {
		return false, true, err
	}
	isArchive, err = archive.IsArchive(io.NewSectionReader(file, 0, info.Size()), source)
	return isArchive, false, err
}

// packSource passes an archive on as it is. Any other file keeps its name, in an archive of its own.
func packSource(ctx context.Context, o *buildOptions, to io.Writer) (folder.Packed, error) {
	switch isArchive, isDir, err := kindOf(o.dir); {
	case err != nil:
		return folder.Packed{}, err
	case isDir:
		return folder.Pack(ctx, o.dir, to, o.archive)
	case !isArchive:
		return folder.PackFile(o.dir, to)
	}
	file, err := os.Open(o.dir)
	if err != nil {
		return folder.Packed{}, err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return folder.Packed{Files: 1}, err
}
