package config_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/config"
)

type variables = map[string]string

func load(more variables) (config.Config, error) {
	all := variables{"POD_NAMESPACE": "operators", "RELATED_IMAGE_OPERATOR": "operator:1"}
	maps.Copy(all, more)
	return config.Load(func(name string) string { return all[name] })
}

var _ = Describe("Load", func() {
	It("takes an empty value for the default", func() {
		blank := variables{}
		for _, setting := range config.Table() {
			blank[setting.Variable] = ` "" `
		}
		required, verbatim := []string{"POD_NAMESPACE", "RELATED_IMAGE_OPERATOR"},
			[]string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "FISSION_INTERNAL_AUTH_SECRET"}
		for _, name := range slices.Concat(required, verbatim) {
			delete(blank, name)
		}
		want := config.Defaults()
		want.Namespace, want.Image = "operators", "operator:1"
		Expect(load(blank)).To(Equal(want))
		Expect(want).To(And(HaveField("Concurrency", 5), HaveField("Finalizer", true), HaveField("LeaderElection", true)))
	})

	DescribeTable("reads a variable, and names it when it is wrong",
		func(name, value, field string, want OmegaMatcher, wrong string) {
			Expect(load(variables{name: value})).To(HaveField(field, want))
			_, err := load(variables{name: wrong})
			Expect(err).To(MatchError(HavePrefix(name + ": ")))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "WATCH_NAMESPACE", "a, b", "WatchNamespaces", Equal([]string{"a", "b"}), "a,B"),
		Entry(nil, "BUILDERMGR_IMAGE_PULL_SECRETS", `["a.b"]`, "ImagePullSecrets", Equal([]string{"a.b"}), "team/a"),
		Entry(nil, "LEADER_ELECTION_ENABLED", "False", "LeaderElection", BeFalse(), "never"),
		Entry(nil, "BUILDERMGR_PACKAGE_CONCURRENCY", "12\n", "Concurrency", Equal(12), "0"),
		Entry(nil, "BUILDERMGR_MAX_RETRIES", "0", "MaxRetries", BeZero(), "-1"),
		Entry(nil, "BUILDERMGR_MAX_ARCHIVE_SIZE", "1 GiB", "Limits.ArchiveBytes", BeEquivalentTo(1<<30), "512m"),
		Entry(nil, "BUILDERMGR_MAX_UNPACKED_SIZE", "3G", "Limits.UnpackedBytes", BeEquivalentTo(3_000_000_000), "0"),
		Entry(nil, "BUILDERMGR_MAX_ENTRIES", "7", "Limits.Entries", Equal(7), "many"),
		Entry(nil, "BUILDERMGR_MAX_DEPTH", "8", "Limits.Depth", Equal(8), "0"),
		Entry(nil, "BUILDERMGR_MAX_LOG_SIZE", "128Ki", "Limits.LogBytes", Equal(128<<10), "129Ki"),
		Entry(nil, "BUILDERMGR_MAX_LOG_SIZE", "1024", "Limits.LogBytes", Equal(1024), "1023"),
		Entry(nil, "BUILDERMGR_FETCH_TIMEOUT", "61", "Limits.FetchTimeout", Equal(61*time.Second), "0"),
		Entry(nil, "BUILDERMGR_BUILD_TIMEOUT", "2 hours", "Limits.BuildTimeout", Equal(2*time.Hour), "long"),
		Entry(nil, "BUILDERMGR_PACK_TIMEOUT", "3m", "Limits.PackTimeout", Equal(3*time.Minute), "-3m"),
		Entry(nil, "BUILDERMGR_UPLOAD_TIMEOUT", "4m", "UploadTimeout", Equal(4*time.Minute), "4x"),
		Entry(nil, "FISSION_BUILDER_NAMESPACE", "builders", "BuilderNamespace", Equal("builders"), "a.b"),
		Entry(nil, "BUILDER_IMAGE_PULL_POLICY", "always", "BuilderPullPolicy", BeEquivalentTo("Always"), "Sometimes"),
		Entry(nil, "ENABLE_ISTIO", `"true"`, "Istio", BeTrue(), "istio"),
		Entry(nil, "FINALIZER_ENABLED", "no", "Finalizer", BeFalse(), "2"),
		Entry(nil, "DISABLE_OWNER_REFERENCES", "1", "DisableOwnerReferences", BeTrue(), "2"),
		Entry(nil, "BUILDERMGR_IMAGE_CHECK_ENABLED", "off", "ImageCheck", BeFalse(), "2"),
		Entry(nil, "BUILDERMGR_IMAGE_CHECK_INTERVAL", "1d", "ImageCheckInterval", Equal(24*time.Hour), "daily"),
		Entry(nil, "BUILDERMGR_BUILTIN_STORAGE", "off", "Storage.Builtin", BeFalse(), "2"),
		Entry(nil, "BUILDERMGR_STORAGE_URL", "http://s.fission/", "Storage.URL", Equal("http://s.fission"), "s.fission:80"),
		Entry(nil, "FISSION_INTERNAL_AUTH_SECRET_NAME", "key", "Storage.FissionSecretName", Equal("key"), "Key"),
		Entry(nil, "STORAGE_MAX_ARCHIVE_SIZE_MIB", "256", "Storage.MaxArchiveMiB", Equal(256), "256Mi"),
		Entry(nil, "PRUNE_ENABLED", "false", "Storage.Prune", BeFalse(), "2"),
		Entry("PRUNE_INTERVAL, in minutes as Fission has it", "PRUNE_INTERVAL", "5", "Storage.PruneInterval", Equal(5*time.Minute), "0"),
		Entry(nil, "PACKAGE_REGISTRY_REPOSITORY_PREFIX", "r.example/fn/", "Registry.RepositoryPrefix", Equal("r.example/fn"),
			"https://r.example"),
		Entry(nil, "BUILDERMGR_GIT_MAX_SIZE", "5Mi", "Git.MaxCloneBytes", BeEquivalentTo(5<<20), "huge"),
	)

	It("names every wrong or missing variable at once, and quotes no password", func() {
		_, err := load(variables{
			"POD_NAMESPACE": "", "RELATED_IMAGE_OPERATOR": "", "ENABLE_ISTIO": "2", "PACKAGE_REGISTRY_ENABLED": "true",
			"BUILDERMGR_STORAGE_URL": "http://user:hunter2@storage",
		})
		for _, name := range []string{
			"POD_NAMESPACE", "RELATED_IMAGE_OPERATOR", "ENABLE_ISTIO", "PACKAGE_REGISTRY_REPOSITORY_PREFIX", "BUILDERMGR_STORAGE_URL",
		} {
			Expect(err).To(MatchError(ContainSubstring(name + ": ")))
		}
		Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
	})

	It("keeps the signing key byte for byte", func() {
		Expect(load(variables{"FISSION_INTERNAL_AUTH_SECRET": " 'key'\n"})).To(HaveField("Storage.Secret", " 'key'\n"))
	})

	It("gives builds the proxy in both cases, and prefers the upper", func() {
		Expect(load(variables{"HTTP_PROXY": "upper", "http_proxy": "lower", "no_proxy": ".svc"})).
			To(HaveField("ProxyEnv", variables{"HTTP_PROXY": "upper", "http_proxy": "upper", "NO_PROXY": ".svc", "no_proxy": ".svc"}))
	})
})

var _ = It("watches the named namespaces, or else all", func() {
	some := config.Config{WatchNamespaces: []string{"a"}}
	Expect([]bool{some.Watches("a"), some.Watches("b"), new(config.Config).Watches("b")}).To(Equal([]bool{true, false, true}))
})

// FuzzLoad wants any value either to give settings that work, or to be refused under its variable's name.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"0", "64Ki", "a,b", "http://a/", "5m", "*.example.com, 10.0.0.0/8"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		g := NewWithT(t)
		for _, setting := range config.Table() {
			name := setting.Variable
			c, err := load(variables{name: value})
			if err != nil {
				g.Expect(err).To(MatchError(ContainSubstring(name)))
				continue
			}
			l := c.Limits
			g.Expect(slices.Min([]int64{
				int64(c.Concurrency), int64(c.MaxRetries) | 1, l.ArchiveBytes, l.UnpackedBytes, int64(l.Entries), int64(l.Depth), int64(l.LogBytes),
				int64(l.FetchTimeout), int64(l.BuildTimeout), int64(l.PackTimeout), int64(c.UploadTimeout), int64(c.Storage.PruneInterval),
			})).To(BeNumerically(">", 0), name)
		}
	})
}
