package recipe

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/archive"
)

func mavenRecipes(source fs.FS) []Recipe {
	if !has(source, "pom.xml") {
		return nil
	}
	return []Recipe{{Name: "Maven", Language: Java, Evidence: "pom.xml", Follow: buildMaven}}
}

// sideJar matches the jars that Maven's plugins put beside the program.
var sideJar = regexp.MustCompile(`/original-[^/]*$|-(sources|javadoc|tests)\.jar$`)

// buildMaven keeps the largest jar, which is the one that holds the dependencies. Maven's own repository keeps those.
func buildMaven(b *Build) error {
	maven, err := b.tool("Maven", "mvn")
	if err != nil && has(b.files(), "mvnw") {
		maven, err = "./mvnw", nil
	}
	if err != nil {
		return err
	}
	target := filepath.Join(b.Source, "target")
	if err := archive.RemoveAll(target); err != nil { // one from a developer's machine may hold a stale jar
		return err
	}
	if err := b.Run(b.Source, nil, maven, "--batch-mode", "--no-transfer-progress", "-DskipTests", "package"); err != nil {
		return err
	}
	if hasFolder(b.files(), "target/quarkus-app") {
		return os.Rename(filepath.Join(target, "quarkus-app"), b.Output)
	}
	jars, _ := fs.Glob(b.files(), "target/*.jar") // the pattern is well formed
	if jars = slices.DeleteFunc(jars, sideJar.MatchString); len(jars) == 0 {
		return protocol.Failf(protocol.OutputMissing, "Maven made no jar in target/: for a war, or several modules, add a build.sh")
	}
	sizeOf := func(name string) int64 {
		if info, err := fs.Stat(b.files(), name); err == nil {
			return info.Size()
		}
		return 0
	}
	jar := filepath.Join(b.Source, slices.MaxFunc(jars, func(a, b string) int { return cmp.Compare(sizeOf(a), sizeOf(b)) }))
	if b.OneFile {
		return os.Rename(jar, b.Output)
	}
	err = errors.Join(os.Mkdir(b.Output, 0o755), os.Rename(jar, filepath.Join(b.Output, filepath.Base(jar))))
	if has(b.files(), "Procfile") {
		err = errors.Join(err, os.Rename(filepath.Join(b.Source, "Procfile"), filepath.Join(b.Output, "Procfile")))
	}
	return err
}
