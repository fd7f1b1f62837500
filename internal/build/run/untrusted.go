package run

import (
	"regexp"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/cause"
)

// Build code can take the agent's place, so whatever an agent says is made fit
// for the API server before it is used: a refused status write would never end.

var conditionReason = regexp.MustCompile(`^[A-Z][A-Za-z]{0,63}$`)

func agentFault(failure *protocol.Failure) *cause.Error {
	reason := failure.Reason
	if !conditionReason.MatchString(string(reason)) {
		reason = protocol.CommandFailed
	}
	if reason.Transient() {
		return cause.Transient(reason, "%s", failure.Message)
	}
	return cause.Errorf(reason, "%s", failure.Message)
}

func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

func bounded(identifier string) string { return clip(identifier, 128) }
