package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// largestLiteral is below Fission's limit of 256 KiB.
const largestLiteral = 250 << 10

// buildInCluster gives the summary of a Package whose build has ended, unless it is not to wait.
func (a *app) buildInCluster(ctx context.Context, o *buildOptions) (ended summary, err error) {
	if err := a.connect(); err != nil {
		return ended, err
	}
	pkg, env, err := a.target(ctx, o)
	if err != nil {
		return ended, err
	}
	source, err := a.pack(ctx, o)
	if err != nil {
		return ended, err
	}
	defer source.Close()

	before, was := pkg.DeepCopy(), summarize(pkg, env)
	sameSource := cmp.Or(pkg.Spec.Source.LiteralSum(), pkg.Spec.Source.Checksum.Sum) == source.sum
	// After a failure the source is sent again, since storage may have lost it.
	if !sameSource || was.hasFailed() {
		if pkg.Spec.Source, err = a.deliver(ctx, pkg.Name, source); err != nil {
			return ended, err
		}
	}
	o.applyTo(pkg, env)
	sameSpec := sameSource && pkg.Spec.BuildCommand == before.Spec.BuildCommand && env.Name == before.Spec.Environment.Name
	// Most options, such as a longer timeout, start no build by themselves.
	if o.force || was.State == plan.Supplied || sameSpec && (was.hasFailed() || was.RolledBack) {
		metav1.SetMetaDataAnnotation(&pkg.ObjectMeta, v1alpha1.RebuildAnnotation, newToken())
	} else if sameSpec && maps.Equal(pkg.Annotations, before.Annotations) && was.hasEnded() {
		a.notef("Nothing has changed; --force builds it again.")
		return was, nil
	}
	if err := a.write(ctx, pkg, before); err != nil || o.noWait {
		return summarize(pkg, env), err
	}
	return a.follow(ctx, pkg.Name, *o.timeout)
}

func (o *buildOptions) applyTo(pkg *fissionv1.Package, env *fissionv1.Environment) {
	if o.commandGiven || env.Name != pkg.Spec.Environment.Name { // another builder would not know the old command
		pkg.Spec.BuildCommand = o.command
	}
	pkg.Spec.Environment = fissionv1.EnvironmentReference{Namespace: pkg.Namespace, Name: env.Name}
	if pkg.Annotations[v1alpha1.PromotedFromAnnotation] != "" { // these do not describe the new source
		delete(pkg.Annotations, v1alpha1.PromotedFromAnnotation)
		delete(pkg.Annotations, v1alpha1.ProvenanceAnnotation)
		delete(pkg.Annotations, v1alpha1.CommitAnnotation)
	}
	for key, value := range o.annotations {
		if metav1.SetMetaDataAnnotation(&pkg.ObjectMeta, key, value); value == "" {
			delete(pkg.Annotations, key)
		}
	}
}

// target is the Package to write, which has no UID if it is new, and its Environment.
func (a *app) target(ctx context.Context, o *buildOptions) (*fissionv1.Package, *fissionv1.Environment, error) {
	pkg := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: o.name}}
	if err := a.api.Get(ctx, a.key(o.name), pkg); client.IgnoreNotFound(err) != nil {
		return nil, nil, explainMissingKind(err)
	}
	if owner := ownerOf(pkg); owner != nil {
		return nil, nil,
			usageError("Package %s belongs to %s %s, which would undo the change. Choose another --name.", o.name, owner.Kind, owner.Name)
	}
	former := pkg.Spec.Environment.Name
	if o.env == "" && former == "" {
		env, err := a.environmentFor(ctx, o)
		return pkg, env, err
	}
	env, err := a.getEnvironment(ctx, cmp.Or(o.env, former))
	if err != nil {
		return nil, nil, err
	}
	if former != "" && !o.nameGiven && (env.Name != former || o.env == "" && o.isForeignTo(ctx, env)) {
		return nil, nil, usageError("Package %s is built by Environment %s, so it may be that of another folder of this name. "+
			"Give --name %[1]s to change it all the same, or another name for a Package of its own.", o.name, former)
	}
	return pkg, env, nil
}

func (c *cluster) getEnvironment(ctx context.Context, name string) (*fissionv1.Environment, error) {
	env := &fissionv1.Environment{}
	switch err := c.api.Get(ctx, c.key(name), env); {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("namespace %q has no Environment %q; see kubectl get environments", c.namespace, name)
	case apierrors.IsForbidden(err): // building takes no right to read it
		env.Name = name
	case err != nil:
		return nil, err
	case !env.HasBuilder():
		return nil, fmt.Errorf("there is no builder in Environment %q: it needs spec.builder.image, and version 2 or 3", name)
	}
	return env, nil
}

// ownerOf is what keeps the Package as it is, or nil.
func ownerOf(pkg *fissionv1.Package) *metav1.OwnerReference {
	if pkg.Annotations[v1alpha1.GitSourceAnnotation] != "" {
		return &metav1.OwnerReference{Kind: "GitSource", Name: pkg.Name}
	}
	return metav1.GetControllerOf(pkg)
}

func (a *app) deliver(ctx context.Context, pkg string, source *packed) (fissionv1.Archive, error) {
	if source.size > largestLiteral {
		return a.upload(ctx, pkg, source)
	}
	content, err := io.ReadAll(source.open())
	return fissionv1.Archive{Type: "literal", Literal: content}, err
}

func (a *app) write(ctx context.Context, pkg, before *fissionv1.Package) error {
	if pkg.UID != "" {
		if err := a.api.Patch(ctx, pkg, client.MergeFrom(before), fieldOwner); err != nil {
			return err
		}
		a.notef("Updated Package %s.", pkg.Name)
		return nil
	}
	if err := a.api.Create(ctx, pkg, fieldOwner); err != nil {
		return err
	}
	a.notef("Created Package %s.", pkg.Name)
	return nil
}
