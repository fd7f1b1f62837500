package main

import (
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the catalog image", func() {
	var bin, tag string

	BeforeEach(func() {
		bin = GinkgoT().TempDir()
		for architecture, machine := range machines {
			Expect(os.Mkdir(filepath.Join(bin, "linux-"+architecture), 0o700)).To(Succeed())
			for _, tool := range []string{"opm", "grpc_health_probe"} {
				Expect(os.WriteFile(filepath.Join(bin, "linux-"+architecture, tool), program(machine, elf.PT_LOAD, tool), 0o600)).To(Succeed())
			}
		}
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		DeferCleanup(server.Close)
		tag = server.Listener.Addr().String() + "/catalog:latest"
	})

	It("holds the catalog where its label says, and each platform's server and probe", func(ctx SpecContext) {
		var out strings.Builder
		Expect(run(ctx, []string{"catalog", tag, "--bin", bin, "--platform=linux/amd64,linux/arm64"}, &out, GinkgoWriter)).To(Succeed())
		image := must(remote.Image(must(name.NewDigest(strings.TrimSpace(out.String()))),
			remote.WithPlatform(v1.Platform{OS: "linux", Architecture: "arm64"})))
		config := must(image.ConfigFile()).Config
		Expect(filesOf(image)).To(And(
			HaveKeyWithValue(config.Entrypoint[0], program(elf.EM_AARCH64, elf.PT_LOAD, "opm")),
			HaveKeyWithValue("/bin/grpc_health_probe", program(elf.EM_AARCH64, elf.PT_LOAD, "grpc_health_probe")),
			HaveKeyWithValue(config.Labels["operators.operatorframework.io.index.configs.v1"]+"/builder-manager/package.yaml",
				must(os.ReadFile("catalog/builder-manager/package.yaml")))))
	})

	It("is not pushed to a registry that nobody named", func(ctx SpecContext) {
		Expect(run(ctx, []string{"catalog", "team/catalog:latest", "--bin", "absent"}, io.Discard, GinkgoWriter)).
			To(MatchError(ContainSubstring("names no registry")))
	})
})
