package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/internal/build/plan"
)

// resolveCommit returns the number of the build or promotion that has the files of commit, which may be abbreviated.
// If the Package's record does not name the commit, its GitSource decides as for wait --commit.
func (a *app) resolveCommit(ctx context.Context, name, commit string, timeout time.Duration) (int64, error) {
	pkg, err := a.getPackage(ctx, name)
	if err == nil {
		number := findCommitInRecord(pkg, commit)
		if number > 0 {
			return number, nil
		}
	}
	source := a.findGitSource(ctx, name)
	if source == nil && err != nil {
		return 0, err
	}
	if source == nil {
		return 0, fmt.Errorf("none of the last archives of Package %s is of commit %s, and it has no GitSource that you may read: "+
			"see kubectl buildermgr history %[1]s", name, commit)
	}
	result, err := a.awaitCommit(ctx, source, commit)
	switch {
	case err != nil:
		return 0, convertDeadlineError(ctx, err, name, timeout, result)
	case result.hasFailed() || result.State == overtaken:
		return 0, a.conclude(result)
	case result.State != plan.Succeeded || result.Build == 0:
		return 0, fmt.Errorf("no build of Package %s has the files of commit %s: see kubectl buildermgr why %[1]s", name, commit)
	}
	return result.Build, nil
}

// findCommitInRecord returns the number of the last retained archive that was built from commit, or 0.
func findCommitInRecord(pkg *fissionv1.Package, commit string) int64 {
	record, _ := plan.RecordOf(pkg)
	for _, retained := range slices.Backward(record.Kept()) {
		if strings.HasPrefix(plan.CommitIn(retained.Commit), commit) {
			return retained.Since
		}
	}
	return 0
}

// checkCommitFlag rejects an empty --commit too. That is a pipeline's unset variable, and must not select the latest commit.
func checkCommitFlag(command *cobra.Command, commit string) error {
	if command.Flags().Changed("commit") && !commitDigits.MatchString(commit) {
		return usageError("--commit is %.80q, and must be 7 to 40 digits of a commit's hash", commit)
	}
	return nil
}
