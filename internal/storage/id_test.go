package storage_test

import (
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/storage"
)

var _ = DescribeTable("ID", func(rawURL string, ours bool) {
	for _, base := range []string{"http://storagesvc.fission", " http://storagesvc.fission.svc.cluster.local:80/\n"} {
		id, ok := newClient(base, nil).ID(rawURL)
		Expect(ok).To(Equal(ours))
		if ours {
			Expect(id).To(Equal("/a/b"))
		}
	}
}, EntryDescription("%s: %t"),
	Entry(nil, "http://storagesvc.fission/v1/archive?id=%2Fa%2Fb", true),
	Entry(nil, "http://storagesvc.fission.svc/v1/archive?id=/a/b", true),
	Entry(nil, "HTTP://StorageSvc.Fission.SVC.corp.example.:80/v1/archive?id=/a/b", true),
	Entry(nil, "http://storagesvc.fission.evil.com/v1/archive?id=/a/b", false),
	Entry(nil, "http://storagesvc.fission.svcx/v1/archive?id=/a/b", false),
	Entry(nil, "http://storagesvc.other.svc/v1/archive?id=/a/b", false),
	Entry(nil, "http://storagesvc.fission@evil.com/v1/archive?id=/a/b", false),
	Entry(nil, "http://storagesvc.fission:8080/v1/archive?id=/a/b", false),
	Entry(nil, "https://storagesvc.fission/v1/archive?id=/a/b", false),
	Entry(nil, "http://storagesvc.fission/other?id=/a/b", false),
	Entry(nil, "http://storagesvc.fission/v1/archive?id=/a/b&id=c", false),
	Entry(nil, "http://storagesvc.fission/v1/archive?id=", false),
)

var _ = DescribeTable("ReferencedID", func(rawURL, want string) {
	id, ok := storage.ReferencedID(rawURL)
	Expect(id).To(Equal(want))
	Expect(ok).To(Equal(want != ""))
}, EntryDescription("%q"),
	Entry(nil, "https://anywhere.example/x?id=%2Fa#part", "/a"),
	Entry(nil, " http://bad host/?x=%zz&id=a\n", "a"),
	Entry(nil, "http://storagesvc.fission/v1/archive", ""),
)

var _ = DescribeTable("NewClient refuses", func(base string) {
	_, err := storage.NewClient(base, nil)
	Expect(err).To(MatchError(ContainSubstring("storage URL")))
}, EntryDescription("%q"),
	Entry(nil, ""), Entry(nil, "storagesvc.fission"), Entry(nil, "ftp://a"), Entry(nil, "http://u:p@a"), Entry(nil, "http://a?b"),
)

func FuzzID(f *testing.F) {
	f.Add("http://storagesvc.fission.svc.cluster.local.:80/v1/archive?id=%2Fa")
	f.Add("http://storagesvc.fission.evil.com/v1/archive?id=a")
	client, err := storage.NewClient("http://storagesvc.fission", nil)
	NewWithT(f).Expect(err).NotTo(HaveOccurred())
	f.Fuzz(func(t *testing.T, rawURL string) {
		id, ok := client.ID(rawURL)
		if !ok {
			return
		}
		g := NewWithT(t)
		parsed, err := url.Parse(strings.TrimSpace(rawURL))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(strings.ToLower(parsed.Hostname())).To(MatchRegexp(`(?s)^storagesvc\.fission(\.|\.svc|\.svc\..*)?$`))
		kept, _ := storage.ReferencedID(rawURL)
		g.Expect(kept).To(Equal(id), "the pruner must see every id that can be downloaded")
	})
}
