package content

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildermgr/builder-manager/internal/agent/command"
	"github.com/buildermgr/builder-manager/internal/artifact"
)

var webProcess = regexp.MustCompile(`(?m)^\x{FEFF}?\s*web\s*:[ \t]*(\S[^\r\n]{0,1000})\r?$`)

// commandOf is nil unless the files say how they are started.
func commandOf(files fs.FS) []string {
	const mostBytes = 1 << 20
	if web := webProcess.FindSubmatch(readStart(files, "Procfile", mostBytes)); web != nil {
		line := strings.TrimSpace(string(web[1]))
		if words, err := command.Split(line); err == nil && !strings.ContainsAny(line, "*?~#") { // then the base needs no shell
			return words
		}
		return []string{"/bin/sh", "-c", line}
	}
	var project struct{ Scripts struct{ Start string } }
	if json.Unmarshal(bytes.TrimPrefix(readStart(files, "package.json", mostBytes), []byte("\ufeff")), &project) == nil &&
		(project.Scripts.Start != "" || readStart(files, "server.js", 1) != nil) {
		return []string{"npm", "start"}
	}
	entries, _ := fs.ReadDir(files, ".")
	var found [][]string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case !entry.Type().IsRegular():
		case readArchitecture(files, name) != "" && !strings.Contains(name, ".so"):
			found = append(found, []string{path.Join(WorkDir, name)})
		case isJar(files, name):
			found = append(found, []string{"java", "-jar", path.Join(WorkDir, name)})
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// isJar looks for the manifest where Java's own streams do, among the first entries.
func isJar(files fs.FS, name string) bool {
	start := readStart(files, name, 512)
	return bytes.HasPrefix(start, []byte("PK\x03\x04")) &&
		(path.Ext(name) == ".jar" || len(start) > 30 && bytes.HasPrefix(start[30:], []byte("META-INF/")))
}

// readArchitecture returns "" for a file that is not machine code.
func readArchitecture(files fs.FS, name string) string {
	return artifact.ParseELFArchitecture(readStart(files, name, artifact.ELFHeaderBytes))
}

func architecturesIn(files fs.FS) (found []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{"", ".so", ".node"}, path.Ext(name)) {
			return err
		}
		if machine := readArchitecture(files, name); machine != "" && !slices.Contains(found, machine) {
			found = append(found, machine)
		}
		return nil
	})
	slices.Sort(found)
	return found, err
}
