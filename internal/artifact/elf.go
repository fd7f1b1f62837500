package artifact

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/binary"
	"io"
	"runtime/debug"
	"slices"
)

// The offsets of e_type and e_machine are the same in 32-bit and 64-bit files.
const elfTypeOffset, elfMachineOffset = 16, 18

// ELFHeaderBytes is the length of the prefix that ParseELFArchitecture needs.
const ELFHeaderBytes = elfMachineOffset + 2

var elfArchitectures = map[elf.Machine]string{
	elf.EM_386:     "386",
	elf.EM_X86_64:  "amd64",
	elf.EM_ARM:     "arm",
	elf.EM_AARCH64: "arm64",
	elf.EM_PPC64:   "ppc64le",
	elf.EM_RISCV:   "riscv64",
	elf.EM_S390:    "s390x",
}

// ParseELFArchitecture returns the GOARCH of the file that starts with header, or "" if it is no ELF file of a known architecture.
func ParseELFArchitecture(header []byte) string {
	return elfArchitectures[elf.Machine(parseELFField(header, elfMachineOffset))]
}

func isSharedObject(header []byte) bool {
	return elf.Type(parseELFField(header, elfTypeOffset)) == elf.ET_DYN
}

// parseELFField returns the 16-bit field at offset, or 0 if header is no ELF header.
func parseELFField(header []byte, offset int) uint16 {
	if len(header) < ELFHeaderBytes || !bytes.HasPrefix(header, []byte(elf.ELFMAG)) {
		return 0
	}
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return binary.BigEndian.Uint16(header[offset:])
	}
	return binary.LittleEndian.Uint16(header[offset:])
}

// readGoPluginVersion returns the version of the toolchain that built a Go plugin, or "" if file is no Go plugin.
func readGoPluginVersion(file io.ReaderAt) string {
	info, err := buildinfo.Read(file)
	if err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "plugin"}) {
		return ""
	}
	return parseVersion(languageGo, info.GoVersion)
}
