package main

import (
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/buildermgr/builder-manager/hack/ociimage"
)

const certificatesPath = "/etc/ssl/certs/ca-certificates.crt"

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64, "s390x": elf.EM_S390}

// certificateSources are patterns, best first. Debian's folder has the public authorities alone, without this machine's own.
var certificateSources = []string{
	"/usr/share/ca-certificates/mozilla/*.crt", certificatesPath, "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem",
}

func operatorRecipe(flags *flag.FlagSet) func() (ociimage.Artifact, error) {
	bin := flags.String("bin", "bin", "the `folder` that holds linux-ARCH/manager and linux-ARCH/agent")
	platformList := flags.String("platform", "linux/"+runtime.GOARCH, "comma-separated `platforms`; several make an index")
	bundle := flags.String("ca-certificates", "", "a PEM `file` of the authorities to trust (default: this machine's public ones)")
	return func() (ociimage.Artifact, error) {
		platforms, err := parsePlatforms(*platformList)
		if err != nil {
			return nil, err
		}
		certificates, err := readCertificates(*bundle)
		if err != nil {
			return nil, err
		}
		images := make([]v1.Image, len(platforms))
		for i, platform := range platforms {
			if images[i], err = operatorImage(*bin, platform, certificates); err != nil {
				return nil, err
			}
		}
		return ociimage.Combine(images...)
	}
}

func operatorImage(bin string, platform v1.Platform, certificates []byte) (v1.Image, error) {
	files := ociimage.Files{
		certificatesPath:    {Mode: 0o644, Data: certificates},
		"/licenses/LICENSE": {Mode: 0o644, Source: "LICENSE"},
	}
	for _, program := range []string{"manager", "agent"} {
		source := filepath.Join(bin, "linux-"+platform.Architecture, program)
		if err := checkProgram(source, platform.Architecture); err != nil {
			return nil, err
		}
		files["/"+program] = ociimage.Entry{Mode: 0o755, Source: source}
	}
	layer, err := files.Layer()
	if err != nil {
		return nil, err
	}
	return ociimage.New(platform, v1.Config{User: "65532:65532", Entrypoint: []string{"/manager"}}, layer)
}

// parsePlatforms sorts the platforms, so that their order does not change the digest.
func parsePlatforms(list string) ([]v1.Platform, error) {
	names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	slices.Sort(names)
	var platforms []v1.Platform
	for _, name := range slices.Compact(names) {
		architecture, isLinux := strings.CutPrefix(name, "linux/")
		if _, known := machines[architecture]; !isLinux || !known {
			return nil, fmt.Errorf("unknown platform %q: use linux/%s", name, strings.Join(slices.Sorted(maps.Keys(machines)), ", linux/"))
		}
		platforms = append(platforms, v1.Platform{OS: "linux", Architecture: architecture})
	}
	return platforms, nil
}

// checkProgram refuses a program that could not start in an image with no C library.
func checkProgram(path, architecture string) error {
	advice := "build it with CGO_ENABLED=0 GOOS=linux GOARCH=" + architecture
	program, err := elf.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing: %s", path, advice)
	} else if err != nil {
		return fmt.Errorf("%s is not a Linux program (%w): %s", path, err, advice)
	}
	defer program.Close()
	if program.Machine != machines[architecture] {
		return fmt.Errorf("%s is for %s: %s", path, program.Machine, advice)
	}
	if slices.ContainsFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
		return fmt.Errorf("%s is dynamically linked: %s", path, advice)
	}
	return nil
}

func readCertificates(bundle string) ([]byte, error) {
	paths := []string{bundle}
	if bundle == "" {
		for _, pattern := range certificateSources {
			if paths, _ = filepath.Glob(pattern); len(paths) > 0 { // the patterns are well formed
				break
			}
		}
	}
	var certificates []byte
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		certificates = append(append(certificates, strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))...), '\n')
	}
	if !strings.Contains(string(certificates), "-----BEGIN CERTIFICATE-----") {
		return nil, fmt.Errorf("no PEM certificate in %q: name a bundle with --ca-certificates", paths)
	}
	return certificates, nil
}
