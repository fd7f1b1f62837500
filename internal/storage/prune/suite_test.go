package prune_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestPrune(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Prune")
}
