//go:build e2e

// Package caches_test runs real package managers with the agent's caches, against registries on loopback.
package caches_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

func TestCaches(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Dependency caches")
}

type texts = map[string]string

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// agentDir has the agent as npm, and imagePath leads to the package managers.
var agentDir, imagePath string

var _ = BeforeSuite(func(ctx context.Context) {
	tools := must(programs.Cache("package-managers-node26"))
	Expect(programs.Once(tools, func(staging string) error {
		return programs.Conda(ctx, staging+"/conda", "--relocate-prefix", tools+"/conda", "--no-pyc", "nodejs=26", "pip", "rust")
	})).To(Succeed())
	agentDir, imagePath = GinkgoT().TempDir(), tools+"/conda/bin:/usr/bin:/bin"
	Expect(programs.Run(ctx, "go", "build", "-o", agentDir+"/npm", "../../cmd/agent")).To(Succeed())
})
