//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/buildermgr/builder-manager/test/sandbox/programs"
)

// Pods are routed, not bridged, so Services need no br_netfilter module. No default route exists.
const networkFormat = `link set lo up
link add node type veth peer name node-peer
link set node-peer up
link set node up
address add %[1]s/32 dev node
route add ` + serviceRange + ` dev node src %[1]s
`

// The device named cable joins the two nodes.
const routeFormat = `link set cable up
address add %[1]s peer %[2]s dev cable
route add %[3]s via %[2]s dev cable src %[1]s
`

func (n node) setUpNetwork(ctx context.Context) error {
	return errors.Join(
		runIP(ctx, fmt.Sprintf(networkFormat, n.ip)),
		syscall.Sethostname([]byte(n.name())),
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0),
		// Every attempt to leave is refused at once, not one a second.
		os.WriteFile("/proc/sys/net/ipv4/icmp_ratemask", []byte("0"), 0),
	)
}

// routeTo gives the commands by which this node reaches the other and its pods.
func (n node) routeTo(other node) string { return fmt.Sprintf(routeFormat, n.ip, other.ip, other.pods) }

func runIP(ctx context.Context, commands string) error {
	ip := exec.CommandContext(ctx, "ip", "-batch", "-")
	ip.Stdin = strings.NewReader(commands)
	_, err := programs.Output(ip)
	return err
}
