package storagepod_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestStoragepod(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Storagepod")
}
