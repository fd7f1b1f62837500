package hook

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// delivery is a webhook request. Nothing in it is trusted before signedBy, and afterwards it only asks for a check.
type delivery struct {
	body []byte
	// signature is GitHub's or Gitea's HMAC of the body. GitLab sends the token itself.
	signature []byte
	token     string
	// ref is empty for an event that is no push.
	ref string
	// repositories holds the identities of the repository's addresses.
	repositories []string
}

type payload struct {
	Ref        string `json:"ref"`
	Repository struct {
		CloneURL   string `json:"clone_url"`
		SSHURL     string `json:"ssh_url"`
		GitHTTPURL string `json:"git_http_url"`
		GitSSHURL  string `json:"git_ssh_url"`
	} `json:"repository"`
}

func readDelivery(header http.Header, body []byte) (*delivery, error) {
	d := &delivery{body: body, token: header.Get("X-Gitlab-Token")}
	signature := cmp.Or(strings.TrimPrefix(header.Get("X-Hub-Signature-256"), "sha256="), header.Get("X-Gitea-Signature"))
	d.signature, _ = hex.DecodeString(signature)   // a malformed one matches nothing
	if bytes.HasPrefix(body, []byte("payload=")) { // GitHub's default content type
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, errors.New("the form cannot be read")
		}
		body = []byte(form.Get("payload"))
	}
	var event payload
	if err := json.Unmarshal(body, &event); err != nil {
		return nil, errors.New("the body is not the JSON of a push event")
	}
	if strings.HasPrefix(event.Ref, "refs/") {
		d.ref = event.Ref
	}
	r := event.Repository
	for _, raw := range []string{r.CloneURL, r.SSHURL, r.GitHTTPURL, r.GitSSHURL} {
		if address, err := gitremote.ParseURL(raw); err == nil && !slices.Contains(d.repositories, address.Identity()) {
			d.repositories = append(d.repositories, address.Identity())
		}
	}
	return d, nil
}

func (d *delivery) signedBy(secret string) bool {
	if secret == "" {
		return false
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(d.body)
	sent, known := sha256.Sum256([]byte(d.token)), sha256.Sum256([]byte(secret)) // equal lengths, for a comparison in constant time
	return hmac.Equal(mac.Sum(nil), d.signature) || hmac.Equal(sent[:], known[:])
}
