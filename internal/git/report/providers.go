// Package report shows each build and rollout as a status of its commit, on GitHub, GitLab or Gitea.
package report

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	gitremote "github.com/buildermgr/builder-manager/internal/git/remote"
)

// State is where the build of a commit stands, in GitHub's and Gitea's words.
type State string

// The states.
const (
	Pending State = "pending"
	Success State = "success"
	Failure State = "failure"
	// Superseded is a build or a rollout that ended without a result, usually because of a later commit.
	Superseded State = "error"
)

// Stage is what a status describes. Each stage has its own context on the server.
type Stage int

// The stages.
const (
	BuildStage Stage = iota
	RolloutStage
)

// Status is one report.
type Status struct {
	Stage  Stage
	Commit string
	State  State
	// Description may be read by all who see the repository.
	Description string

	// origin is the value that Report got with the status.
	origin string
}

// ID tells whether a status has been sent.
func (s Status) ID() string { return s.Commit + " " + string(s.State) }

const github, gitlab, gitea = "github", "gitlab", "gitea"

var (
	apiPaths     = map[string]string{github: "/api/v3", gitlab: "/api/v4", gitea: "/api/v1"}
	gitlabStates = map[State]string{Pending: "running", Success: "success", Failure: "failed", Superseded: "canceled"}
)

type body struct {
	State       string `json:"state"`
	Description string `json:"description"`
	// Context is GitHub's and Gitea's name for what GitLab calls Name.
	Context string `json:"context,omitempty"`
	Name    string `json:"name,omitempty"`
	// Ref is GitLab's. Without it, GitLab takes any branch that has the commit, and refuses one that none has.
	Ref string `json:"ref,omitempty"`
}

// request gives the address and the body that set a status.
func request(source *v1alpha1.GitSource, repository gitremote.URL, status Status) (address string, content body, err error) {
	settings := source.Spec.CommitStatus
	provider := settings.Provider
	for _, name := range []string{github, gitlab, gitea} {
		if provider == "" && strings.Contains(repository.Host, name) {
			provider = name
		}
	}
	if provider == "" {
		return "", content, fmt.Errorf("the name %s does not say which server it is: set spec.commitStatus.provider", repository.Host)
	}
	project := strings.TrimSuffix(strings.Trim(repository.Path, "/"), ".git")
	root := strings.TrimRight(settings.APIURL, "/")
	name := cmp.Or(settings.Context, "buildermgr/"+source.Namespace+"/"+source.Name)
	if status.Stage == RolloutStage {
		name += "/rollout"
	}
	content = body{State: string(status.State), Description: fmt.Sprintf("%.140s", status.Description), Context: name}
	if provider == gitlab {
		root = cmp.Or(root, repository.Web().Root()+apiPaths[gitlab])
		if api, err := url.Parse(root); err == nil { // a GitLab below a path of its host
			project = strings.TrimPrefix(project, strings.TrimPrefix(strings.TrimSuffix(api.Path, apiPaths[gitlab])+"/", "/"))
		}
		content.State, content.Name, content.Context = gitlabStates[status.State], name, ""
		followed := &source.Spec.Repository
		content.Ref = strings.TrimSpace(cmp.Or(followed.Branch, followed.Tag, followed.Ref))
		return root + "/projects/" + url.PathEscape(project) + "/statuses/" + status.Commit, content, nil
	}
	below := path.Dir(path.Dir("/" + project))
	if root == "" && repository.Host == "github.com" {
		root = "https://api.github.com"
	}
	root = cmp.Or(root, repository.Web().Root()+path.Join(below, apiPaths[provider]))
	address, err = url.JoinPath(root, "repos", path.Base(path.Dir(project)), path.Base(project), "statuses", status.Commit)
	return address, content, err
}
