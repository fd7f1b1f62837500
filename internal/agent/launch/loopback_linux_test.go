package launch

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

const mockRuntimeArg = "mock-runtime"

// With the arguments "mock-runtime NETWORK ADDRESS", the test binary listens, prints the bound IP address, and waits for one connection.
func init() {
	if len(os.Args) != 4 || os.Args[1] != mockRuntimeArg {
		return
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), os.Args[2], os.Args[3])
	if err != nil {
		panic(err)
	}
	fmt.Println(netip.MustParseAddrPort(listener.Addr().String()).Addr())
	_, err = listener.Accept()
	if err != nil {
		panic(err)
	}
	os.Exit(0)
}

var _ = DescribeTable("startOnLoopback", func(ctx context.Context, network, host string, isRuntimePort bool, expected string) {
	reserved, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	address := netip.MustParseAddrPort(reserved.Addr().String())
	Expect(reserved.Close()).To(Succeed())
	runtimePort := address.Port()
	if !isRuntimePort {
		runtimePort--
	}

	// The shell forks, as the entrypoints of Fission's JVM images do.
	cmd := exec.CommandContext(ctx, "sh", "-c", `"$@"; exit $?`, "sh",
		os.Args[0], mockRuntimeArg, network, net.JoinHostPort(host, strconv.Itoa(int(address.Port()))))
	output := gbytes.NewBuffer()
	cmd.Stdout, cmd.Stderr = output, GinkgoWriter
	Expect(startOnLoopback(cmd, runtimePort)).To(Succeed())
	Eventually(output, "30s").Should(gbytes.Say("\n"))
	conn, err := dialRuntime(ctx, "tcp", address.String())
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	Expect(cmd.Wait()).To(Succeed())
	Expect(string(output.Contents())).To(MatchRegexp("^(%s)\n$", expected))
},
	Entry("rewrites the IPv4 wildcard address", "tcp4", "0.0.0.0", true, "127.0.0.1"),
	Entry("rewrites the dual-stack wildcard address", "tcp", "", true, "::1|127.0.0.1"),
	Entry("preserves a loopback address", "tcp4", "127.0.0.1", true, "127.0.0.1"),
	Entry("preserves the address of another port", "tcp4", "0.0.0.0", false, "0.0.0.0"),
)
