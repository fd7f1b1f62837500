package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/download"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/network"
)

func (j *job) fetch(ctx context.Context) (err error) {
	options := archive.UnpackOptions{
		Limits: j.archiveLimits(), Root: j.request.Source.Root, Verified: strings.TrimSpace(j.request.Source.SHA256) != "",
		Words: slices.Collect(maps.Keys(j.request.Identity)),
	}
	if j.request.Source.URL == "" {
		err = j.receive(ctx)
	} else {
		options.Name, err = j.download(ctx)
	}
	if err != nil {
		return err
	}
	if j.source, err = archive.Unpack(ctx, j.paths.download, j.paths.unpacked, options); err != nil {
		return archiveFailure(err, protocol.SourceInvalid, protocol.SourceInvalid)
	}
	if err := j.enterWorkDir(); err != nil {
		return err
	}
	j.addIdentity(options.Words)
	j.update(func(s *protocol.Status) { s.ContentDigest = j.source.Digest })
	return archive.RemoveAll(j.paths.download)
}

func (j *job) enterWorkDir() error {
	dir := j.request.Source.WorkDir
	if dir == "" {
		return nil
	}
	j.paths.source = filepath.Join(j.paths.unpacked, dir)
	if info, err := os.Stat(j.paths.source); err != nil || !info.IsDir() || !filepath.IsLocal(dir) {
		return protocol.Failf(protocol.SourceInvalid, "the source has no folder %q: correct the annotation buildermgr.dev/work-dir", dir)
	}
	j.extendDigest(dir)
	return nil
}

// addIdentity keeps a build that reads its Package or commit from taking the result of another's.
func (j *job) addIdentity(variables []string) {
	const mostRead = 1 << 20
	text, searchPath := j.request.Command, j.baseEnvironment()["PATH"]
	for _, word := range j.words[:min(len(j.words), maxHintWords)] { // the image's own script may read them too
		if script := cmp.Or(j.lookPath(word, searchPath), word); filepath.IsAbs(script) && isText(readHead(script)) {
			text += string(readStart(script, mostRead))
		}
	}
	if j.source.Mentions || slices.ContainsFunc(variables, func(name string) bool { return strings.Contains(text, name) }) {
		j.extendDigest(strings.Join(environment(j.request.Identity).list(), "\n"))
	}
}

func (j *job) extendDigest(with string) {
	j.source.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(j.source.Digest+"\x00"+with)))
}

func (j *job) receive(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { _ = j.upload.Close() })
	upload := &network.WatchedReader{Reader: j.upload}
	err := j.checkSum(j.save(upload))
	stop()
	if err == nil {
		j.markReceived()
	} else if ctx.Err() == nil {
		j.mu.Lock()
		j.uploadErr = upload.Err()
		j.mu.Unlock()
	}
	return err
}

// download gives the URL's file name.
func (j *job) download(ctx context.Context) (string, error) {
	j.markReceived()
	options := download.Options{Proxy: j.baseEnvironment().proxy(), CABundle: j.request.CABundle, Netrc: j.netrc(), Notef: j.log.Notef}
	file, err := download.Open(ctx, j.request.Source.URL, options)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if file.Size > j.request.Limits.ArchiveBytes {
		return "", j.tooLarge()
	}
	saved, err := j.save(file)
	if err == nil && file.Encoding != "" {
		return file.Name, j.decode(saved, file.Encoding)
	}
	return file.Name, j.checkSum(saved, err)
}

// netrc is the build's own, or else the image's.
func (j *job) netrc() string {
	for _, input := range j.request.Inputs {
		if filepath.Clean(strings.TrimPrefix(input.File, "~/")) == ".netrc" {
			return string(input.Value)
		}
	}
	return string(readStart(filepath.Join("/", j.runner.variables["HOME"], ".netrc"), protocol.MaxInputBytes))
}

// decode undoes a Content-Encoding. Servers also give that label to a tar.gz, so the checksum may be of either form.
func (j *job) decode(served spooled, encoding download.Encoding) error {
	mismatch := j.checkSum(served, nil)
	file, err := os.Open(j.paths.download)
	if err != nil {
		return err
	}
	defer file.Close()
	content := io.NewSectionReader(file, 0, served.size)
	isArchive, _ := archive.IsArchive(content, "") // what is wrong with it shows later
	if isArchive && mismatch == nil {
		return nil
	}
	plain, err := encoding.Decode(content)
	if plain == nil {
		return cmp.Or(mismatch, err)
	}
	defer plain.Close()
	if err := os.Remove(j.paths.download); err != nil {
		return err
	}
	watched := &network.WatchedReader{Reader: plain}
	decoded, err := j.save(watched)
	switch {
	case isArchive && j.checkSum(decoded, err) != nil:
		return mismatch
	case watched.Err() != nil:
		return protocol.Failf(protocol.SourceInvalid,
			"the server's %s encoding of the source is damaged (%v): mend the server", encoding, watched.Err())
	case mismatch == nil:
		return err
	}
	return j.checkSum(decoded, err)
}

// spooled is a source on disk. sum is of no use unless a checksum is declared.
type spooled struct {
	size int64
	sum  string
}

func (j *job) save(source io.Reader) (spooled, error) {
	file, err := os.Create(j.paths.download)
	if err != nil {
		return spooled{}, err
	}
	defer file.Close()
	hash := sha256.New()
	if strings.TrimSpace(j.request.Source.SHA256) != "" {
		source = io.TeeReader(source, hash)
	}
	limit := j.request.Limits.ArchiveBytes
	size, err := io.Copy(file, io.LimitReader(source, max(limit, limit+1))) // the sum can overflow
	if err == nil && size > limit {
		err = j.tooLarge()
	}
	return spooled{size, hex.EncodeToString(hash.Sum(nil))}, cmp.Or(err, file.Close())
}

// checkSum passes on an error of save.
func (j *job) checkSum(file spooled, err error) error {
	if declared := strings.TrimSpace(j.request.Source.SHA256); err == nil && declared != "" && !strings.EqualFold(declared, file.sum) {
		return protocol.Failf(protocol.ChecksumMismatch,
			"the source's %d bytes have SHA-256 %s, but the Package declares %.80q: correct the checksum, or the source",
			file.size, file.sum, declared)
	}
	return err
}

func (j *job) tooLarge() error {
	return protocol.Failf(protocol.LimitExceeded,
		"the source is larger than the limit of %s for an archive: make it smaller, or ask the admin to raise the limit",
		quantity(j.request.Limits.ArchiveBytes))
}
