package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/agent/recipe"
	"github.com/buildermgr/builder-manager/internal/archive"
)

// language is how an Environment for it looks.
type language struct {
	// name matches the names and images of Environments, and endings the files of a source that has no recipe.
	name    *regexp.Regexp
	endings []string
	// builder and runtime are images, with %s for the version. That is read from the first of versionFiles that matches.
	builder, runtime, version string
	versionFiles              []string
	versionPattern            *regexp.Regexp
}

func word(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(^|[^a-z])(` + pattern + `)([^a-z]|$)`)
}

var languages = map[recipe.Language]language{
	recipe.Python: {
		word("python|py|pypy|conda"), []string{".py"}, "python:%s-slim", "python:%s-slim", "3.13",
		[]string{".python-version", "runtime.txt"}, regexp.MustCompile(`\b(3\.\d+)`),
	},
	recipe.Node: {
		word("node|nodejs|js"), []string{".js", ".mjs", ".cjs", ".ts"}, "node:%s-slim", "node:%s-slim", "26",
		[]string{".nvmrc", ".node-version", "package.json"}, regexp.MustCompile(`(?:\A\W*v?|"node"\s*:\s*"[~^]?)(\d\d)\b`),
	},
	recipe.Go: {
		word("go|golang"), []string{".go"}, "golang:%s", "alpine:3", "1.27",
		[]string{"go.mod"}, regexp.MustCompile(`(?m)^go (1\.(?:2[89]|[3-9]\d))`), // an older module builds with the default
	},
	recipe.Java: {
		word("java|jvm|jdk|openjdk|maven|temurin"), []string{".java"}, "maven:3-eclipse-temurin-%s", "eclipse-temurin:%s-jre", "21",
		[]string{"pom.xml"}, regexp.MustCompile(`<(?:maven\.compiler\.(?:release|target)|java\.version)>\s*(17|2\d)\s*<`),
	},
}

// languageOf is empty for an Environment that does not show one.
func languageOf(env *fissionv1.Environment) recipe.Language {
	image, _, _ := strings.Cut(path.Base(env.Spec.Builder.Image), ":")
	for _, text := range []string{image, env.Name} {
		for _, name := range slices.Sorted(maps.Keys(languages)) {
			if languages[name].name.MatchString(text) {
				return name
			}
		}
	}
	return ""
}

// environmentManifest has only what a user would write.
type environmentManifest struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec fissionv1.EnvironmentSpec `json:"spec"`
}

// fitting describes an Environment that builds a source. Its language is empty if the source does not show one.
func fitting(ctx context.Context, source string) (env environmentManifest, found recipe.Language, err error) {
	env.APIVersion, env.Kind, env.Metadata.Name = fissionv1.GroupVersion.String(), "Environment", "shell"
	env.Spec = fissionv1.EnvironmentSpec{Version: 3, Runtime: fissionv1.Runtime{Image: "alpine:3"},
		Builder: fissionv1.Builder{Image: "alpine:3"}}
	err = withFiles(ctx, source, func(files fs.FS, names []string) error {
		if found, err = languageIn(files, names); found == "" {
			return err
		}
		l := languages[found]
		for _, name := range slices.Backward(l.versionFiles) {
			text, _ := fs.ReadFile(files, name) // which need not exist
			if version := l.versionPattern.FindSubmatch(text); version != nil {
				l.version = string(version[1])
			}
		}
		env.Metadata.Name = string(found)
		env.Spec.Builder.Image, env.Spec.Runtime.Image = strings.Replace(l.builder, "%s", l.version, 1),
			strings.Replace(l.runtime, "%s", l.version, 1)
		return nil
	})
	return env, found, err
}

// withFiles gives the files of a folder or an archive, and the names at their top. A single file has only its name.
func withFiles(ctx context.Context, source string, use func(files fs.FS, names []string) error) error {
	scratch, err := os.MkdirTemp("", "buildermgr-")
	if err != nil {
		return err
	}
	defer func() { _ = archive.RemoveAll(scratch) }()
	if isArchive, isDir, err := kindOf(source); err != nil {
		return err
	} else if !isArchive && !isDir {
		return use(os.DirFS(scratch), []string{source})
	} else if isArchive {
		if _, err := archive.Unpack(ctx, source, scratch+"/files", archive.UnpackOptions{Root: protocol.RootAuto}); err != nil {
			return err
		}
		source = scratch + "/files"
	}
	names, err := fs.Glob(os.DirFS(source), "*")
	return cmp.Or(err, use(os.DirFS(source), names))
}

func languageIn(files fs.FS, names []string) (recipe.Language, error) {
	var found []recipe.Language
	for _, candidate := range recipe.Candidates(files) {
		found = append(found, candidate.Language)
	}
	if found = slices.Compact(found); len(found) > 1 {
		return "", usageError("the source is in several languages, %v: name its Environment with --env", found)
	}
	for name, l := range languages {
		if len(recipe.Candidates(files)) == 0 &&
			slices.ContainsFunc(names, func(file string) bool { return slices.Contains(l.endings, path.Ext(file)) }) {
			found = append(found, name)
		}
	}
	if len(found) != 1 {
		return "", nil
	}
	return found[0], nil
}

func (a *app) initCommand() *cobra.Command {
	command := a.addFormatFlag(&cobra.Command{
		Use: "init DIR", Short: "Print an Environment that builds a folder", Args: oneArgument("the folder"),
		Example: "  kubectl buildermgr init ./hello | kubectl apply -f -",
	})
	command.RunE = func(command *cobra.Command, args []string) error {
		env, found, err := fitting(command.Context(), args[0])
		if err != nil {
			return err
		}
		if found == "" {
			a.notef("The source does not show its language, so this Environment has only a shell. Put in the images that it needs.")
		}
		a.format = cmp.Or(a.format, "yaml")
		return show(a.printer, env, nil)
	}
	return command
}

// isForeignTo reports whether the source is known to be in another language than the Environment's.
func (o *buildOptions) isForeignTo(ctx context.Context, env *fissionv1.Environment) bool {
	_, found, _ := fitting(ctx, o.dir) // a source that cannot be read fails when it is packed
	return found != "" && languageOf(env) != "" && found != languageOf(env)
}

// environmentFor takes the one Environment of the source's language, or else the only one that could be.
func (a *app) environmentFor(ctx context.Context, o *buildOptions) (*fissionv1.Environment, error) {
	manifest, wanted, err := fitting(ctx, o.dir)
	if err != nil {
		return nil, err
	}
	all := &fissionv1.EnvironmentList{}
	if err := a.api.List(ctx, all, client.InNamespace(a.namespace)); apierrors.IsForbidden(err) {
		return nil, usageError("Package %s is new, and you may not list the Environments, so give --env", o.name)
	} else if err != nil {
		return nil, explainMissingKind(err)
	}
	fit := slices.DeleteFunc(all.Items, func(env fissionv1.Environment) bool {
		return !env.HasBuilder() || wanted != "" && languageOf(&env) != wanted &&
			(languageOf(&env) != "" || len(all.Items) > 1 || o.mayAddEnvironment)
	})
	switch {
	case len(fit) == 1:
		a.notef("Using Environment %s.", fit[0].Name)
		return &fit[0], nil
	case len(fit) > 1:
		var names []string
		for _, env := range fit {
			names = append(names, env.Name)
		}
		return nil, usageError("several Environments fit, %s: choose one with --env", firstOf(names))
	case !o.mayAddEnvironment:
		return nil, usageError("no Environment of namespace %q fits the source. Name one with --env, or add one: "+
			"kubectl buildermgr init %s | kubectl apply -n %[1]s -f -", a.namespace, o.dir)
	}
	env := &fissionv1.Environment{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: manifest.Metadata.Name}, Spec: manifest.Spec}
	if err := a.api.Create(ctx, env, fieldOwner); err != nil {
		return nil, fmt.Errorf("no Environment fits the source, and the one that `kubectl buildermgr init` prints could not be added: %w", err)
	}
	a.notef("Created Environment %s, with the image %s.", env.Name, env.Spec.Builder.Image)
	return env, nil
}
