package remote

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

// Remote is a repository, and what its user lets the manager do to reach it.
type Remote struct {
	URL         URL
	Credentials Credentials
	// Ref is one more ref to list, beside the branches and tags.
	Ref string
	// AllowHTTPCredentials and AcceptUnknownHostKey are the user's opt-outs.
	AllowHTTPCredentials, AcceptUnknownHostKey bool
}

// Key is equal for two Remotes only if whatever one may see, the other may.
func (r Remote) Key() string {
	return digest.Of(r.ServerKey(), r.URL.Path, r.Ref, strconv.FormatBool(r.AllowHTTPCredentials), strconv.FormatBool(r.AcceptUnknownHostKey))
}

// ServerKey identifies a server and the account on it, which is what servers limit requests by.
func (r Remote) ServerKey() string {
	return digest.Of(r.URL.Scheme, r.URL.User, r.URL.HostPort(), r.Credentials.fingerprint())
}

// CheckCredentials refuses credentials that cannot be used for the URL, instead of trying without them.
func (r Remote) CheckCredentials() error {
	authorization := r.Credentials.authorization(r.URL)
	switch {
	case r.URL.Scheme == schemeHTTP && authorization != "" && !r.AllowHTTPCredentials:
		return cause.Errorf(v1alpha1.InsecureCredentialsReason,
			"The credentials would cross the network unencrypted. Use an https:// URL, or set repository.insecureAllowHTTPCredentials.")
	case r.URL.Scheme != schemeSSH && authorization == "" && r.Credentials.identity != "":
		return unusable("holds an SSH key, but the URL is not an SSH one. Change the URL, or give a username and a password")
	}
	return nil
}

// Submodule is the Remote of one of the repository's submodules.
// An SSH address on the same server is reached as the repository is, if there is no key for it.
func (r Remote) Submodule(raw string) (Remote, error) {
	address, err := r.URL.Submodule(raw)
	if address.Scheme == schemeSSH && r.URL.Scheme != schemeSSH && address.Host == r.URL.Host && r.Credentials.identity == "" {
		repository := "/" + strings.TrimPrefix(address.Path, "/")
		address = r.URL
		address.Path = repository
	}
	r.URL, r.Ref = address, ""
	return r, err
}

// Client holds the admin's settings.
type Client struct {
	Hosts hostpolicy.Policy
	// CABundleFile names more CAs to trust. It need not exist.
	CABundleFile string
}

// session is one conversation with git-upload-pack.
type session interface {
	// advertisement opens the list of refs.
	advertisement(ctx context.Context) (io.Reader, error)
	// request sends what is wanted, and opens the reply.
	request(ctx context.Context, body []byte) (io.Reader, error)
	// explain gives the cause of a reply that ended early.
	explain(ctx context.Context, err error) error
	close()
}

func (c *Client) open(ctx context.Context, remote Remote) (session, *Refs, error) {
	connect := c.connectHTTP
	if remote.URL.Scheme == schemeSSH {
		connect = c.connectSSH
	}
	s, err := connect(ctx, remote)
	if err != nil {
		return nil, nil, err
	}
	var refs *Refs
	advertisement, err := s.advertisement(ctx)
	if err == nil {
		refs, err = readRefs(remote.URL, remote.Ref, advertisement)
	}
	if err != nil {
		defer s.close()
		return nil, nil, explained(ctx, s, err)
	}
	return s, refs, nil
}

func explained(ctx context.Context, s session, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if known, ok := errors.AsType[*cause.Error](err); ok {
		return known
	}
	return s.explain(ctx, err)
}

// List asks for the branches and tags.
func (c *Client) List(ctx context.Context, remote Remote) (*Refs, error) {
	s, refs, err := c.open(ctx, remote)
	if err != nil {
		return nil, err
	}
	s.close()
	return refs, nil
}
