package v1_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
)

var _ = Describe("a status with a time that only the API server can read", func() {
	const object = `{"status":{"lastUpdateTimestamp":"2026-01-02t03:04:05z","buildstatus":"failed",
		"conditions":[{"type":"Ready","lastTransitionTime":"2026-01-02t03:04:05z","message":"kept"}]}}`

	DescribeTable("decodes, and keeps the rest", func(into any) {
		Expect(json.Unmarshal([]byte(object), into)).To(Succeed())
		Expect(into).To(HaveField("Status.Conditions", ConsistOf(HaveField("Message", "kept"))))
	},
		Entry("on a Package", &fissionv1.Package{}),
		Entry("on an Environment", &fissionv1.Environment{}),
		Entry("on a Function", &fissionv1.Function{}),
	)
})
