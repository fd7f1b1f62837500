// Package config holds the table of the manager's settings, and reads them from variables.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Config holds the settings that are fixed while the manager's process runs.
type Config struct {
	// Namespace is the operator's own.
	Namespace string
	// Image is the operator's own, which also holds the agent and the storage service.
	Image            string
	ImagePullSecrets []string
	// WatchNamespaces is empty for all of them.
	WatchNamespaces []string
	LeaderElection  bool
	// PodName and CSV name the manager's pod and its ClusterServiceVersion. CSV is empty without OLM v0.
	PodName, CSV string

	Concurrency   int
	MaxRetries    int
	Limits        protocol.Limits
	UploadTimeout time.Duration
	// MaxBuildTimeout caps what tenants may ask for. Zero means no cap.
	MaxBuildTimeout time.Duration
	// TransferAddress is where the kubectl plugin's uploads and downloads arrive.
	TransferAddress string
	// ProxyEnv holds the manager's proxy variables. Builds inherit them, with a user and password only under ShareProxyLogin.
	ProxyEnv        map[string]string
	ShareProxyLogin bool
	CABundleFile    string

	BuilderNamespace       string
	BuilderPullPolicy      corev1.PullPolicy
	PodSpecPatchFile       string
	Istio                  bool
	Finalizer              bool
	DisableOwnerReferences bool

	// Hosts bounds where the manager connects on a tenant's word: Git servers and registries.
	Hosts hostpolicy.Policy
	// ImageCheck turns on asking registries, every ImageCheckInterval, whether a builder's tag has moved.
	ImageCheck         bool
	ImageCheckInterval time.Duration

	Storage  Storage
	Registry Registry
	Git      Git
}

// Storage holds the settings of the storage services.
type Storage struct {
	// Builtin allows the operator to run its own.
	Builtin bool
	// URL names a service that is used in place of any other, and Secret its signing key.
	URL, Secret string
	// FissionSecretName is the Secret, in Fission's namespace, that holds its signing key, where its Deployment names none.
	FissionSecretName string
	MaxArchiveMiB     int
	Prune             bool
	PruneInterval     time.Duration
	// KeepUnused is how long an archive outlives its Package.
	KeepUnused time.Duration
}

// Git holds the settings of Git sources.
type Git struct {
	// MaxCloneBytes bounds the disk that one clone may use, with its submodules.
	MaxCloneBytes int64
	// Timeout bounds one clone and the packing of its folder.
	Timeout time.Duration
	// Concurrency is how many clones may exist at a time.
	Concurrency int
	// MinInterval is the least time between two polls that a GitSource can ask for.
	MinInterval time.Duration

	Webhook        bool
	WebhookAddress string
	// WebhookSecret, if set, signs pushes for any GitSource.
	WebhookSecret string
}

// Defaults is the configuration of a manager with no variable set.
func Defaults() Config {
	c := Config{ProxyEnv: map[string]string{}}
	for _, setting := range c.table() {
		if setting.Default == "" {
			continue
		}
		if err := setting.read(setting.Default); err != nil {
			panic(fmt.Sprintf("the default of %s: %v", setting.Variable, err))
		}
	}
	return c
}

// Load reads every variable. Its error names each one that is wrong. An empty value means the default.
func Load(getenv func(string) string) (Config, error) {
	c := Defaults()
	var problems []error
	for _, setting := range c.table() {
		value := spelling.Clean(getenv(setting.Variable))
		if value == "" {
			continue
		}
		if err := setting.read(value); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", setting.Variable, err))
		}
	}
	if c.Namespace == "" {
		problems = append(problems, errors.New("POD_NAMESPACE: must name the operator's own namespace"))
	}
	if c.Image == "" {
		problems = append(problems, errors.New("RELATED_IMAGE_OPERATOR: must name the operator's own image"))
	}
	if c.Registry.Enabled && c.Registry.RepositoryPrefix == "" {
		problems = append(problems, errors.New("PACKAGE_REGISTRY_REPOSITORY_PREFIX: must be set when PACKAGE_REGISTRY_ENABLED is true"))
	}
	c.Storage.Secret = getenv("FISSION_INTERNAL_AUTH_SECRET") // raw bytes, so not cleaned
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		// Tools disagree on the case, so builds get both.
		lower := strings.ToLower(name)
		for _, value := range []string{getenv(lower), getenv(name)} {
			if value != "" {
				c.ProxyEnv[name], c.ProxyEnv[lower] = value, value
			}
		}
	}
	return c, errors.Join(problems...)
}

// Watches reports whether the manager serves the Environments and Packages of a namespace.
func (c *Config) Watches(namespace string) bool {
	return len(c.WatchNamespaces) == 0 || slices.Contains(c.WatchNamespaces, namespace)
}

// ListedNamespaces are those to list objects in. The empty name stands for all.
func (c *Config) ListedNamespaces() []string {
	if len(c.WatchNamespaces) == 0 {
		return []string{""}
	}
	return c.WatchNamespaces
}

// BuildTimeout is what a command gets if its user asked for so long. Zero asks for the default.
func (c *Config) BuildTimeout(asked time.Duration) time.Duration {
	asked = cmp.Or(asked, c.Limits.BuildTimeout)
	return min(asked, cmp.Or(c.MaxBuildTimeout, asked))
}

// LongestRun adds the other phases to BuildTimeout.
func (c *Config) LongestRun(asked time.Duration) time.Duration {
	return c.Limits.FetchTimeout + c.BuildTimeout(asked) + c.Limits.PackTimeout
}
