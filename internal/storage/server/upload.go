package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/buildermgr/builder-manager/internal/storage"
	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

// framingBytes is what a request body may hold besides an archive.
const framingBytes = 1 << 20

func (s *Server) upload(conn *pacedConn, r *http.Request) error {
	conn.Header().Set(storage.HeaderMaxBytes, strconv.FormatInt(s.maxBytes, 10))
	body, err := s.openBody(conn, r, s.maxBytes+framingBytes)
	if err != nil {
		return err
	}
	size, err := s.declaredSize(r)
	if err != nil {
		return err
	}
	// The signature is known only after the last byte. Until then the sender's word will do, since it can only get them refused.
	claimed := cmp.Or(r.Header.Get(signing.HeaderNamespace), r.Header.Get(storage.HeaderNamespace))
	if err := s.admit(conn, claimed, size, 0); err != nil {
		return err
	}
	file, err := s.backend.stage()
	if err != nil {
		return err
	}
	defer file.discard()

	formErr := receive(file, body, r.Header.Get("Content-Type"), size)
	if _, callersFault := errors.AsType[*refusal](formErr); formErr != nil && !callersFault {
		return formErr
	}
	scope, err := body.authenticate()
	if err != nil {
		return err
	}
	if formErr != nil {
		return formErr
	}

	if len(s.masters) == 0 && namespaceSyntax.MatchString(r.Header.Get(storage.HeaderNamespace)) {
		scope = r.Header.Get(storage.HeaderNamespace)
	}
	archive := name{scope, storage.NewUUID(s.cluster, storage.Series(r.Header.Get(storage.HeaderSeries)))}
	if err := s.admit(conn, scope, size, size); err != nil {
		return err
	}
	if err := file.commit(r.Context(), archive); err != nil {
		return err
	}
	s.log.Info("Stored an archive", "id", archive.id(), "bytes", size)
	return reply(conn, storage.UploadReply{ID: archive.id()})
}

// admit refuses an upload that would take a namespace past its share. staged is how much of it is on the volume already.
func (s *Server) admit(w http.ResponseWriter, namespace string, size, staged int64) error {
	space, err := s.backend.space(staged)
	if err != nil || space == nil {
		return err
	}
	if space.Admits(namespace, size) {
		return nil
	}
	if size > space.Free && space.Held[namespace] == 0 {
		return syscall.ENOSPC
	}
	w.Header().Set(storage.HeaderOverShare, "true")
	return refuse(http.StatusInsufficientStorage, fmt.Sprintf(
		"the archive has %s, and its namespace holds %s of a share of %s, which counts deleted Packages until they are pruned; "+
			"make it smaller, or ask the admin to enlarge the volume",
		humanize.IBytes(uint64(size)), humanize.IBytes(uint64(space.Held[namespace])), humanize.IBytes(uint64(space.Share(namespace)))))
}

func (s *Server) declaredSize(r *http.Request) (int64, error) {
	size, err := strconv.ParseInt(r.Header.Get(storage.HeaderFileSize), 10, 64)
	if size > s.maxBytes || r.ContentLength > s.maxBytes+framingBytes {
		return 0, refuse(http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the archive is over the cap of %d bytes, which %s sets", s.maxBytes, storage.MaxSizeVariable))
	}
	if err != nil || size < 0 {
		return 0, refuse(http.StatusBadRequest, "the "+storage.HeaderFileSize+" header must give the archive's size in bytes")
	}
	return size, nil
}

// receive copies the form's file to dst. An error that is not a refusal is dst's.
func receive(dst io.Writer, body io.Reader, contentType string, size int64) error {
	part, err := findFile(body, contentType)
	if err != nil {
		return err
	}
	received, err := io.Copy(dst, blameCaller{io.LimitReader(part, size+1)})
	if err != nil {
		return err
	}
	if received != size {
		return refuse(http.StatusBadRequest, fmt.Sprintf("the file does not have the %d bytes that %s declares", size, storage.HeaderFileSize))
	}
	return nil
}

func findFile(body io.Reader, contentType string) (io.Reader, error) {
	mediaType, params, err := mime.ParseMediaType(contentType)
	if err != nil || mediaType != "multipart/form-data" {
		return nil, refuse(http.StatusBadRequest, "an upload must be multipart/form-data")
	}
	form := multipart.NewReader(body, params["boundary"])
	for {
		part, err := form.NextPart()
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "the form has no file named "+storage.FileField)
		}
		if part.FormName() == storage.FileField && part.FileName() != "" {
			return part, nil
		}
	}
}

// blameCaller tells a failure to read the form from a failure to write the disk.
type blameCaller struct{ form io.Reader }

func (b blameCaller) Read(p []byte) (int, error) {
	n, err := b.form.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = refuse(http.StatusBadRequest, "the form ends in the middle of the file")
	}
	return n, err
}
