package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/network"
)

// LFSObject is a file in Git LFS.
type LFSObject struct {
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

// lfsAction is an address, with the headers that open it.
type lfsAction struct {
	Href   string
	Header map[string]string
}

func (a lfsAction) headers() http.Header {
	all := http.Header{}
	for name, value := range a.Header {
		all.Set(name, value)
	}
	return all
}

// LFS downloads from one repository's LFS server, by its basic transfer.
type LFS struct {
	// anonymous is for an address that carries its own permission, since a store of objects refuses a second one.
	web, anonymous *Web
	endpoint       lfsAction
	// upcoming have not been asked for yet, and actions has the last batch.
	upcoming []LFSObject
	actions  map[string]lfsAction
}

// LFS connects only to learn the server's address. configured is the URL in .lfsconfig, or empty.
// The objects must be copied in their order. The caller closes it.
func (c *Client) LFS(ctx context.Context, remote Remote, configured string, objects []LFSObject) (l *LFS, err error) {
	l = &LFS{upcoming: objects}
	if l.endpoint, err = c.findLFS(ctx, remote, configured); err != nil {
		return nil, err
	}
	if l.web, err = c.Web(remote); err != nil {
		return nil, err
	}
	remote.Credentials = Credentials{ca: remote.Credentials.ca}
	l.anonymous, err = c.Web(remote)
	return l, err
}

// Close ends its connections.
func (l *LFS) Close() {
	l.web.Close()
	l.anonymous.Close()
}

// findLFS looks where git-lfs does.
func (c *Client) findLFS(ctx context.Context, remote Remote, configured string) (endpoint lfsAction, err error) {
	if configured != "" {
		address, err := ParseURL(configured)
		if err != nil {
			return endpoint, lfsFailure("lfs.url in .lfsconfig must be an HTTP(S) or SSH address, with no password")
		}
		if address.Scheme != schemeSSH {
			return lfsAction{Href: address.String()}, nil
		}
		remote, _ = remote.Submodule(configured) // which has just been read
	}
	endpoint.Href = strings.TrimSuffix(remote.URL.Web().String(), ".git") + ".git/info/lfs"
	if remote.URL.Scheme != schemeSSH {
		return endpoint, nil
	}
	s, err := c.runOverSSH(ctx, remote, "git-lfs-authenticate", "download")
	if err != nil {
		return endpoint, err
	}
	defer s.hangUp()
	_ = json.NewDecoder(io.LimitReader(s.stdout, 64<<10)).Decode(&endpoint) // a server without the program may still serve LFS
	return endpoint, nil
}

func lfsFailure(format string, args ...any) error {
	return cause.Errorf(v1alpha1.LFSFailedReason, "It cannot be fetched from Git LFS: "+format+".", args...)
}

// askFrom gets the addresses of the next objects, from the given one on.
func (l *LFS) askFrom(ctx context.Context, first LFSObject) error {
	const batchSize, mediaType = 100, "application/vnd.git-lfs+json"
	l.upcoming = l.upcoming[max(0, slices.Index(l.upcoming, first)):]
	address := strings.TrimRight(l.endpoint.Href, "/") + "/objects/batch"
	code, reply, err := l.web.PostJSON(ctx, address, mediaType, l.endpoint.headers(), struct {
		Operation string      `json:"operation"`
		Transfers []string    `json:"transfers"`
		Objects   []LFSObject `json:"objects"`
	}{"download", []string{"basic"}, l.upcoming[:min(len(l.upcoming), batchSize)]})
	if err != nil {
		return err
	}
	if code == http.StatusTooManyRequests {
		return l.web.session.statusError(&http.Response{StatusCode: code})
	}
	if l.actions = readBatch(reply); code != http.StatusOK || l.actions == nil {
		return lfsFailure("its server answered HTTP %d, with no list of files. "+
			"Check that LFS is turned on, and that the credentials may read it", code)
	}
	return nil
}

// readBatch gives the download of each object, which is zero for one that the server lacks. It is nil for any other text.
func readBatch(reply []byte) map[string]lfsAction {
	var answer struct {
		Objects []struct {
			OID     string
			Actions struct{ Download lfsAction }
		}
	}
	if json.Unmarshal(reply, &answer) != nil || answer.Objects == nil {
		return nil
	}
	actions := map[string]lfsAction{}
	for _, object := range answer.Objects {
		actions[object.OID] = object.Actions.Download
	}
	return actions
}

// webFor sends the Secret's credentials only to the server that has named the address, as git-lfs does.
func (l *LFS) webFor(action lfsAction) *Web {
	from, fromErr := url.Parse(l.endpoint.Href)
	to, toErr := url.Parse(action.Href)
	if fromErr != nil || toErr != nil || !strings.EqualFold(from.Host, to.Host) {
		return l.anonymous
	}
	return l.web
}

// Copy fails unless it has written the very bytes that the object names.
func (l *LFS) Copy(ctx context.Context, to io.Writer, object LFSObject) error {
	if _, asked := l.actions[object.OID]; !asked {
		if err := l.askFrom(ctx, object); err != nil {
			return err
		}
	}
	action := l.actions[object.OID]
	if action.Href == "" {
		return lfsFailure("its server does not have the object %.12s. Push it with git lfs push --all", object.OID)
	}
	response, err := l.webFor(action).do(ctx, http.MethodGet, action.Href, action.headers(), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTooManyRequests {
		return l.web.session.statusError(response)
	} else if response.StatusCode != http.StatusOK {
		return lfsFailure("its server answered HTTP %d for the object %.12s", response.StatusCode, object.OID)
	}
	hash, body := sha256.New(), &network.WatchedReader{Reader: response.Body}
	_, err = io.Copy(io.MultiWriter(to, hash), io.LimitReader(body, object.Size))
	switch {
	case body.Err() != nil:
		return connectionError(ctx, l.web.session.remote.URL, body.Err())
	case err == nil && hex.EncodeToString(hash.Sum(nil)) != object.OID:
		return lfsFailure("the object %.12s arrived with other bytes than its pointer names", object.OID)
	}
	return err
}
