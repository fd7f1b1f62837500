package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// overtakenDepth is how far back a commit is looked for when its branch has moved on since it was listed.
const overtakenDepth = 50

// Fetch gives consume a pack that holds the revision's commit, if the server has it, with as little history as the server allows.
func (c *Client) Fetch(ctx context.Context, remote Remote, revision Revision, consume func(pack io.Reader) error) error {
	s, refs, err := c.open(ctx, remote)
	if err != nil {
		return err
	}
	defer s.close()
	wants, depth := refs.wantsFor(revision)
	if depth > 0 {
		depth = max(depth, revision.Depth)
	}
	if len(wants) == 0 {
		return NoSuchCommit(remote.URL, revision.Commit)
	}
	body, err := refs.encodeRequest(wants, depth)
	if err != nil {
		return err
	}
	reply, err := s.request(ctx, body)
	if err == nil {
		err = skipToPack(reply)
	}
	if err == nil {
		err = consume(refs.demultiplex(reply))
	}
	if err == nil {
		return nil
	}
	if err = explained(ctx, s, err); strings.Contains(err.Error(), "not our ref") {
		return NoSuchCommit(remote.URL, revision.Commit)
	}
	return err
}

// NoSuchCommit is the error for a commit that the server does not give.
func NoSuchCommit(address URL, commit plumbing.Hash) error {
	return cause.Errorf(v1alpha1.CommitNotFoundReason, "%s has no commit %s on any branch or tag. Check that it was pushed.", address, commit)
}

// wantsFor gives depth 0 for all history.
func (r *Refs) wantsFor(revision Revision) (wants []plumbing.Hash, depth int) {
	for _, target := range r.tips {
		if target.commit == revision.Commit {
			return []plumbing.Hash{target.object}, 1
		}
		wants = append(wants, target.object)
	}
	if r.supports(capability.AllowReachableSHA1InWant) {
		return []plumbing.Hash{revision.Commit}, 1
	}
	if target, found := r.tips[cmp.Or(revision.Ref, branchPrefix+revision.Branch)]; found {
		return []plumbing.Hash{target.object}, overtakenDepth
	}
	return wants, 0
}

func (r *Refs) encodeRequest(wants []plumbing.Hash, depth int) ([]byte, error) {
	request := packp.NewUploadRequest()
	request.Wants = wants
	if r.supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(depth)
	}
	// Some servers insist on multi_ack_detailed. It changes nothing for a client that has no commits.
	for _, name := range []capability.Capability{
		capability.Shallow, capability.OFSDelta, capability.NoProgress, capability.Sideband64k, capability.MultiACKDetailed,
	} {
		if r.supports(name) {
			if err := request.Capabilities.Set(name); err != nil {
				return nil, err
			}
		}
	}
	var body bytes.Buffer
	err := errors.Join(request.Encode(&body), pktline.NewEncoder(&body).EncodeString("done\n"))
	return body.Bytes(), err
}

// skipToPack reads the lines that tell where history was cut.
func skipToPack(reply io.Reader) error {
	lines := pktline.NewScanner(reply)
	for lines.Scan() {
		if bytes.HasPrefix(lines.Bytes(), []byte("NAK")) {
			return nil
		}
	}
	return cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

func (r *Refs) demultiplex(reply io.Reader) io.Reader {
	if r.supports(capability.Sideband64k) {
		return sideband.NewDemuxer(sideband.Sideband64k, reply)
	}
	return reply
}
