package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"

	"github.com/buildermgr/builder-manager/internal/network"
	"github.com/buildermgr/builder-manager/internal/storage/signing"
)

const (
	fissionDefaultCapMiB = 256
	maxUploadReplyBytes  = 16 << 10
	hashChunkBytes       = 4 << 20
)

// Upload stores the first size bytes of content for namespace and returns the archive's URL. series may be empty.
// When signing, it reads content twice, because the signature covers the body and is sent before it.
func (c *Client) Upload(ctx context.Context, namespace string, series Series, content io.ReaderAt, size int64) (url string, err error) {
	id, err := c.upload(ctx, namespace, series, content, size)
	if hasStatus(err, http.StatusInsufficientStorage) && c.MakeRoom != nil && c.MakeRoom(ctx, namespace, size) {
		id, err = c.upload(ctx, namespace, series, content, size)
	}
	switch status, answered := errors.AsType[*statusError](err); {
	case answered && status.code == http.StatusRequestEntityTooLarge:
		return "", tooLarge(size, status.header)
	case answered && status.header.Get(HeaderOverShare) != "":
		return "", fmt.Errorf("%w: %s", ErrOverShare, status.body)
	case err != nil:
		return "", fmt.Errorf("upload archive: %w", err)
	}
	return c.URL(id), nil
}

func (c *Client) upload(ctx context.Context, namespace string, series Series, content io.ReaderAt, size int64) (id string, err error) {
	form, err := newForm(content, size)
	if err != nil {
		return "", err
	}
	form.namespace, form.series = namespace, series
	if len(c.master) > 0 {
		if err := form.hash(ctx); err != nil {
			return "", err
		}
	}
	body, err := c.do(ctx, namespace, request{method: http.MethodPost, url: c.BaseURL() + ArchivePath, form: form})
	if err != nil {
		return "", err
	}
	reply, err := decodeReply[UploadReply](body, maxUploadReplyBytes)
	if err == nil && reply.ID == "" {
		err = errors.New("storage's reply has no id")
	}
	return reply.ID, err
}

func tooLarge(size int64, header http.Header) error {
	limit := fmt.Sprintf("Fission's default cap is %d MiB", fissionDefaultCapMiB)
	if maxBytes, err := strconv.ParseInt(header.Get(HeaderMaxBytes), 10, 64); err == nil {
		limit = "the cap is " + describeSize(maxBytes)
	}
	return fmt.Errorf("%w: it is %s and %s; make it smaller, or raise %s on the storage service",
		ErrTooLarge, describeSize(size), limit, MaxSizeVariable)
}

func describeSize(n int64) string {
	return fmt.Sprintf("%.1f MiB (%d bytes)", float64(n)/(1<<20), n)
}

// form is a multipart body with one file, which is never held in memory.
type form struct {
	head, tail  []byte
	contentType string
	content     io.ReaderAt
	size        int64
	digest      signing.Digest
	namespace   string
	series      Series
}

func newForm(content io.ReaderAt, size int64) (*form, error) {
	if size < 0 {
		return nil, fmt.Errorf("the size %d is negative", size)
	}
	if size > 0 {
		if n, err := content.ReadAt(make([]byte, 1), size-1); n == 0 {
			return nil, fmt.Errorf("read the last of its %d bytes: %w", size, err)
		}
	}
	var framing bytes.Buffer
	writer := multipart.NewWriter(&framing)
	if _, err := writer.CreateFormFile(FileField, "archive"); err != nil {
		return nil, err
	}
	split := framing.Len()
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return &form{
		head:        framing.Bytes()[:split],
		tail:        framing.Bytes()[split:],
		contentType: writer.FormDataContentType(),
		content:     content,
		size:        size,
	}, nil
}

func (f *form) open() io.Reader {
	return io.MultiReader(bytes.NewReader(f.head), io.NewSectionReader(f.content, 0, f.size), bytes.NewReader(f.tail))
}

func (f *form) hash(ctx context.Context) error {
	sum, body := sha256.New(), f.open()
	for ctx.Err() == nil {
		_, err := io.CopyN(sum, body, hashChunkBytes)
		if errors.Is(err, io.EOF) {
			f.digest = signing.Digest(sum.Sum(nil))
			return nil
		}
		if err != nil {
			return fmt.Errorf("read its content: %w", err)
		}
	}
	return ctx.Err()
}

func (f *form) attach(req *http.Request, guard *network.StallGuard) {
	req.Header.Set("Content-Type", f.contentType)
	req.Header.Set(HeaderFileSize, strconv.FormatInt(f.size, 10))
	req.Header.Set(HeaderNamespace, f.namespace)
	req.Header.Set(HeaderSeries, string(f.series))
	req.ContentLength = int64(len(f.head)+len(f.tail)) + f.size
	req.Body = io.NopCloser(guard.Upload(f.open(), req.ContentLength))
}
