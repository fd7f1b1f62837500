package artifact_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/artifact"
)

var _ = DescribeTable("The language that an image declares", func(variables, language string) {
	Expect(artifact.ParseLanguage(strings.Fields(variables))).To(Equal(language))
},
	Entry(nil, "PATH=/bin PYTHON_VERSION=3.13.1", "Python 3.13"),
	Entry(nil, "NODE_VERSION=22.11.0 YARN_VERSION=1.22.22", "Node 22"),
	Entry(nil, "JAVA_VERSION=jdk-21.0.5+11", "Java 21"),
	Entry(nil, "JAVA_VERSION=jdk8u432-b06", "Java 8"),
	Entry(nil, "JAVA_VERSION=1.8.0_432", "Java 8"),
	Entry(nil, "GOLANG_VERSION=1.26.1", "Go 1.26.1"),
	Entry(nil, "GOLANG_VERSION=1.27rc1", "Go 1.27rc1"),
	Entry(nil, "PYTHON_VERSION=3.12.8 NODE_VERSION=v20.1.0", "Node 20 with Python 3.12"),
	Entry(nil, "PATH=/bin NODE_VERSION=latest", ""),
)
