package main

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/elf"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestImage(t *testing.T) {
	RegisterFailHandler(Fail)
	t.Chdir("../..")
	RunSpecs(t, "hack/image")
}

const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

// program returns an executable's headers, followed by text that tells it from others.
func program(machine elf.Machine, segment elf.ProgType, text string) []byte {
	var file bytes.Buffer
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_EXEC), Machine: uint16(machine),
		Version: 1, Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 1,
	}
	Expect(binary.Write(&file, binary.LittleEndian, header)).To(Succeed())
	Expect(binary.Write(&file, binary.LittleEndian, elf.Prog64{Type: uint32(segment)})).To(Succeed())
	return append(file.Bytes(), text...)
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func filesOf(image v1.Image) map[string][]byte {
	files := map[string][]byte{}
	flattened := mutate.Extract(image)
	defer flattened.Close()
	for archive := tar.NewReader(flattened); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		Expect(err).NotTo(HaveOccurred())
		Expect(header.Mode&0o004).NotTo(BeZero(), "any user must be able to read %s", header.Name)
		if header.Typeflag != tar.TypeDir {
			files["/"+header.Name] = must(io.ReadAll(archive))
		}
	}
}

var _ = Describe("the operator image", func() {
	var bin, host string
	var handler http.Handler

	write := func(path string, data []byte) {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(bin, path)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(bin, path), data, 0o600)).To(Succeed())
	}
	push := func(ctx context.Context, flags ...string) (string, error) {
		var out strings.Builder
		args := []string{"operator", "--bin", bin, host + "/op:v1", "--platform=linux/amd64", "--ca-certificates", filepath.Join(bin, "ca")}
		err := run(ctx, append(args, flags...), &out, GinkgoWriter)
		return strings.TrimSpace(out.String()), err
	}

	BeforeEach(func() {
		bin = GinkgoT().TempDir()
		GinkgoT().Setenv("DOCKER_CONFIG", bin)
		write("config.json", []byte("{}"))
		write("ca", []byte(certificate))
		for architecture, machine := range machines {
			write("linux-"+architecture+"/manager", program(machine, elf.PT_LOAD, "manager"))
			write("linux-"+architecture+"/agent", program(machine, elf.PT_LOAD, "agent"))
		}
		handler = registry.New(registry.Logger(log.New(io.Discard, "", 0)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.ServeHTTP(w, r) }))
		DeferCleanup(server.Close)
		host = server.Listener.Addr().String()
	})

	It("is what the Dockerfile's final stage makes", func(ctx SpecContext) {
		dockerfile := string(must(os.ReadFile("Dockerfile")))
		Expect(dockerfile).To(And(ContainSubstring("-o /out/manager . "), ContainSubstring("-o /out/agent ./cmd/agent\n")))
		stage := strings.Split(strings.TrimSpace(dockerfile[strings.LastIndex(dockerfile, "\nFROM "):]), "\n")
		Expect(stage[0]).To(Equal("FROM scratch"))
		sources := map[string]string{
			"--from=build /out/manager":        filepath.Join(bin, "linux-amd64/manager"),
			"--from=build /out/agent":          filepath.Join(bin, "linux-amd64/agent"),
			"--from=build " + certificatesPath: filepath.Join(bin, "ca"),
			"LICENSE":                          "LICENSE",
		}
		files, config := map[string][]byte{}, v1.Config{}
		for _, line := range stage[1:] {
			switch instruction, rest, _ := strings.Cut(line, " "); instruction {
			case "", "#":
			case "COPY":
				last := strings.LastIndex(rest, " ")
				Expect(sources).To(HaveKey(rest[:last]))
				files[rest[last+1:]] = must(os.ReadFile(sources[rest[:last]]))
			case "USER":
				config.User = rest
			case "ENTRYPOINT":
				Expect(json.Unmarshal([]byte(rest), &config.Entrypoint)).To(Succeed())
			default:
				Fail("teach hack/image and this test about: " + line)
			}
		}
		image := must(remote.Image(must(name.NewDigest(must(push(ctx))))))
		Expect(filesOf(image)).To(Equal(files))
		Expect(must(image.ConfigFile()).Config).To(Equal(config))
	})

	It("is an image for one platform and an index for several", func(ctx SpecContext) {
		Expect(must(remote.Head(must(name.NewDigest(must(push(ctx)))))).MediaType.IsImage()).To(BeTrue())
		index := must(name.NewDigest(must(push(ctx, "--platform=linux/amd64,linux/arm64"))))
		for _, architecture := range []string{"amd64", "arm64"} {
			image := must(remote.Image(index, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture})))
			Expect(filesOf(image)).To(HaveKeyWithValue("/agent", program(machines[architecture], elf.PT_LOAD, "agent")))
		}
	})

	It("has a digest that follows contents alone", func(ctx SpecContext) {
		first := must(push(ctx, "--platform=linux/amd64,linux/arm64"))
		Expect(os.Chtimes(filepath.Join(bin, "linux-amd64/agent"), time.Time{}, time.Unix(1e9, 0))).To(Succeed())
		Expect(push(ctx, "--platform=linux/arm64, linux/amd64,linux/arm64")).To(Equal(first))
		write("linux-amd64/agent", program(elf.EM_X86_64, elf.PT_LOAD, "newer"))
		Expect(push(ctx, "--platform=linux/amd64,linux/arm64")).NotTo(Equal(first))
	})

	It("logs in as Docker would", func(ctx SpecContext) {
		open := handler
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user+":"+password != "user:secret" {
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			open.ServeHTTP(w, r)
		})
		Expect(push(ctx)).Error().To(MatchError(ContainSubstring("401")))
		write("config.json", fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, host, base64.StdEncoding.EncodeToString([]byte("user:secret"))))
		Expect(push(ctx)).To(HavePrefix(host + "/op@sha256:"))
	})

	DescribeTable("refuses a program that could not start", func(ctx SpecContext, contents func() []byte, cause string) {
		write("linux-amd64/agent", contents())
		Expect(push(ctx)).Error().To(MatchError(And(ContainSubstring(cause), ContainSubstring("CGO_ENABLED=0"))))
	},
		Entry("for another processor", func() []byte { return program(elf.EM_AARCH64, elf.PT_LOAD, "") }, "is for EM_AARCH64"),
		Entry("that needs a C library", func() []byte { return program(elf.EM_X86_64, elf.PT_INTERP, "") }, "dynamically linked"),
		Entry("for another system", func() []byte { return []byte("\xcf\xfa\xed\xfe and more bytes") }, "not a Linux program"),
	)

	DescribeTable("names the cause of bad arguments", func(ctx SpecContext, argument, cause string) {
		Expect(push(ctx, argument)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry(nil, "--platform=windows/amd64", `unknown platform "windows/amd64"`),
		Entry(nil, "--bin=absent", "absent/linux-amd64/manager is missing"),
		Entry(nil, "--ca-certificates=LICENSE", "no PEM certificate"),
		Entry(nil, "second-name", "usage: "),
	)
})
