package cli

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// unseen is the state of a Package whose current inputs the operator has not looked at yet.
const unseen plan.Phase = "Unseen"

// overtaken is the state of a commit whose files were never built, because a later commit came first.
const overtaken plan.Phase = "Overtaken"

// summary is where a Package's current inputs stand. Programs read it, so its fields are only ever added to.
type summary struct {
	Package string     `json:"package"`
	State   plan.Phase `json:"state"`
	Reason  string     `json:"reason,omitempty"`
	Message string     `json:"message,omitempty"`
	// Trigger is why the latest build was requested.
	Trigger v1alpha1.Trigger `json:"trigger,omitempty"`
	// Build is the number of the run that gave the result.
	Build int64 `json:"build,omitempty"`
	// Serving says that functions can start, if only from an earlier archive.
	Serving bool   `json:"serving"`
	Archive string `json:"archive,omitempty"`
	SHA256  string `json:"sha256,omitempty"`
	// Commit is that of the current inputs. ServingCommit and ServingBuild are those of the last good archive.
	Commit        string `json:"commit,omitempty"`
	ServingCommit string `json:"servingCommit,omitempty"`
	ServingBuild  int64  `json:"servingBuild,omitempty"`
	RolledBack    bool   `json:"rolledBack,omitempty"`
	PromotedFrom  string `json:"promotedFrom,omitempty"`
	// Builder is the image that built the last good archive, by digest.
	Builder string `json:"builder,omitempty"`
	// OvertakenBy is the tip, if the commit that was asked about is no longer that.
	OvertakenBy string `json:"overtakenBy,omitempty"`
	// Notes are whatever else the user should know or do.
	Notes []string `json:"notes,omitempty"`

	// rebuildDue says that the operator is about to rebuild it for a new builder.
	rebuildDue bool
	// lost says that storage does not have its archive.
	lost bool
}

func summarize(pkg *fissionv1.Package, env *fissionv1.Environment) summary {
	status, deployment := pkg.Status.BuildStatus, pkg.Spec.Deployment
	s := summary{
		Package: pkg.Name, State: unseen, Message: "The operator has not looked at the current inputs yet.",
		Serving: status == fissionv1.BuildStatusSucceeded || status == fissionv1.BuildStatusNone,
	}
	s.lost = meta.IsStatusConditionFalse(pkg.Status.Conditions, v1alpha1.ArchiveAvailableCondition)
	s.Serving = s.Serving && !s.lost
	record, _ := plan.RecordOf(pkg)
	provenance := plan.FindProvenance(pkg, deployment)
	s.Commit, s.PromotedFrom = plan.CommitIn(pkg.Annotations[v1alpha1.CommitAnnotation]), provenance.PromotedFrom
	if s.Serving {
		s.Archive, s.SHA256, s.RolledBack = build.DescribeArchive(deployment), deployment.Checksum.Sum, record.IsRolledBack()
		s.ServingCommit, s.Builder = plan.CommitIn(provenance.Commit), provenance.BuilderImage
		if record.Published != nil {
			s.ServingBuild, s.ServingCommit = record.Published.Since, record.ServingCommit()
		}
	}
	build := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.BuildCondition)
	if build == nil || !plan.Answers(pkg, env) {
		return s
	}
	s.State, s.Reason, s.Message, s.Trigger = record.Phase, build.Reason, build.Message, record.Trigger
	if s.State == plan.Succeeded || s.State == plan.Failed {
		s.Build = record.Attempt
	}
	s.noteArchive(record.Serving)
	s.noteConditions(pkg)
	return s
}

// noteArchive says "built" and not "serving": the Package does not know whether any pod runs its archive.
func (s *summary) noteArchive(earlier bool) {
	switch {
	case s.PromotedFrom != "" && s.State == plan.Supplied:
		s.Notes = append(s.Notes, "It was promoted from "+s.PromotedFrom+".")
		if s.Builder != "" {
			s.Notes = append(s.Notes, "Its builder was "+s.Builder+".")
		}
	case s.RolledBack: // which its own condition says
	case earlier && s.Commit != "" && s.ServingCommit != "" && s.ServingCommit != s.Commit:
		s.Notes = append(s.Notes,
			fmt.Sprintf("That is commit %.12s. The last good archive stays in place, of commit %.12s.", s.Commit, s.ServingCommit))
	case earlier:
		s.Notes = append(s.Notes, "The last good archive stays in place.")
	case s.ServingCommit != "":
		s.Notes = append(s.Notes, fmt.Sprintf("Built from commit %.12s.", s.ServingCommit))
	}
}

func (s *summary) noteConditions(pkg *fissionv1.Package) {
	if rollback := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.RolledBackCondition); rollback != nil {
		s.Notes = append(s.Notes, rollback.Message)
	}
	if upToDate := meta.FindStatusCondition(pkg.Status.Conditions, v1alpha1.UpToDateCondition); upToDate != nil && s.State == plan.Succeeded {
		if s.rebuildDue = upToDate.Reason == v1alpha1.BuilderChangedReason; upToDate.Reason != v1alpha1.CurrentReason && !s.RolledBack {
			s.Notes = append(s.Notes, upToDate.Message)
		}
	}
	for _, warning := range []string{
		v1alpha1.ArchiveAvailableCondition, v1alpha1.ArchiveCompleteCondition, v1alpha1.AnnotationsValidCondition,
		fissionv1.OCIPublishedCondition,
	} {
		if found := meta.FindStatusCondition(pkg.Status.Conditions, warning); found != nil && found.Status == metav1.ConditionFalse &&
			found.Message != s.Message {
			s.Notes = append(s.Notes, found.Message)
		}
	}
}

func (s *summary) hasFailed() bool {
	return s.State == plan.Failed || s.State == plan.Refused || s.State == plan.Supplied && s.lost
}

func (s *summary) hasEnded() bool {
	return s.hasFailed() || s.State == plan.Supplied || s.State == plan.Succeeded && !s.rebuildDue
}

var headlines = map[plan.Phase]struct {
	text string
	colour
}{
	unseen: {"is not seen yet", yellow}, plan.Queued: {"waits", yellow}, plan.Running: {"is building", yellow},
	plan.Succeeded: {"is built", green}, plan.Supplied: {"needs no build", green},
	plan.Failed: {"failed", red}, plan.Refused: {"cannot be built", red}, overtaken: {"was not built from that commit", yellow},
}

func (p *printer) printSummary(s *summary) {
	headline := headlines[s.State]
	line := "Package " + s.Package + " " + p.paint(p.Out, headline.colour, headline.text)
	switch {
	case s.State == plan.Succeeded:
		p.printf("%s.", line)
	case s.hasFailed() || s.State == plan.Queued:
		p.printf("%s (%s).\n  %s", line, plain(s.Reason), plain(s.Message))
	default:
		p.printf("%s.\n  %s", line, plain(s.Message))
	}
	for _, note := range s.Notes {
		p.printf("  %s", plain(note))
	}
}

// conclude prints the summary, and gives the error for the exit code.
func (p *printer) conclude(s summary) error {
	switch err := show(p, s, func() { p.printSummary(&s) }); {
	case err == nil && s.State == overtaken:
		return &exit{code: exitOvertaken}
	case err == nil && s.hasFailed():
		return &exit{code: exitFailed}
	default:
		return err
	}
}
