package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/archive"
	"github.com/buildermgr/builder-manager/internal/artifact"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

type promoteOptions struct {
	namespace, context, name, env string
	build                         buildNumber
	commit                        string
	wait                          bool
	timeout                       *time.Duration
}

// promoted is an archive in its new place. Programs read it, so its fields are only ever added to.
type promoted struct {
	Namespace string `json:"namespace"`
	summary
}

func (a *app) promoteCommand() *cobra.Command {
	var o promoteOptions
	command := &cobra.Command{
		Use: "promote NAME --to NAMESPACE", Short: "Copy a Package's archive to another namespace or cluster, with no build",
		Example: "  kubectl buildermgr promote hello -n staging --to production",
	}
	flags := command.Flags()
	flags.StringVar(&o.namespace, "to", "", "the namespace that gets the archive")
	flags.StringVar(&o.context, "to-context", "", "the kubeconfig context of that namespace (default: the same)")
	flags.StringVar(&o.name, "name", "", "the Package's name there (default: the same)")
	flags.StringVar(&o.env, "env", "", "its Environment there (default: the one that it has, or else one of the same name)")
	flags.Var(&o.build, "build", "copy the archive of this build of the history (default: the current one)")
	flags.StringVar(&o.commit, "commit", "", "copy the archive that has the files of this commit, and wait for its build if necessary")
	flags.BoolVar(&o.wait, "wait", false, "wait until the release is stable on every workload there")
	o.timeout = addTimeoutFlag(command)
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		switch {
		case o.namespace == "":
			return usageError("give --to, the namespace that gets the archive")
		case flags.Changed("commit") && o.build > 0:
			return usageError("give either --commit or --build")
		}
		err := checkCommitFlag(command, o.commit)
		if err != nil {
			return err
		}
		o.name, o.commit = cmp.Or(o.name, name), strings.ToLower(o.commit)
		return a.promotePackage(ctx, name, o)
	})
}

func (a *app) promotePackage(ctx context.Context, name string, o promoteOptions) error {
	there, err := a.connectTarget(o)
	if err != nil {
		return err
	}
	// The timeout ends a wait, and never a transfer.
	waitCtx, cancel := within(ctx, *o.timeout)
	defer cancel()
	number := int64(o.build)
	if o.commit != "" {
		number, err = a.resolveCommit(waitCtx, name, o.commit, *o.timeout)
		if err != nil {
			return err
		}
	}
	checksum, err := a.copyArchive(ctx, name, number, there, o)
	// An archive without a number is downloaded as spec.deployment, which may have been replaced since the Package was read.
	const maxAttempts = 3
	for attempt := 1; attempt < maxAttempts && errors.Is(err, errChecksumMismatch); attempt++ {
		checksum, err = a.copyArchive(ctx, name, number, there, o)
	}
	if err != nil {
		return err
	}
	target, result, err := there.await(waitCtx, o.name, 0, nil)
	switch {
	case err != nil:
		return convertDeadlineError(waitCtx, err, o.name, *o.timeout, result)
	case result.hasFailed():
		return a.conclude(result)
	case target.Spec.Deployment.Checksum.Sum != checksum:
		return &exit{exitOvertaken, fmt.Sprintf("Another promotion or a rollback has replaced the archive of Package %s in namespace %s.",
			o.name, o.namespace)}
	}
	err = show(a.printer, promoted{o.namespace, result}, func() {
		a.printf("Package %s of namespace %s has the archive of %s.", o.name, o.namespace, plain(result.PromotedFrom))
	})
	if err != nil || !o.wait {
		return err
	}
	return there.waitForRollout(waitCtx, target, packageimage.RolloutStable)
}

func (a *app) connectTarget(o promoteOptions) (*app, error) {
	target := *a.cluster
	if o.context != "" {
		flags := genericclioptions.NewConfigFlags(true)
		flags.KubeConfig, flags.Context = a.flags.KubeConfig, &o.context
		other, err := connectTo(flags)
		if err != nil {
			return nil, fmt.Errorf("--to-context: %w", err)
		}
		target = *other
	}
	target.namespace = o.namespace
	return &app{printer: a.printer, cluster: &target}, nil
}

// copyArchive writes the archive of build number, or the current one for 0, into the target Package. It returns the archive's checksum.
func (a *app) copyArchive(ctx context.Context, name string, number int64, there *app, o promoteOptions) (string, error) {
	pkg, err := a.getPublishedPackage(ctx, name)
	if err != nil {
		return "", err
	}
	chosen, err := a.chooseArchive(ctx, pkg, number)
	if err != nil {
		return "", err
	}
	target, err := there.promotionTarget(ctx, o, pkg, a.environmentOf(ctx, pkg))
	if err != nil {
		return "", err
	}
	before := target.DeepCopy()
	target.Spec.Environment = fissionv1.EnvironmentReference{
		Namespace: o.namespace, Name: cmp.Or(o.env, target.Spec.Environment.Name, pkg.Spec.Environment.Name),
	}
	copied, err := a.fetchArchive(ctx, pkg, chosen)
	if err != nil {
		return "", err
	}
	defer copied.Close()
	if target.Spec.Deployment.Checksum.Sum != copied.sum || !summarize(target, nil).Serving {
		target.Spec.Deployment, err = there.upload(ctx, target.Name, copied)
		if err != nil {
			return "", err
		}
	}
	err = setProvenance(target, chosen.provenance, copied)
	if err != nil {
		return "", err
	}
	metav1.SetMetaDataAnnotation(&target.ObjectMeta, v1alpha1.PromotedFromAnnotation, a.describeOrigin(pkg, chosen, copied.sum, o))
	return copied.sum, there.write(ctx, target, before)
}

// getPublishedPackage gives the status of a build that is being published a moment to follow its archive, since it has the provenance.
func (c *cluster) getPublishedPackage(ctx context.Context, name string) (*fissionv1.Package, error) {
	const statusTimeout = 5 * time.Second
	pkg, err := c.getPackage(ctx, name)
	if err != nil || !plan.IsPublishing(pkg) {
		return pkg, err
	}
	return pkg, c.waitAndReread(ctx, pkg, statusTimeout)
}

// setProvenance writes the annotations that say how copied was built.
func setProvenance(target *fissionv1.Package, provenance plan.Provenance, copied *packed) error {
	manifest, err := artifact.ReadManifest(copied.File, copied.size)
	if err != nil {
		return err
	}
	provenance.Manifest = manifest
	annotation, err := plan.FormatProvenance(copied.sum, provenance)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&target.ObjectMeta, v1alpha1.ProvenanceAnnotation, annotation)
	delete(target.Annotations, v1alpha1.CommitAnnotation)
	if provenance.Commit != "" {
		target.Annotations[v1alpha1.CommitAnnotation] = provenance.Commit
	}
	return nil
}

// promotionTarget refuses a Package that is built where it is, whose next build would replace the archive.
func (a *app) promotionTarget(ctx context.Context, o promoteOptions, from *fissionv1.Package, builtBy *fissionv1.Environment,
) (*fissionv1.Package, error) {
	target := &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: a.namespace, Name: o.name}}
	if err := a.api.Get(ctx, a.key(o.name), target); client.IgnoreNotFound(err) != nil {
		return nil, explainMissingKind(err)
	}
	if !target.Spec.Source.IsEmpty() || ownerOf(target) != nil || target.UID == from.UID {
		return nil, usageError("Package %s of namespace %s has a source or an owner of its own, or is the one to copy. Choose another --name.",
			o.name, a.namespace)
	}
	env := &fissionv1.Environment{}
	name := cmp.Or(o.env, target.Spec.Environment.Name, from.Spec.Environment.Name)
	switch err := a.api.Get(ctx, a.key(name), env); {
	case apierrors.IsNotFound(err):
		a.notef("Namespace %s has no Environment %s yet, which Fission's functions need.", a.namespace, name)
	case err == nil && builtBy != nil && env.Spec.KeepArchive != builtBy.Spec.KeepArchive:
		return nil, usageError("Environment %s of namespace %s would misread the archive, which was built under another keeparchive.",
			name, a.namespace)
	}
	return target, nil
}

func (a *app) fetchArchive(ctx context.Context, pkg *fissionv1.Package, chosen chosenArchive) (*packed, error) {
	from, err := a.openArchive(ctx, pkg, chosen)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	file, err := archive.TempFile("")
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), from)
	copied := &packed{file, size, hex.EncodeToString(hash.Sum(nil))}
	if declared := chosen.Checksum.Sum; err == nil && declared != "" && !strings.EqualFold(declared, copied.sum) {
		err = checksumError(copied.sum, declared)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return copied, nil
}

func (a *app) describeOrigin(pkg *fissionv1.Package, chosen chosenArchive, sum string, o promoteOptions) string {
	parts := []string{pkg.Namespace + "/" + pkg.Name}
	if config, err := a.flags.ToRawKubeConfigLoader().RawConfig(); err == nil && o.context != "" {
		parts = append(parts, "context "+cmp.Or(*a.flags.Context, config.CurrentContext))
	}
	if chosen.build > 0 && chosen.provenance.PromotedFrom == "" {
		parts = append(parts, fmt.Sprint("build ", chosen.build))
	}
	if chosen.provenance.Commit != "" {
		parts = append(parts, "commit "+plan.CommitIn(chosen.provenance.Commit))
	}
	return strings.Join(append(parts, "sha256:"+sum), ", ")
}
