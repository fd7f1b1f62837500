package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/buildermgr/builder-manager/internal/storage"
)

var errBucket = errors.New("the S3 bucket cannot be used")

// Bucket says where in S3 the archives are. The keys come from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.
type Bucket struct {
	Endpoint, Region, Name, Prefix string
}

// bucketStore is a backend in S3. Its disk spools uploads, whose signature is known only
// after the last byte, and serves the archives of a volume until they have been moved.
type bucketStore struct {
	client       *minio.Client
	name, prefix string
	location     string
	disk         *disk
	moved        atomic.Bool
}

func openBucket(b *Bucket, local *disk) (*bucketStore, error) {
	const tries = 3 // the caller retries for longer, and says so meanwhile
	endpoint, err := url.Parse(b.Endpoint)
	if err != nil || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" ||
		endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the S3 endpoint must have the form http[s]://host[:port]")
	}
	if err := s3utils.CheckValidBucketName(b.Name); err != nil {
		return nil, fmt.Errorf("the bucket %q: %w", b.Name, err)
	}
	// A key saved from a file ends in a line break.
	key := func(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
	id, secret := key("AWS_ACCESS_KEY_ID"), key("AWS_SECRET_ACCESS_KEY")
	if id == "" || secret == "" {
		return nil, errors.New("S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(id, secret, key("AWS_SESSION_TOKEN")), Secure: endpoint.Scheme == "https", Region: b.Region,
		MaxRetries: tries,
	})
	prefix := strings.TrimPrefix(strings.Trim(b.Prefix, "/")+"/", "/")
	return &bucketStore{client: client, name: b.Name, prefix: prefix, location: storage.Location(b.Endpoint, b.Name, b.Prefix), disk: local},
		err
}

func (b *bucketStore) key(archive name) string { return b.prefix + archive.file() }

// fault tells a missing archive from a missing bucket, which must not look as if every archive were lost.
func (b *bucketStore) fault(err error) error {
	if err == nil {
		return nil
	}
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return fs.ErrNotExist
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		err = network.Err // without the local port, which would make each try a new message
	}
	return fmt.Errorf("%w: %s: %w", errBucket, b.name, err)
}

func (b *bucketStore) check(ctx context.Context) error {
	const patience = 4 * time.Second // less than the manager's, so that it hears the cause
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix, MaxKeys: 1}) {
		return b.fault(object.Err)
	}
	return b.fault(ctx.Err())
}

func (b *bucketStore) open(ctx context.Context, archive name) (io.ReadCloser, int64, error) {
	if content, size, err := b.disk.open(ctx, archive); !errors.Is(err, fs.ErrNotExist) {
		return content, size, err
	}
	content, info, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.key(archive), minio.GetObjectOptions{})
	return content, info.Size, b.fault(err)
}

func (b *bucketStore) remove(ctx context.Context, archive name) error {
	// S3 says nothing of a missing object that is deleted.
	content, _, err := b.open(ctx, archive)
	if err != nil {
		return err
	}
	_ = content.Close()
	if err := b.disk.remove(ctx, archive); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return b.fault(b.client.RemoveObject(ctx, b.name, b.key(archive), minio.RemoveObjectOptions{}))
}

func (b *bucketStore) list(ctx context.Context) (listing, error) {
	onVolume, err := b.disk.list(ctx)
	if err != nil {
		return nil, err
	}
	all, err := b.objects(ctx)
	if err != nil {
		return nil, err
	}
	maps.Copy(all, onVolume)
	return all, nil
}

// objects lists the bucket's archives. Objects with other names are somebody else's.
func (b *bucketStore) objects(ctx context.Context) (listing, error) {
	found := listing{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix}) {
		if object.Err != nil {
			return nil, b.fault(object.Err)
		}
		if archive, ok := parseFile(strings.TrimPrefix(object.Key, b.prefix)); ok {
			found[archive] = details{object.Size, object.LastModified}
		}
	}
	return found, b.fault(ctx.Err())
}

func (*bucketStore) space(int64) (*storage.Space, error) { return nil, nil }

// put reads a file in place, so memory does not grow with it. S3 shows an object only once it is whole.
func (b *bucketStore) put(ctx context.Context, archive name, content io.Reader, size int64) error {
	_, err := b.client.PutObject(ctx, b.name, b.key(archive), content, size, minio.PutObjectOptions{ContentType: "application/octet-stream"})
	return b.fault(err)
}

func (b *bucketStore) stage() (staged, error) {
	file, err := os.CreateTemp(b.disk.uploads, "")
	if err != nil {
		return nil, err
	}
	return &stagedObject{stagedFile{disk: b.disk, file: file}, b}, nil
}

type stagedObject struct {
	stagedFile
	bucket *bucketStore
}

func (s *stagedObject) commit(ctx context.Context, archive name) error {
	return s.bucket.put(ctx, archive, io.NewSectionReader(s.file, 0, s.size), s.size)
}
