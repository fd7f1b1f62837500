package kit

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// AwaitEstablished waits until the named CRDs are served. `kubectl wait` fails on one that has no status yet.
func AwaitEstablished(ctx context.Context, names ...string) {
	GinkgoHelper()
	for _, name := range names {
		Eventually(func() string {
			return Run(ctx, "kubectl", "get", "crd", name, "--output", `jsonpath={.status.conditions[*].reason}`)
		}).Should(ContainSubstring("InitialNamesAccepted"), name)
	}
}
