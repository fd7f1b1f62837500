package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// whySummary is the result of why for a Package. Programs read it, so fields are only added.
type whySummary struct {
	summary
	releaseReport
}

func (a *app) whyCommand() *cobra.Command {
	command := &cobra.Command{Use: "why NAME", Short: "Say what a Package waits for, why it failed, what its workloads run, and what to do"}
	return a.onPackage(a.addFormatFlag(command), func(ctx context.Context, name string) error {
		pkg, err := a.getPackage(ctx, name)
		if source := a.findGitSource(ctx, name); err != nil && source != nil {
			s := summarizeSource(source)
			return show(a.printer, s, func() { a.printSummary(&s) })
		} else if err != nil {
			return err
		}
		s := summarize(pkg, a.environmentOf(ctx, pkg))
		if s.Trigger != "" {
			s.Notes = append(s.Notes, "The build was asked for because "+history.Because(s.Trigger)+".")
		}
		if owner := ownerOf(pkg); owner != nil && owner.Kind == "GitSource" {
			s.Notes = append(s.Notes, a.whyGitSource(ctx, owner.Name)...)
		}
		images, _ := a.listImages(ctx, a.namespace, name) // the build is explained also to a user who may not list them
		s.Notes = append(s.Notes, describeImageConditions(images)...)
		next := func(format string) {
			s.Notes = append(s.Notes, strings.ReplaceAll(format, "NAME", name+" -n "+a.namespace))
		}
		switch s.State {
		case unseen:
			s.Notes = append(s.Notes, a.whyUnseen(ctx))
		case plan.Queued:
			next("It starts by itself. To wait for it: kubectl buildermgr wait NAME")
		case plan.Running:
			next("To see only its lines: kubectl buildermgr logs -f NAME")
		case plan.Refused:
			next("It builds as soon as that is mended.")
		case plan.Failed:
			next("To read the log: kubectl buildermgr logs NAME")
			next("To try again unchanged: kubectl buildermgr rebuild NAME")
		}
		report := whySummary{summary: s, releaseReport: a.getReleaseReport(ctx, images)}
		return show(a.printer, report, func() {
			a.printSummary(&s)
			a.printReleaseReport(&report.releaseReport)
		})
	})
}

func (c *cluster) getManager(ctx context.Context) (*v1alpha1.BuilderManager, error) {
	manager := &v1alpha1.BuilderManager{}
	return manager, explainMissingKind(c.api.Get(ctx, types.NamespacedName{Name: v1alpha1.BuilderManagerName}, manager))
}

func (c *cluster) whyUnseen(ctx context.Context) string {
	manager, err := c.getManager(ctx)
	if ready := meta.FindStatusCondition(manager.Status.Conditions, v1alpha1.ReadyCondition); err == nil && ready != nil &&
		ready.Status != metav1.ConditionTrue {
		return ready.Message
	}
	return fmt.Sprintf("If that lasts, it is not running or does not serve namespace %q: see kubectl buildermgr doctor.", c.namespace)
}

func (c *cluster) whyGitSource(ctx context.Context, name string) []string {
	source := &v1alpha1.GitSource{}
	if err := c.api.Get(ctx, c.key(name), source); err != nil {
		return []string{"Its GitSource cannot be read: " + err.Error()}
	}
	notes := []string{fmt.Sprintf("Its GitSource is at %s.", source.Status.Revision)}
	for _, kind := range []string{v1alpha1.SourceReadyCondition, v1alpha1.StatusReportedCondition} {
		if found := meta.FindStatusCondition(source.Status.Conditions, kind); found != nil && found.Status != metav1.ConditionTrue {
			notes = append(notes, found.Message)
		}
	}
	return notes
}
