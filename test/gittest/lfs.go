package gittest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"sync/atomic"
)

// LFS is a Git LFS server that keeps its objects in memory. Its Front serves every repository.
type LFS struct {
	// Store is the URL under which objects are downloaded.
	Store   string
	Batches atomic.Int64
	// Objects has each content by its hash.
	Objects sync.Map
}

// OID is the name of a content in LFS.
func OID(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// Add stores a content, and gives the pointer to commit.
func (l *LFS) Add(content string) string {
	l.Objects.Store(OID(content), content)
	return PointerTo(content)
}

// PointerTo is what Git LFS commits in place of a content.
func PointerTo(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", OID(content), len(content))
}

// Front answers batches and downloads.
func (l *LFS) Front(w http.ResponseWriter, request *http.Request) bool {
	if content, found := l.Objects.Load(path.Base(request.URL.Path)); found {
		_, _ = io.WriteString(w, content.(string))
		return true
	}
	if !strings.HasSuffix(request.URL.Path, "/lfs/objects/batch") {
		return false
	}
	l.Batches.Add(1)
	var batch struct {
		Objects []struct {
			OID     string                       `json:"oid"`
			Actions map[string]map[string]string `json:"actions,omitempty"`
		} `json:"objects"`
	}
	_ = json.NewDecoder(request.Body).Decode(&batch) // a bad request gets no objects
	for i, object := range batch.Objects {
		if _, found := l.Objects.Load(object.OID); found {
			batch.Objects[i].Actions = map[string]map[string]string{"download": {"href": l.Store + "/" + object.OID}}
		}
	}
	_ = json.NewEncoder(w).Encode(batch)
	return true
}
