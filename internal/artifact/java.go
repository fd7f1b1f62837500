package artifact

import (
	"bytes"
	"encoding/binary"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
)

// A class file starts with its magic number, its minor version and its major version. The major version is the release plus 44.
const (
	classMagic         = "\xca\xfe\xba\xbe"
	classMajorOffset   = 6
	classHeaderBytes   = 8
	classReleaseOffset = 44
)

func isZip(header []byte) bool { return bytes.HasPrefix(header, []byte("PK\x03\x04")) }

// parseClassRelease returns the oldest Java release that loads the class file which starts with header, or 0 if it is no class file.
func parseClassRelease(header []byte) int {
	if len(header) < classHeaderBytes || !bytes.HasPrefix(header, []byte(classMagic)) {
		return 0
	}
	return max(int(binary.BigEndian.Uint16(header[classMajorOffset:]))-classReleaseOffset, 0)
}

// readJarRelease returns the highest release of a jar's classes, or 0 if file is no jar.
// It reads one class of each package, since a package is compiled as a whole.
func readJarRelease(file *io.SectionReader) int {
	jar, err := zip.NewReader(file, file.Size())
	if err != nil {
		return 0
	}
	release, seenPackages := 0, map[string]bool{}
	for _, entry := range jar.File {
		directory, name := path.Split(entry.Name)
		// An older JVM ignores module descriptors, and the versioned classes of a multi-release jar.
		isOptional := name == "module-info.class" || strings.HasPrefix(directory, "META-INF/versions/")
		if path.Ext(name) == ".class" && !isOptional && !seenPackages[directory] {
			seenPackages[directory] = true
			release = max(release, readEntryRelease(entry))
		}
	}
	return release
}

// readEntryRelease returns 0 if entry is unreadable.
func readEntryRelease(entry *zip.File) int {
	content, err := entry.Open()
	if err != nil {
		return 0
	}
	defer content.Close()
	header := make([]byte, classHeaderBytes)
	_, err = io.ReadFull(content, header)
	if err != nil {
		return 0
	}
	return parseClassRelease(header)
}
