// Package hostpolicy bounds where the manager connects when a tenant chooses the address.
package hostpolicy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
	"unicode"
)

// ErrRefused is wrapped by every refusal.
var ErrRefused = errors.New("refused by the operator's host policy")

// Rule is a host name, "*.domain", an address or a CIDR range.
type Rule struct {
	name      string
	addresses netip.Prefix
}

var (
	hostPattern = regexp.MustCompile(`^(\*\.)?[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?$`)
	// numberPattern finds what C libraries read as an address and Go does not, such as "127.1".
	numberPattern = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
)

func isName(host string) bool {
	return hostPattern.MatchString(host) && !numberPattern.MatchString(host)
}

// ParseRules reads a list that commas or white space separate.
func ParseRules(list string) (rules []Rule, err error) {
	const mappedBits = 96 // of "::ffff:", which Check takes off
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		var rule Rule
		if prefix, err := netip.ParsePrefix(item); err == nil {
			if rule.addresses = prefix; prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
				rule.addresses = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
			}
		} else if address, err := netip.ParseAddr(item); err == nil {
			rule.addresses = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		} else if rule.name = canonical(item); !isName(rule.name) {
			return nil, fmt.Errorf(`%.80q is not a host name, "*.domain", address or CIDR range (leave out any scheme and port)`, item)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

func (r Rule) matches(host string, address netip.Addr) bool {
	if domain, wildcard := strings.CutPrefix(r.name, "*"); wildcard {
		return strings.HasSuffix(host, domain)
	}
	return r.name != "" && r.name == host || r.addresses.Contains(address)
}

// Policy refuses what Deny lists and, unless Allow is empty, what Allow does not.
// The zero Policy allows public and private networks. The manager's own loopback and
// link-local addresses, where clouds serve credentials, need an address rule in Allow.
type Policy struct {
	Allow, Deny []Rule
}

// metadataServices are those that are not link-local.
var metadataServices = []netip.Addr{
	netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("fd20:ce::254"),
	netip.MustParseAddr("100.100.100.200"), netip.MustParseAddr("168.63.129.16"), netip.MustParseAddr("192.0.0.192"),
}

// Check judges a host and the address that it stands for, which is zero if only a proxy can resolve it.
func (p Policy) Check(host string, address netip.Addr) error {
	host, address = canonical(host), address.Unmap().WithZone("")
	listed := func(rules []Rule, host string) bool {
		return slices.ContainsFunc(rules, func(rule Rule) bool { return rule.matches(host, address) })
	}
	local := address.IsValid() && (!address.IsGlobalUnicast() || slices.Contains(metadataServices, address))
	switch {
	case listed(p.Deny, host):
		return fmt.Errorf("%s is %w: BUILDERMGR_DENIED_HOSTS lists it", host, ErrRefused)
	case !address.IsValid() && (!isName(host) || strings.HasSuffix("."+host, ".localhost")):
		return fmt.Errorf("%.80q is %w: a proxy might take it for a local address", host, ErrRefused)
	case local && !listed(p.Allow, ""):
		return fmt.Errorf("%s is %w: %s is a loopback or link-local address", host, ErrRefused, address)
	case len(p.Allow) > 0 && !listed(p.Allow, host):
		return fmt.Errorf("%s is %w: BUILDERMGR_ALLOWED_HOSTS does not list it", host, ErrRefused)
	}
	return nil
}

func newDialer() *net.Dialer {
	return &net.Dialer{Timeout: 15 * time.Second, KeepAlive: 30 * time.Second}
}

// DialContext checks each address just before it connects, so no DNS answer can slip past.
func (p Policy) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	dialer := newDialer()
	dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return p.Check(host, target.Addr())
	}
	return dialer.DialContext(ctx, network, hostPort)
}

// Transport applies the policy to every request, redirects included. It uses the
// admin's proxy, which is itself exempt; the request's host is then checked instead.
func (p Policy) Transport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	var proxies sync.Map
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		proxy, err := http.ProxyFromEnvironment(request)
		if proxy == nil {
			_, isProxy := proxies.Load(request.URL.Hostname())
			if err != nil || !isProxy {
				return nil, err
			}
		} else {
			proxies.Store(proxy.Hostname(), true)
		}
		return proxy, p.checkName(request.Context(), request.URL.Hostname())
	}
	transport.DialContext = func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(hostPort)
		if _, isProxy := proxies.Load(host); isProxy {
			return newDialer().DialContext(ctx, network, hostPort)
		}
		return p.DialContext(ctx, network, hostPort)
	}
	return transport
}

func (p Policy) checkName(ctx context.Context, host string) error {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		addresses = []netip.Addr{{}}
	}
	for _, address := range addresses {
		if err := p.Check(host, address); err != nil {
			return err
		}
	}
	return nil
}

// Unrestricted allows every address. It is for those that the admin chose.
func Unrestricted() Policy {
	return Policy{Allow: []Rule{{name: "*"}, {addresses: netip.MustParsePrefix("0.0.0.0/0")}, {addresses: netip.MustParsePrefix("::/0")}}}
}
