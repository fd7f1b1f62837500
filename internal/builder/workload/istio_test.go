package workload_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/builder/workload"
)

const excludedPorts = "traffic.sidecar.istio.io/excludeInboundPorts"

var _ = DescribeTable("The agent's port bypasses Istio's sidecar, and that neither renames a builder nor outdates its archives",
	func(users, want string) {
		plain, builder := given{}.builder(), given{env: annotated(excludedPorts, users)}.builder()
		for _, pool := range []workload.PoolKind{workload.Shared, workload.Spare} {
			Expect(builder.Deployment("7", pool).Spec.Template.Annotations).To(HaveKeyWithValue(excludedPorts, want))
		}
		Expect(builder).To(And(HaveField("SpecHash", plain.SpecHash), HaveField("Variables", plain.Variables)))
	},
	Entry("alone", "", "8001"),
	Entry("after the user's own", "9090, 18001,", "9090,18001,8001"),
	Entry("once", "8001,9090", "8001,9090"),
)
