package middleware_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/knative/middleware"
)

func TestMiddleware(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Middleware")
}

var _ = DescribeTable("a version is older", func(version, than string, older bool) {
	Expect(middleware.IsOlder(version, than)).To(Equal(older))
},
	Entry(nil, "v0.21.3", "v0.22.0", true), Entry(nil, "0.9.0", "0.10.0", true), Entry(nil, "2.16.12.Final", "3.37.1", true),
	Entry(nil, "0.22.0", "v0.22.0", false), Entry(nil, "v0.23.0", "v0.22.0", false), Entry(nil, "", "v0.22.0", false),
	Entry(nil, "main", "v0.22.0", false),
)

var _ = It("takes the admin's version in either spelling", func() {
	Expect(middleware.Overridden("go", "0.30.0").Latest).To(Equal("v0.30.0"))
	Expect(middleware.Overridden("python", "v1.0.0").Latest).To(Equal("1.0.0"))
	Expect(middleware.Overridden("rust", "1.0.0")).To(BeZero())
})

var _ = DescribeTable("the version that a project pins", func(runtime, name, content, version string) {
	library := middleware.Of(runtime)
	Expect(middleware.DeclaredBy(name)).To(ContainElement(library))
	Expect(library.DeclaredIn(name, []byte(content))).To(Equal(version))
	Expect(library.DeclaredIn(name, []byte("\ufeff"+strings.ReplaceAll(content, "\n", "\r\n")))).To(Equal(version))
},
	Entry("npm 7", "node", "package-lock.json", `{"packages": {"": {"dependencies": {"faas-js-runtime": "^2.0.0"}},
		"node_modules/faas-js-runtime": {"version": "2.4.0"}}}`, "2.4.0"),
	Entry("npm 6", "typescript", "package-lock.json", `{"dependencies": {"faas-js-runtime": {"version": "2.4.0"}}}`, "2.4.0"),
	Entry("Yarn 1", "node", "yarn.lock", "other@^1:\n  version \"1.0.0\"\n\nfaas-js-runtime@^2.0.0:\n  version \"2.4.0\"\n", "2.4.0"),
	Entry("Yarn 4", "node", "yarn.lock", "\"faas-js-runtime@npm:^2.0.0\":\n  version: 2.4.0\n", "2.4.0"),
	Entry("pnpm 9", "node", "pnpm-lock.yaml", "packages:\n\n  faas-js-runtime@2.4.0:\n    resolution: {}\n", "2.4.0"),
	Entry("pnpm 8", "node", "pnpm-lock.yaml", "packages:\n\n  /faas-js-runtime@2.4.0(pino@8.0.0):\n", "2.4.0"),
	Entry("an exact dependency", "node", "package.json", `{"dependencies": {"faas-js-runtime": "2.4.0"}}`, "2.4.0"),
	Entry("a range", "node", "package.json", `{"dependencies": {"faas-js-runtime": "^2.4.0"}}`, ""),
	Entry("a short range", "node", "package.json", `{"dependencies": {"faas-js-runtime": "2"}}`, ""),
	Entry("a broken lock file", "node", "package-lock.json", "<<<<<<<", ""),
	Entry("Quarkus", "quarkus", "pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?>
		<project xmlns="http://maven.apache.org/POM/4.0.0"><properties>
		<!-- <quarkus.platform.version>1.0.0</quarkus.platform.version> -->
		<quarkus.platform.version> 3.30.6 </quarkus.platform.version></properties></project>`, "3.30.6"),
	Entry("Spring, through another property", "springboot", "pom.xml",
		"<project><properties><spring-cloud.version>${cloud}</spring-cloud.version><cloud>2025.0.0</cloud></properties></project>", "2025.0.0"),
)
