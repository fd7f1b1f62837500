package plan

import (
	"cmp"
	"strconv"
	"strings"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/digest"
	"github.com/buildermgr/builder-manager/internal/settings/options"
)

// Key identifies what a Package asks to have built. It is kept in parts so that a change can be named.
type Key struct {
	Source      string `json:"source,omitempty"`
	Command     string `json:"command,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Inherited covers the command and keeparchive that come from the Environment. It is empty while that is missing or has no builder.
	Inherited string `json:"inherited,omitempty"`
}

func keyOf(pkg *fissionv1.Package, env *fissionv1.Environment, o options.Package) Key {
	command := []string{strings.TrimSpace(pkg.Spec.BuildCommand)}
	for _, input := range o.Inputs {
		command = append(command, input.String())
	}
	if oversize := pkg.Spec.Oversize; oversize != "" { // it stands for the field that was dropped
		command = append(command, oversize)
	}
	key := Key{
		Source:      digest.Of(LocationOf(pkg.Spec.Source), strings.ToLower(pkg.Spec.Source.Checksum.Sum), o.SourceRoot),
		Command:     digest.Of(command...),
		Environment: pkg.Spec.Environment.Name,
	}
	if o.WorkDir != "" {
		key.Source = digest.Of(key.Source, o.WorkDir)
	}
	if IsCrossNamespace(pkg) {
		key.Environment = digest.Of(pkg.Spec.Environment.Namespace, pkg.Spec.Environment.Name)
	}
	if env != nil && env.HasBuilder() {
		key.Inherited = digest.Of(Command(pkg, env), strconv.FormatBool(env.Spec.KeepArchive))
	}
	return key
}

// changeFrom names what differs, or is empty. Unknown never means changed.
func (k Key) changeFrom(old Key) (trigger v1alpha1.Trigger, inherited bool) {
	switch {
	case k.Source != old.Source:
		return v1alpha1.TriggerSource, false
	case k.Command != old.Command:
		return v1alpha1.TriggerCommand, false
	case k.Environment != old.Environment:
		return v1alpha1.TriggerEnvironment, false
	case k.Inherited != old.Inherited && k.Inherited != "" && old.Inherited != "":
		return v1alpha1.TriggerEnvironment, true
	}
	return "", false
}

// LocationOf identifies an archive's payload, or is empty without one.
func LocationOf(archive fissionv1.Archive) string {
	switch {
	case archive.OCI != nil:
		return digest.Of("oci", archive.OCI.Image, archive.OCI.Digest, archive.OCI.SubPath)
	case archive.LiteralSum() != "":
		return digest.Of("literal", archive.LiteralSum())
	case archive.URL != "":
		return digest.Of("url", archive.URL)
	}
	return ""
}

// LocationOfURL is how Record.Former spells an archive in storage.
func LocationOfURL(url string) string { return LocationOf(fissionv1.Archive{URL: url}) }

// Command is the command line that builds the Package.
func Command(pkg *fissionv1.Package, env *fissionv1.Environment) string {
	return cmp.Or(strings.TrimSpace(pkg.Spec.BuildCommand), strings.TrimSpace(env.Spec.Builder.Command), "/build")
}

// HasCommand is false if Command is only Fission's default, for which the agent may put a recipe.
func HasCommand(pkg *fissionv1.Package, env *fissionv1.Environment) bool {
	return strings.TrimSpace(pkg.Spec.BuildCommand+env.Spec.Builder.Command) != ""
}

// IsCrossNamespace reports whether the Package names an Environment outside its own namespace.
func IsCrossNamespace(pkg *fissionv1.Package) bool {
	return pkg.Spec.Environment.Namespace != "" && pkg.Spec.Environment.Namespace != pkg.Namespace
}
