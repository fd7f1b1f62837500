// Package released holds what each release stored, for the suites that open it.
//
// Each folder of testdata was saved from its release on real pods: the objects by `kubectl get -o yaml --show-managed-fields`, the
// built-in storage's volume, and its bucket after a move to S3. Users have such data, so never edit it to make a test pass.
package released

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

// Namespace is that of all the saved objects, except the operator's own.
const Namespace = "test-released"

// Release is a version whose data is saved.
type Release string

// The releases.
const (
	V010 Release = "0.1.0"
	V020 Release = "0.2.0"
)

//go:embed testdata
var saved embed.FS

// Folder is "volume" or "bucket".
func (r Release) Folder(name string) fs.FS {
	GinkgoHelper()
	folder, err := fs.Sub(saved, path.Join("testdata", string(r), name))
	Expect(err).NotTo(HaveOccurred())
	return folder
}

func (r Release) read(name string) []byte {
	GinkgoHelper()
	content, err := saved.ReadFile(path.Join("testdata", string(r), name))
	Expect(err).NotTo(HaveOccurred())
	return content
}

// Installed lists the objects of the release's install.yaml, each as KIND/NAME.
func (r Release) Installed() []string {
	GinkgoHelper()
	return strings.Fields(string(r.read("installed.txt")))
}

// Cluster is the identity that the release marked its archives with. 0.1.0 had none.
func (r Release) Cluster() string {
	GinkgoHelper()
	return strings.TrimSpace(string(r.read("cluster.txt")))
}

// Objects reads those of one kind, such as "packages".
func Objects[T any](release Release, plural string) []T {
	GinkgoHelper()
	var list struct {
		Items []T `json:"items"`
	}
	Expect(yaml.Unmarshal(release.read(plural+".yaml"), &list)).To(Succeed())
	Expect(list.Items).NotTo(BeEmpty())
	return list.Items
}
