package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/install/transfer"
	"github.com/buildermgr/builder-manager/internal/packageimage"
)

// buildNumber is a flag that names a build of the history. It is zero unless it was given.
type buildNumber int64

func (n *buildNumber) String() string { return strconv.FormatInt(int64(*n), 10) }
func (n *buildNumber) Type() string   { return "number" }

func (n *buildNumber) Set(text string) error {
	number, err := strconv.ParseInt(text, 10, 64)
	if *n = buildNumber(number); err != nil || number < 1 {
		return errors.New("it must be a build's number, as kubectl buildermgr history shows it")
	}
	return nil
}

func addBuildNumberFlag(command *cobra.Command, name, usage string) *int64 {
	number := new(int64)
	command.Flags().Var((*buildNumber)(number), name, usage)
	return number
}

// keptArchiveOf finds a build's archive among those that a rollback can serve.
func keptArchiveOf(record *plan.Record, entry *v1alpha1.PackageBuild) (plan.Earlier, bool) {
	for _, kept := range record.Kept() {
		if address := entry.Status.ArchiveURL; address != "" && address == history.ArchiveURL(kept.Archive) {
			return kept, true
		}
	}
	return plan.Earlier{}, false
}

// findRetainedArchive returns the archive that a build or promotion gave, if the Package's record still has it.
// The record names only the first and the last build of an archive, so the history resolves any other.
func (c *cluster) findRetainedArchive(ctx context.Context, pkg *fissionv1.Package, number int64) (plan.Earlier, bool) {
	record, _ := plan.RecordOf(pkg)
	retained, found := record.ArchiveOf(number)
	if found {
		return retained, true
	}
	entry, err := c.findBuild(ctx, pkg, number)
	if err != nil {
		return plan.Earlier{}, false
	}
	return keptArchiveOf(&record, entry)
}

// archiveState marks each PackageBuild that history prints with what has become of its archive. It is never stored.
const archiveState = v1alpha1.Prefix + "archive"

const archiveServing, archiveCurrent, archiveKept, archiveGone = "serving", "current", "kept", "gone"

// getCurrentArchiveState returns archiveServing, or archiveCurrent if a workload of the Package is not ready on spec.deployment.
func (c *cluster) getCurrentArchiveState(ctx context.Context, pkg *fissionv1.Package) string {
	images, _ := c.listImages(ctx, pkg.Namespace, pkg.Name) // a user who may not list them sees only the Package
	state, _, _ := packageimage.GetCombinedRolloutState(images, packageimage.ArchiveID(pkg.Spec.Deployment))
	if len(images) > 0 && state < packageimage.RolloutReady {
		return archiveCurrent
	}
	return archiveServing
}

func (a *app) historyCommand() *cobra.Command {
	command := &cobra.Command{Use: "history NAME", Short: "List a Package's last builds, oldest first, and which archives are still kept"}
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		pkg, err := a.getPackage(ctx, name)
		if err != nil {
			return err
		}
		builds, err := a.listBuilds(ctx, pkg)
		if err != nil {
			return err
		}
		a.markArchives(ctx, pkg, builds.Items)
		return show(a.printer, builds, func() {
			hasPromotions := a.printPromotions(ctx, pkg)
			if !hasPromotions || len(builds.Items) > 0 {
				a.printHistory(name, builds.Items)
			}
		})
	})
}

func (c *cluster) listBuilds(ctx context.Context, pkg *fissionv1.Package) (builds v1alpha1.PackageBuildList, err error) {
	err = c.api.List(ctx, &builds, client.InNamespace(c.namespace), client.MatchingLabels{v1alpha1.PackageUIDLabel: string(pkg.UID)})
	builds.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("PackageBuildList"))
	slices.SortFunc(builds.Items, func(a, b v1alpha1.PackageBuild) int { return cmp.Compare(a.Spec.Attempt, b.Spec.Attempt) })
	return builds, explainMissingKind(err)
}

// findBuild gives the latest build's entry a moment, since it is written beside the Package's status.
func (c *cluster) findBuild(ctx context.Context, pkg *fissionv1.Package, number int64) (*v1alpha1.PackageBuild, error) {
	record, _ := plan.RecordOf(pkg)
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		builds, err := c.listBuilds(ctx, pkg)
		i := slices.IndexFunc(builds.Items, func(entry v1alpha1.PackageBuild) bool { return entry.Spec.Attempt == number })
		final := err != nil || number != record.Attempt || time.Now().After(deadline)
		if i >= 0 && (final || builds.Items[i].Status.Result != v1alpha1.ResultRunning) {
			return &builds.Items[i], nil
		} else if final {
			return nil, cmp.Or(err,
				fmt.Errorf("the history of Package %s has no build %d: see kubectl buildermgr history %[1]s", pkg.Name, number))
		}
	}
}

// markArchives asks storage. For a user who may not, the Package's own record has to do.
func (c *cluster) markArchives(ctx context.Context, pkg *fissionv1.Package, builds []v1alpha1.PackageBuild) {
	record, _ := plan.RecordOf(pkg)
	serving, mayAsk := summarize(pkg, nil).Serving && record.Published != nil, true
	for i := range builds {
		entry, state := &builds[i], archiveGone
		if entry.Status.ArchiveURL == "" {
			continue
		}
		known, isKept := keptArchiveOf(&record, entry)
		if serving && isKept && plan.SameArchive(known.Archive, record.Published.Archive) {
			state = c.getCurrentArchiveState(ctx, pkg)
		} else if mayAsk {
			err := c.probe(ctx, v1alpha1.ArchiveTransferSpec{DownloadPackage: pkg.Name, DownloadBuild: entry.Spec.Attempt})
			if mayAsk = err == nil || err.Error() == transfer.Gone; mayAsk {
				isKept = err == nil
			}
		}
		if isKept && state == archiveGone {
			state = archiveKept
		}
		metav1.SetMetaDataAnnotation(&entry.ObjectMeta, archiveState, state)
	}
}

func (p *printer) printHistory(name string, builds []v1alpha1.PackageBuild) {
	if len(builds) == 0 {
		p.notef("Package %s has no recorded build.", name)
		return
	}
	table := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "BUILD\tTRIGGER\tRESULT\tTOOK\tAGE\tDETAIL\tCOMMIT\tARCHIVE")
	for _, entry := range builds {
		status, detail := &entry.Status, entry.Status.Reason
		switch {
		case status.ReusedFrom != "":
			detail = "reused from " + status.ReusedFrom
		case status.Result == v1alpha1.ResultSucceeded && status.ArchiveSHA256 != "":
			detail = fmt.Sprintf("archive %.12s", status.ArchiveSHA256)
		}
		fmt.Fprint(table, plain(fmt.Sprintf("%d\t%s\t%s\t%s\t%s\t%s\t%.12s\t%s\n", entry.Spec.Attempt, entry.Spec.Trigger, status.Result,
			cmp.Or(status.Timings.Total, "-"), duration.HumanDuration(time.Since(entry.CreationTimestamp.Time)), detail,
			cmp.Or(plan.CommitIn(entry.Spec.Commit), "-"), cmp.Or(entry.Annotations[archiveState], "-"))))
	}
}

// printPromotions lists the promoted archives that a rollback can name, and reports whether there are any.
func (a *app) printPromotions(ctx context.Context, pkg *fissionv1.Package) bool {
	record, _ := plan.RecordOf(pkg)
	promotions := slices.DeleteFunc(slices.Clone(record.Kept()), func(e plan.Earlier) bool { return e.PromotedFrom == "" })
	if len(promotions) == 0 {
		return false
	}
	slices.SortFunc(promotions, func(a, b plan.Earlier) int { return cmp.Compare(a.Since, b.Since) })
	table := tabwriter.NewWriter(a.Out, 0, 0, 3, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "PROMOTION\tCOMMIT\tARCHIVE\tFROM")
	for _, promotion := range promotions {
		state := archiveKept
		err := a.probe(ctx, v1alpha1.ArchiveTransferSpec{DownloadPackage: pkg.Name, DownloadBuild: promotion.Since})
		switch {
		case err != nil && err.Error() == transfer.Gone:
			state = archiveGone
		case plan.SameArchive(promotion.Archive, pkg.Spec.Deployment):
			state = a.getCurrentArchiveState(ctx, pkg)
		}
		commit := cmp.Or(plan.CommitIn(promotion.Commit), "-")
		fmt.Fprint(table, plain(fmt.Sprintf("%d\t%.12s\t%s\t%s\n", promotion.Since, commit, state, promotion.PromotedFrom)))
	}
	return true
}
