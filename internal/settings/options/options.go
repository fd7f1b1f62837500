// Package options reads the buildermgr.dev annotations of Environments, Packages and Knative functions.
package options

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/settings/spelling"
)

// Security says which user a builder runs as.
type Security string

// The values of the security annotation.
const (
	SecurityAuto       Security = "auto"
	SecurityRestricted Security = "restricted"
	SecurityImage      Security = "image"
)

// Shared holds the options that both kinds take.
type Shared struct {
	// BuildTimeout is zero for the operator's default.
	BuildTimeout time.Duration
	Isolated     bool
	// AutoUpdate is nil for the operator's default.
	AutoUpdate *bool
	// Reuse is nil for the default, which is to reuse.
	Reuse    *bool
	Problems Problems
}

// Environment holds an Environment's options.
type Environment struct {
	Shared
	Security Security
	Pool     PoolSize
	Cache    Cache
	// CachesNPMInstalls keeps what a script's own npm installs, as recipes do.
	CachesNPMInstalls bool
}

// Package holds a Package's options.
type Package struct {
	Shared
	Rebuild, Cancel string
	// KeepServing is nil for the default, which is to serve except after a status write of "pending".
	KeepServing    *bool
	SourceRoot     string
	Inputs         []Input
	RegistrySecret string
	Commit, Ref    string
	// WorkDir is empty for the top of the source.
	WorkDir string
	LeftOut string
	// Rollback is the annotation's value, and RollbackTo the build that it names. That is zero for the previous one.
	Rollback   string
	RollbackTo int64
}

// Problems lists the annotations that had no effect.
type Problems struct {
	// Invalid ones stop builds, since the default may be what the writer wanted to avoid.
	Invalid []string
	// Unknown ones may belong to a later release, so they are only named.
	Unknown []string
}

type readers map[string]func(value string) error

// OfEnvironment reads an Environment's annotations.
func OfEnvironment(annotations map[string]string) Environment {
	o := Environment{Security: SecurityAuto, Pool: PoolSize{Min: unset, Max: unset}}
	known := readers{
		v1alpha1.SecurityAnnotation: func(value string) (err error) {
			o.Security, err = spelling.Choice(value, SecurityAuto, SecurityRestricted, SecurityImage)
			return err
		},
		v1alpha1.CacheNPMInstallsAnnotation: func(value string) (err error) { o.CachesNPMInstalls, err = spelling.Bool(value); return err },
	}
	o.Pool.addReaders(known)
	o.Cache.addReaders(known)
	o.read("an Environment", annotations, known)
	if err := o.Pool.complete(); err != nil {
		o.Problems.Invalid = append(o.Problems.Invalid, err.Error())
	}
	return o
}

// OfPackage reads a Package's annotations.
func OfPackage(annotations map[string]string) Package {
	var o Package
	o.read("a Package", annotations, readers{
		v1alpha1.RebuildAnnotation:        func(value string) error { o.Rebuild = token(value); return nil },
		v1alpha1.CancelAnnotation:         func(value string) error { o.Cancel = token(value); return nil },
		v1alpha1.KeepServingAnnotation:    optionalBool(&o.KeepServing, true),
		v1alpha1.GitSourceAnnotation:      func(string) error { return nil },
		v1alpha1.SourceRootAnnotation:     func(value string) (err error) { o.SourceRoot, err = sourceRoot(value); return err },
		v1alpha1.CommitAnnotation:         func(value string) error { o.Commit = fmt.Sprintf("%.1024s", spelling.Clean(value)); return nil },
		v1alpha1.RefAnnotation:            func(value string) error { o.Ref = fmt.Sprintf("%.300s", spelling.Clean(value)); return nil },
		v1alpha1.LeftOutAnnotation:        func(value string) error { o.LeftOut = value; return nil },
		v1alpha1.PromotedFromAnnotation:   func(string) error { return nil },
		v1alpha1.ProvenanceAnnotation:     func(string) error { return nil },
		v1alpha1.WorkDirAnnotation:        o.readWorkDir,
		v1alpha1.RollbackAnnotation:       o.readRollback,
		v1alpha1.RegistrySecretAnnotation: func(value string) (err error) { o.RegistrySecret, err = spelling.ObjectName(value); return err },
		v1alpha1.BuildEnvAnnotation:       func(value string) error { return readInputs(&o.Inputs, value, false) },
		v1alpha1.BuildFilesAnnotation:     func(value string) error { return readInputs(&o.Inputs, value, true) },
	})
	// Builds that share a pod can read each other's files and variables.
	o.Isolated = o.Isolated || len(o.Inputs) > 0
	return o
}

func (o *Package) readWorkDir(value string) error {
	dir := path.Clean(strings.TrimLeft(spelling.Clean(value), "/"))
	if !fs.ValidPath(dir) {
		return fmt.Errorf("%.80q is not a folder inside the source", value)
	}
	if dir != "." {
		o.WorkDir = dir
	}
	return nil
}

var rollbackValue = regexp.MustCompile(`^(?i:previous|([1-9][0-9]{0,9}))(\s|$)`)

func (o *Package) readRollback(value string) error {
	if token(value) == "" {
		return nil
	}
	parts := rollbackValue.FindStringSubmatch(token(value))
	if parts == nil {
		return fmt.Errorf(`%.80q is neither a build's number nor "previous"`, value)
	}
	o.Rollback = token(value)
	o.RollbackTo, _ = strconv.ParseInt(parts[1], 10, 64) // zero for the word
	return nil
}

// optionalBool gives target the cautious value if the annotation cannot be read.
func optionalBool(target **bool, cautious bool) func(string) error {
	return func(value string) error {
		enabled, err := spelling.Bool(value)
		if *target = &enabled; err != nil {
			*target = &cautious
		}
		return err
	}
}

// token is empty for "false" and its like, which a chart gives by default and which ask for nothing.
func token(value string) string {
	if wanted, err := spelling.Bool(value); err == nil && !wanted {
		return ""
	}
	return spelling.Clean(value)
}

// Under applies the Environment's options to the Package's.
func (o Package) Under(env Environment) Package {
	if o.BuildTimeout == 0 {
		o.BuildTimeout = env.BuildTimeout
	}
	o.Isolated, o.AutoUpdate = o.Isolated || env.Isolated, cmp.Or(o.AutoUpdate, env.AutoUpdate)
	o.Reuse = cmp.Or(o.Reuse, env.Reuse)
	return o
}

// Reuses reports whether an earlier result of the same inputs may stand in for a build.
func (o Shared) Reuses() bool { return o.Reuse == nil || *o.Reuse }

// FollowsAnyVersion reports whether a moved tag is followed even to another version of the language.
func (o Shared) FollowsAnyVersion() bool { return o.AutoUpdate != nil && *o.AutoUpdate }

// SharesResults reports whether results pass between this Package and others. An isolated build trusts no other.
func (o Shared) SharesResults() bool { return o.Reuses() && !o.Isolated }

func duration(target *time.Duration) func(string) error {
	return func(value string) (err error) {
		*target, err = spelling.Duration(value, time.Second)
		return err
	}
}

func (o *Shared) read(kind string, annotations map[string]string, known readers) {
	known[v1alpha1.BuildTimeoutAnnotation] = duration(&o.BuildTimeout)
	known[v1alpha1.IsolationAnnotation] = func(value string) error {
		mode, err := spelling.Choice(value, "pod", "shared", "none")
		o.Isolated = mode == "pod"
		return err
	}
	known[v1alpha1.AutoUpdateAnnotation], known[v1alpha1.ReuseAnnotation] = optionalBool(&o.AutoUpdate, false), optionalBool(&o.Reuse, false)
	o.Problems = known.read(kind, annotations)
}

func (known readers) read(kind string, annotations map[string]string) (problems Problems) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		read, isKnown := known[key]
		switch {
		case !fissionv1.IsOption(key) || key == fissionv1.DeliveryAnnotation:
		case !isKnown:
			problems.Unknown = append(problems.Unknown,
				fmt.Sprintf("%s is not an annotation of %s, and has no effect%s", key, kind, known.hint(key)))
		case spelling.Clean(annotations[key]) == "": // what a template gives for an unset value
		default:
			if err := read(annotations[key]); err != nil {
				problems.Invalid = append(problems.Invalid, fmt.Sprintf("annotation %s: %v", key, err))
			}
		}
	}
	return problems
}

// hint names the annotation that a key comes closest to, if any is close.
func (known readers) hint(key string) (hint string) {
	name, least := strings.ToLower(key[strings.LastIndexAny(key, "/.")+1:]), 3
	for _, candidate := range slices.Sorted(maps.Keys(known)) {
		if distance := levenshtein.ComputeDistance(name, strings.TrimPrefix(candidate, v1alpha1.Prefix)); distance < least {
			hint, least = " (did you mean "+candidate+"?)", distance
		}
	}
	return hint
}

// Condition is the AnnotationsValid condition, or nil when there is nothing to say.
func (p Problems) Condition() *metav1.Condition {
	const mostNamed = 10
	all := slices.Concat(p.Invalid, p.Unknown)
	if len(all) == 0 {
		return nil
	}
	reason := v1alpha1.UnknownAnnotationReason
	if len(p.Invalid) > 0 {
		reason = v1alpha1.InvalidAnnotationReason
	}
	if len(all) > mostNamed {
		all = append(all[:mostNamed], fmt.Sprintf("and %d more", len(all)-mostNamed))
	}
	return &metav1.Condition{
		Type: v1alpha1.AnnotationsValidCondition, Status: metav1.ConditionFalse, Reason: reason, Message: strings.Join(all, "; "),
	}
}
