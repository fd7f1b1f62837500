package hostpolicy_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/internal/settings/hostpolicy"
)

func TestHostPolicy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Host policy")
}

func policy(allow, deny string) (p hostpolicy.Policy) {
	GinkgoHelper()
	var allowErr, denyErr error
	p.Allow, allowErr = hostpolicy.ParseRules(allow)
	p.Deny, denyErr = hostpolicy.ParseRules(deny)
	Expect(errors.Join(allowErr, denyErr)).To(Succeed())
	return p
}

const (
	allowed     = ""
	asLocal     = "loopback or link-local"
	asAmbiguous = "a proxy might take it"
	asDenied    = "BUILDERMGR_DENIED_HOSTS lists it"
	asUnlisted  = "BUILDERMGR_ALLOWED_HOSTS does not list it"
)

// Check is pure: none of these addresses is dialled.
var _ = DescribeTable("Check", func(allow, deny, host, address, refusal string) {
	var resolved netip.Addr
	if address != "" {
		resolved = netip.MustParseAddr(address)
	}
	err := policy(allow, deny).Check(host, resolved)
	if refusal == allowed {
		Expect(err).NotTo(HaveOccurred())
		return
	}
	Expect(err).To(MatchError(hostpolicy.ErrRefused))
	Expect(err).To(MatchError(ContainSubstring(refusal)))
},
	EntryDescription("allow %q, deny %q: %s at %q gives %q"),
	Entry(nil, "", "", "git.example", "192.0.2.1", allowed),
	Entry(nil, "", "", "git.example", "10.1.2.3", allowed),
	Entry(nil, "", "", "git.example", "fd12::1", allowed),
	Entry(nil, "", "", "git.example", "", allowed),
	Entry(nil, "", "", "git.example", "127.9.9.9", asLocal),
	Entry(nil, "", "", "git.example", "::1", asLocal),
	Entry(nil, "", "", "git.example", "0.0.0.0", asLocal),
	Entry(nil, "", "", "git.example", "::", asLocal),
	Entry(nil, "", "", "git.example", "169.254.1.1", asLocal),
	Entry(nil, "", "", "git.example", "::ffff:169.254.1.1", asLocal),
	Entry(nil, "", "", "git.example", "fe80::1%eth0", asLocal),
	Entry(nil, "", "", "git.example", "224.0.0.1", asLocal),
	Entry(nil, "", "", "git.example", "fd00:ec2::254", asLocal),
	Entry(nil, "", "", "git.example", "100.100.100.200", asLocal),
	Entry(nil, "", "", "git.example", "168.63.129.16", asLocal),
	Entry(nil, "", "", "git.example", "192.0.0.192", asLocal),
	Entry(nil, "", "", "git.example", "fd20:ce::254", asLocal),

	Entry(nil, "", "", "127.1", "", asAmbiguous),
	Entry(nil, "", "", "2130706433", "", asAmbiguous),
	Entry(nil, "", "", "0X7F000001", "", asAmbiguous),
	Entry(nil, "", "", "127.0.0.1.", "", asAmbiguous),
	Entry(nil, "", "", "git.localhost", "", asAmbiguous),
	Entry(nil, "", "git.example", "ｇit.example", "", asAmbiguous),
	Entry(nil, "", "", "1.git2", "", allowed),

	Entry(nil, "git.example", "", "GIT.example.", "192.0.2.1", allowed),
	Entry(nil, "Git.Example.", "", "git.example", "", allowed),
	Entry(nil, "git.example", "", "my.git.example", "192.0.2.1", asUnlisted),
	Entry(nil, "git.example", "", "git.example", "127.0.0.1", asLocal),
	Entry(nil, "*.corp.example", "", "a.b.corp.example", "10.0.0.1", allowed),
	Entry(nil, "*.corp.example", "", "corp.example", "10.0.0.1", asUnlisted),
	Entry(nil, "*.corp.example", "", "notcorp.example", "10.0.0.1", asUnlisted),
	Entry(nil, "10.0.0.0/8", "", "git.example", "10.1.2.3", allowed),
	Entry(nil, "10.0.0.0/8", "", "git.example", "", asUnlisted),
	Entry(nil, "127.0.0.1", "", "git.example", "127.0.0.1", allowed),
	Entry(nil, "127.0.0.1", "", "git.example", "127.0.0.2", asLocal),
	Entry(nil, " a.example,,\r\n\tb.example ", "", "b.example", "10.0.0.1", allowed),

	Entry(nil, "", "git.example", "Git.Example.", "192.0.2.1", asDenied),
	Entry(nil, "", "git.example", "other.example", "192.0.2.1", allowed),
	Entry(nil, "", "10.9.9.9/8", "git.example", "::ffff:10.1.2.3", asDenied),
	Entry(nil, "", "::ffff:10.1.2.3", "git.example", "10.1.2.3", asDenied),
	Entry(nil, "", "::ffff:10.0.0.0/104", "git.example", "10.1.2.3", asDenied),
	Entry(nil, "", "fd00::/8", "git.example", "fd12::1%eth0", asDenied),
	Entry(nil, "git.example", "10.0.0.0/8", "git.example", "10.1.2.3", asDenied),
	Entry(nil, "127.0.0.0/8", "127.0.0.2", "git.example", "127.0.0.2", asDenied),
)

var _ = DescribeTable("ParseRules names what is not a rule", func(item string) {
	_, err := hostpolicy.ParseRules("good.example, " + item)
	Expect(err).To(MatchError(HavePrefix("%q is not a host name", item)))
},
	EntryDescription("%s"),
	Entry(nil, "https://git.example"), Entry(nil, "git.example:22"), Entry(nil, "git.example/team"), Entry(nil, "10.0.0.0/33"),
	Entry(nil, "*"), Entry(nil, "*example"), Entry(nil, "git.*.example"), Entry(nil, ".example"), Entry(nil, "[::1]"),
	Entry(nil, "10.0.0.256"), Entry(nil, "10.0.0"),
)

var _ = It("Unrestricted allows loopback, and names that only a proxy knows", func() {
	Expect(hostpolicy.Unrestricted().Check("localhost", netip.MustParseAddr("127.0.0.1"))).To(Succeed())
	Expect(hostpolicy.Unrestricted().Check("localhost", netip.IPv6Loopback())).To(Succeed())
	Expect(hostpolicy.Unrestricted().Check("registry.example", netip.Addr{})).To(Succeed())
})

func FuzzRules(f *testing.F) {
	f.Add("git.example, *.corp.example 10.0.0.0/8", "a.corp.example", []byte{10, 0, 0, 1})
	f.Add("::1,localhost", "LOCALHOST.", netip.IPv6Loopback().AsSlice())
	f.Add("git.example", "git.example", []byte{127, 0, 0, 1})
	f.Add("fe80::1%eth0", "", []byte{})
	f.Fuzz(func(t *testing.T, list, host string, raw []byte) {
		g := NewWithT(t)
		rules, err := hostpolicy.ParseRules(list)
		if err != nil {
			g.Expect(rules).To(BeEmpty())
			return
		}
		address, _ := netip.AddrFromSlice(raw)
		allowing := hostpolicy.Policy{Allow: rules}
		verdict := allowing.Check(host, address)
		if verdict != nil {
			g.Expect(verdict).To(MatchError(hostpolicy.ErrRefused))
		}
		if len(rules) > 0 {
			g.Expect(hostpolicy.Policy{Allow: rules, Deny: rules}.Check(host, address)).To(HaveOccurred(), "Deny wins")
		}
		if address.IsValid() {
			g.Expect(allowing.Check(host, netip.AddrFrom16(address.As16())) == nil).To(Equal(verdict == nil), "both forms of an IPv4 address")
		}
		if address.IsLoopback() && !strings.ContainsAny(list, ":/") && !strings.Contains(list, "127.") {
			g.Expect(verdict).To(HaveOccurred(), "no name opens loopback")
		}
	})
}
