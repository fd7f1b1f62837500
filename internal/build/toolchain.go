package build

import (
	"encoding/json"
	"strings"

	"github.com/buildermgr/builder-manager/internal/digest"
)

// Toolchain is a builder that no Environment describes. Its pods last while some Owner's record names it.
type Toolchain struct {
	Image       string   `json:"image"`
	PullSecrets []string `json:"pullSecrets,omitempty"`
	SingleUse   bool     `json:"singleUse,omitempty"`
	// Architecture is that of the nodes that it must run on, or empty for any.
	Architecture string `json:"architecture,omitempty"`
	// User and Group are nil where any will do.
	User  *int64 `json:"user,omitempty"`
	Group *int64 `json:"group,omitempty"`
	// Folders each get an empty volume.
	Folders []string `json:"folders,omitempty"`
}

// toolchainPrefix is fit for a label, and for no object's name. So it is never an Environment's.
const toolchainPrefix = "func_"

// Name stands where the scheduler and the pools expect an Environment's.
func (t Toolchain) Name() string {
	encoded, _ := json.Marshal(t) // it holds only text and numbers
	return toolchainPrefix + digest.Of(string(encoded))[:12]
}

// IsToolchain tells a Toolchain's name from an Environment's.
func IsToolchain(name string) bool { return strings.HasPrefix(name, toolchainPrefix) }
