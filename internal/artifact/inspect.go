package artifact

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// File is a regular file of a build's output.
type File struct {
	// Name is the slash-separated path in the archive.
	Name string
	Size int64
	Open func() (FileReader, error)
}

// FileReader reads the content of a File.
type FileReader interface {
	io.ReaderAt
	io.Closer
}

var (
	pythonExtensions = []string{".py", ".pyc", ".pyz"}
	nodeExtensions   = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}
	// binaryExtensions are those of the files whose header is read. Reading every file would double the system calls of packing.
	binaryExtensions = []string{"", ".so", ".node", ".bin", ".class", ".jar", ".war"}

	pythonABITag = regexp.MustCompile(`\.cpython-([0-9])([0-9]{1,2})[a-z]*-[^/]*\.so$`)
	shebang      = regexp.MustCompile(`^#![^\n]*[/ ](python|node)[0-9.]*(\s|$)`)
)

// inspector accumulates what the files of one output need.
type inspector struct {
	builder languageVersions
	// isSingleFile is true if the output is one file, whose name the build did not choose.
	isSingleFile bool

	hasPython, hasJavaScript, hasNodeProject bool
	pythonABIs, platforms                    map[string]bool
	goPluginVersion                          string
	javaRelease                              int
}

// Inspect derives the manifest of a build's output from its files. builderLanguage is the result of ParseLanguage for the builder.
//
// Python and JavaScript files need the builder's version, for which their dependencies were resolved. Class files and Go plugins
// state their own version. All other files, including Go executables, need no language.
func Inspect(ctx context.Context, files []File, builderLanguage string) (*Manifest, error) {
	i := inspector{
		builder: splitLanguage(builderLanguage), isSingleFile: len(files) == 1,
		pythonABIs: map[string]bool{}, platforms: map[string]bool{},
	}
	for _, file := range files {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		i.inspectName(file.Name)
		if !slices.Contains(binaryExtensions, path.Ext(file.Name)) {
			continue
		}
		err := i.inspectContent(file)
		if err != nil {
			return nil, err
		}
	}
	return &Manifest{Version: ManifestVersion, Language: i.resolveVersions().String(), Platforms: slices.Sorted(maps.Keys(i.platforms))}, nil
}

func isInNodeModules(name string) bool { return strings.Contains("/"+name, "/node_modules/") }

func (i *inspector) inspectName(name string) {
	extension := path.Ext(name)
	i.hasJavaScript = i.hasJavaScript || slices.Contains(nodeExtensions, extension)
	i.hasNodeProject = i.hasNodeProject || name == "package.json" || strings.HasPrefix(name, "node_modules/") || extension == ".node"
	if isInNodeModules(name) { // npm packages ship Python scripts that only their install runs
		return
	}
	i.hasPython = i.hasPython || slices.Contains(pythonExtensions, extension)
	if extension != ".so" {
		return
	}
	tag := pythonABITag.FindStringSubmatch(name)
	if tag != nil {
		i.hasPython = true
		i.pythonABIs[tag[1]+"."+tag[2]] = true
	}
}

func (i *inspector) inspectContent(file File) error {
	const headerBytes = 128
	reader, err := file.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	content := io.NewSectionReader(reader, 0, file.Size)
	header := make([]byte, min(file.Size, headerBytes))
	_, err = io.ReadFull(content, header)
	if err != nil {
		return fmt.Errorf("reading the header of %q: %w", file.Name, err)
	}
	architecture := ParseELFArchitecture(header)
	switch {
	case architecture != "":
		i.platforms["linux/"+architecture] = true
		if i.goPluginVersion == "" && isSharedObject(header) {
			i.goPluginVersion = readGoPluginVersion(content)
		}
	case isInNodeModules(file.Name):
	case isZip(header) || path.Ext(file.Name) == ".jar": // a jar may start with a launch script
		i.javaRelease = max(i.javaRelease, readJarRelease(content))
	case path.Ext(file.Name) == ".class":
		i.javaRelease = max(i.javaRelease, parseClassRelease(header))
	default:
		i.inspectScript(string(header))
	}
	return nil
}

// inspectScript handles a file whose name does not show its language.
func (i *inspector) inspectScript(header string) {
	interpreter := shebang.FindStringSubmatch(header)
	switch {
	case interpreter != nil:
		i.hasPython = i.hasPython || interpreter[1] == "python"
		i.hasJavaScript = i.hasJavaScript || interpreter[1] == "node"
	case i.isSingleFile && !strings.HasPrefix(header, "#!") && !strings.Contains(header, "\x00"):
		// Fission's runtimes load a single text file as source code.
		i.hasPython, i.hasNodeProject = true, true
	}
}

func (i *inspector) resolveVersions() languageVersions {
	versions := languageVersions{languageGo: i.goPluginVersion}
	if i.hasPython {
		versions[languagePython] = i.builder[languagePython]
	}
	if len(i.pythonABIs) == 1 { // extension modules load in no other version, even if pip ran on another
		versions[languagePython] = slices.Collect(maps.Keys(i.pythonABIs))[0]
	}
	// Beside the files of another language, JavaScript without a Node project is for the browser.
	isOtherLanguage := versions[languagePython] != "" || i.javaRelease > 0 || i.goPluginVersion != ""
	if i.hasNodeProject || i.hasJavaScript && !isOtherLanguage {
		versions[languageNode] = i.builder[languageNode]
	}
	if i.javaRelease > 0 {
		versions[languageJava] = strconv.Itoa(i.capJavaRelease())
	}
	return versions
}

// capJavaRelease limits the release to the builder's. A newer class is an optional part of a dependency, which the build never loaded.
func (i *inspector) capJavaRelease() int {
	builderRelease := parseJavaRelease(i.builder[languageJava])
	if builderRelease == 0 {
		return i.javaRelease
	}
	return min(i.javaRelease, builderRelease)
}
