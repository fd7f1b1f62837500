package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/release"
)

// releaseReport describes the workloads of a Package or a Knative function. Programs read it, so fields are only added.
type releaseReport struct {
	Workloads []workloadReport `json:"workloads,omitempty"`
	// Crash is set while a pod of a Knative function crashes.
	Crash *crashReport `json:"crash,omitempty"`
	// Failures has the last rejected release of each PackageImage, or of the function.
	Failures []failureReport `json:"failures,omitempty"`
}

// workloadReport describes what one workload has.
type workloadReport struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Ready bool   `json:"ready"`
	// Idle is true if the workload needs no pod, so that none has run Image.
	Idle  bool   `json:"idle,omitempty"`
	Image string `json:"image,omitempty"`
	// Archive and Base are empty for an image that the PackageImage did not make.
	Archive string             `json:"archive,omitempty"`
	Base    v1alpha1.BaseImage `json:"base,omitzero"`
	// Crash is set while a pod of the workload crashes.
	Crash *crashReport `json:"crash,omitempty"`
}

// failureReport describes a release that failed, or that a user undid.
type failureReport struct {
	Workload string       `json:"workload"`
	Image    string       `json:"image"`
	Message  string       `json:"message"`
	Crash    *crashReport `json:"crash,omitempty"`
}

func describeImageConditions(images []v1alpha1.PackageImage) []string {
	var notes []string
	for _, image := range images {
		ready := meta.FindStatusCondition(image.Status.Conditions, v1alpha1.ReadyCondition)
		if ready == nil {
			continue
		}
		notes = append(notes, fmt.Sprintf("PackageImage %s (%s): %s", image.Name, ready.Reason, ready.Message))
		base := findOutdatedBase(&image)
		if base != nil && base.Message != ready.Message {
			notes = append(notes, describeOutdatedBase(&image, base))
		}
	}
	return notes
}

// findOutdatedBase returns the condition BaseUpToDate if it is False, or nil.
func findOutdatedBase(image *v1alpha1.PackageImage) *metav1.Condition {
	base := meta.FindStatusCondition(image.Status.Conditions, v1alpha1.BaseUpToDateCondition)
	if base == nil || base.Status != metav1.ConditionFalse {
		return nil
	}
	return base
}

func describeOutdatedBase(image *v1alpha1.PackageImage, base *metav1.Condition) string {
	return fmt.Sprintf("PackageImage %s is not on the newest base (%s): %s", image.Name, base.Reason, base.Message)
}

func (c *cluster) getReleaseReport(ctx context.Context, images []v1alpha1.PackageImage) releaseReport {
	var report releaseReport
	for i := range images {
		image := &images[i]
		for j := range image.Status.Workloads {
			workload := &image.Status.Workloads[j]
			entry := newWorkloadReport(image, workload)
			entry.Crash = c.getLiveCrashReport(ctx, image.Namespace, workload.Crash, image.Status.Rejections)
			report.Workloads = append(report.Workloads, entry)
		}
		report.Failures = append(report.Failures, c.getLastFailure(ctx, image.Namespace, image.Status.Rejections)...)
	}
	return report
}

func newWorkloadReport(image *v1alpha1.PackageImage, workload *v1alpha1.ImageWorkload) workloadReport {
	report := workloadReport{Kind: workload.Kind, Name: workload.Name, Ready: workload.Ready, Idle: isIdle(workload), Image: workload.Image}
	stored := findRelease(image, workload.Image)
	if stored != nil {
		report.Archive, report.Base = stored.Archive, stored.Base
	}
	return report
}

// findRelease returns the release with that image reference, or nil if the PackageImage did not make it.
func findRelease(image *v1alpha1.PackageImage, reference string) *v1alpha1.ImageRelease {
	releases := image.Status.Releases
	index := slices.IndexFunc(releases, func(stored v1alpha1.ImageRelease) bool { return stored.Image == reference })
	if index < 0 {
		return nil
	}
	return &releases[index]
}

// idleDescription joins an idle workload's name and its image.
const idleDescription = "needs no pod now, and has"

// isIdle reports whether the workload has its image, and no pod has run that image because none is needed.
func isIdle(workload *v1alpha1.ImageWorkload) bool { return workload.Phase == release.Unproven }

// getLiveCrashReport reads the log of a pod that still exists. It returns nil if crash is nil, or if the last rejection has that output.
func (c *cluster) getLiveCrashReport(ctx context.Context, namespace string, crash *v1alpha1.Crash, rejections []v1alpha1.Rejection,
) *crashReport {
	if crash != nil && len(rejections) > 0 {
		recorded := rejections[len(rejections)-1].Crash
		if recorded != nil && recorded.Pod == crash.Pod {
			return nil
		}
	}
	return c.getCrashReport(ctx, namespace, crash)
}

// getLastFailure returns the last of rejections with its crash output, or nothing if there is none.
func (c *cluster) getLastFailure(ctx context.Context, namespace string, rejections []v1alpha1.Rejection) []failureReport {
	if len(rejections) == 0 {
		return nil
	}
	last := rejections[len(rejections)-1]
	return []failureReport{{
		Workload: last.Workload, Image: last.Image, Message: last.Message, Crash: c.getCrashReport(ctx, namespace, last.Crash),
	}}
}

func (r *workloadReport) String() string {
	state := "is not ready on"
	if r.Idle {
		state = idleDescription
	} else if r.Ready {
		state = "is ready on"
	}
	text := fmt.Sprintf("%s %s %s %s", r.Kind, r.Name, state, r.Image)
	if r.Archive != "" {
		text += fmt.Sprintf("\n  archive %.19s, base %s (%.19s)", r.Archive, r.Base.Name, r.Base.Digest)
	}
	return strings.TrimSpace(text + "\n" + r.Crash.String())
}

func (r *failureReport) String() string {
	text := fmt.Sprintf("The last rejected release is %s\n  %s: %s", r.Image, r.Workload, r.Message)
	return strings.TrimSpace(text + "\n" + r.Crash.String())
}

func (p *printer) printReleaseReport(report *releaseReport) {
	for i := range report.Workloads {
		p.printIndented(report.Workloads[i].String())
	}
	if report.Crash != nil {
		p.printIndented(report.Crash.String())
	}
	for i := range report.Failures {
		p.printIndented(report.Failures[i].String())
	}
}

func (p *printer) printIndented(text string) {
	p.printf("  %s", plain(strings.ReplaceAll(text, "\n", "\n  ")))
}
