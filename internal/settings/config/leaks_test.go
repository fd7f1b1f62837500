package config_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/config"
)

var _ = DescribeTable("A proxy's login", func(proxy, withoutLogin string, secrets []string) {
	c := config.Config{ProxyEnv: map[string]string{"HTTPS_PROXY": proxy}}
	variables, masked := c.BuildProxy()
	Expect(variables).To(Equal(map[string]string{"HTTPS_PROXY": withoutLogin}))
	Expect(masked).To(BeEmpty())

	c.ShareProxyLogin = true
	variables, masked = c.BuildProxy()
	Expect(variables).To(Equal(c.ProxyEnv))
	Expect(masked).To(Equal(secrets))
},
	Entry("in a URL", "http://ann:p%40ss@proxy:3128", "http://proxy:3128", []string{"p%40ss", "p@ss", "YW5uOnBAc3M="}),
	Entry("with no scheme, and not escaped", "ann:p@s/s@proxy:3128", "proxy:3128", []string{"p@s/s", "p@s/s", "YW5uOnBAcy9z"}),
	Entry("that is a token", "https://token@proxy", "https://proxy", []string{"token", "token", "dG9rZW4="}),
	Entry("that is absent", "http://proxy:3128", "http://proxy:3128", nil),
)

var _ = DescribeTable("The namespace that an image was delivered for", func(image, namespace string) {
	registry := config.Registry{RepositoryPrefix: "registry.example.com/functions", PublishedPrefix: "acme"}
	found, delivered := registry.DeliveredFor(image)
	Expect(found).To(Equal(namespace))
	Expect(delivered).To(Equal(namespace != ""))
},
	Entry(nil, "registry.example.com/functions/team-a/hello:0123456789ab", "team-a"),
	Entry(nil, "Registry.Example.com.:443/functions/team-a/hello", "team-a"),
	Entry(nil, "registry.example.com/functions/team-b/../team-a/hello", "team-a"),
	Entry(nil, "docker.io/acme/team-a/hello", "team-a"),
	Entry(nil, "registry.example.com/functions/shared-source", ""),
	Entry(nil, "registry.example.com/functions-source/team-a/hello", ""),
	Entry(nil, "registry.example.com:5000/functions/team-a/hello", ""),
)
