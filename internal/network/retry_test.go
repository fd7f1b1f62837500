package network_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/network"
)

func TestNetwork(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Network")
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

var _ = DescribeTable("Retry-After", func(header string, want time.Time) {
	Expect(network.RetryTime(header, now)).To(BeTemporally("==", want))
},
	Entry("in seconds", "90", now.Add(90*time.Second)),
	Entry("as a date", "Tue, 01 Jan 2030 00:02:00 GMT", now.Add(2*time.Minute)),
	Entry("below zero", "-1", time.Time{}),
	Entry("absent", "", time.Time{}),
)
