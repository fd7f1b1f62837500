package fetch

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/buildermgr/builder-manager/internal/git/ignore"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// largeFile is kept in the LFS of a repository.
type largeFile struct {
	gitremote.LFSObject
	repository *repository
}

// largeFiles are those of one checkout.
type largeFiles struct {
	// expected lists each repository's in the order of the walk, so that a server is asked for many at once.
	expected map[string][]gitremote.LFSObject
	servers  map[string]*gitremote.LFS
	bytes    int64
}

var pointerText = regexp.MustCompile(
	`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize ([0-9]{1,18})\s*$`)

func parsePointer(text []byte) (object gitremote.LFSObject, isPointer bool) {
	pointer := pointerText.FindSubmatch(text)
	if pointer == nil {
		return object, false
	}
	size, _ := strconv.ParseInt(string(pointer[2]), 10, 64) // it has at most 18 digits
	return gitremote.LFSObject{OID: string(pointer[1]), Size: size}, true
}

// largeFileOf is nil unless the file is a pointer, in a folder where .gitattributes gives any file to LFS.
func (w *walker) largeFileOf(parent folder, f File) (*largeFile, error) {
	const shortest, longest = 120, 1024
	if size := f.Content.Size(); size < shortest || size >= longest {
		return nil, nil
	}
	text, err := io.ReadAll(io.NewSectionReader(f.Content, 0, longest))
	object, isPointer := parsePointer(text)
	if !isPointer {
		return nil, err
	}
	for _, tree := range append(slices.Clip(parent.above[parent.repository.depth:]), parent.tree) {
		if uses, err := w.usesLFS(tree); err != nil {
			return nil, err
		} else if uses {
			return &largeFile{object, parent.repository}, nil
		}
	}
	return nil, nil
}

func (w *walker) usesLFS(tree plumbing.Hash) (bool, error) {
	if uses, known := w.withLFS[tree]; known {
		return uses, nil
	}
	attributes, err := w.readRules(tree, ".gitattributes")
	w.withLFS[tree] = strings.Contains(attributes, "filter=lfs")
	return w.withLFS[tree], err
}

// expect notes a large file before any is downloaded.
func (c *checkout) expect(f File) error {
	if f.large == nil {
		return nil
	}
	limit, key := c.fetcher.config.Git.MaxCloneBytes, f.large.repository.remote.Key()
	if f.large.Size > limit-c.large.bytes {
		return tooLarge("The files in Git LFS have more than %d bytes (BUILDERMGR_GIT_MAX_SIZE). Leave some out with %s.", limit, ignore.File)
	}
	if c.large.expected == nil {
		c.large.expected, c.large.servers = map[string][]gitremote.LFSObject{}, map[string]*gitremote.LFS{}
	}
	c.large.bytes, c.large.expected[key] = c.large.bytes+f.large.Size, append(c.large.expected[key], f.large.LFSObject)
	return nil
}

func (c *checkout) copyLarge(ctx context.Context, to io.Writer, f *largeFile) error {
	remote := f.repository.remote
	return c.fetcher.unlessPaused(remote, func() error {
		if c.large.servers[remote.Key()] == nil {
			text, err := (&walker{checkout: c, store: c.clone.store}).readRules(f.repository.tree, ".lfsconfig")
			settings := gitconfig.New()
			if err = cmp.Or(err, gitconfig.NewDecoder(strings.NewReader(text)).Decode(settings)); err != nil {
				return invalidTree(".lfsconfig cannot be read: %v", err)
			}
			server, err := c.fetcher.client.LFS(ctx, remote, settings.Section("lfs").Option("url"), c.large.expected[remote.Key()])
			if err != nil {
				return err
			}
			c.large.servers[remote.Key()] = server
		}
		return c.large.servers[remote.Key()].Copy(ctx, to, f.LFSObject)
	})
}

func (l *largeFiles) close() {
	for _, server := range l.servers {
		server.Close()
	}
}
