package history_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	fissionv1 "github.com/buildermgr/builder-manager/api/fission/v1"
	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/agent/protocol"
	"github.com/buildermgr/builder-manager/internal/build"
	"github.com/buildermgr/builder-manager/internal/build/history"
	"github.com/buildermgr/builder-manager/internal/build/plan"
	"github.com/buildermgr/builder-manager/internal/cause"
)

var _ = Describe("a PackageBuild", func() {
	var (
		start = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
		pkg   *fissionv1.Package
		run   *plan.EndedRun
	)
	BeforeEach(func() {
		pkg = &fissionv1.Package{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "hello", UID: "uid"}}
		run = &plan.EndedRun{
			Record: plan.Record{
				Attempt: 7, Requested: start.Add(-2 * time.Second), Started: start,
				Pod: build.Pod{Namespace: "team", Name: "go-1", Builder: build.Builder{Image: "go@sha256:1"}},
			},
			Result: v1alpha1.ResultSucceeded, Cause: cause.New("BuildSucceeded", "Built."),
			Progress: build.Progress{Log: "done\n", Outcome: &build.Outcome{
				Archive: fissionv1.URLArchive("http://storage/1", "ab"), UploadTime: 4 * time.Millisecond,
				Timings: protocol.Timings{Fetch: 1400 * time.Microsecond, Build: time.Minute, Pack: 3 * time.Second},
			}},
		}
	})
	ended := func() *v1alpha1.PackageBuild {
		return history.Ended(pkg, run, history.Inputs{}, start.Add(64*time.Second))
	}

	It("holds the result and the timings, under the name that it had while running", func() {
		Expect(ended().Name).To(And(MatchRegexp(`^hello-7-[0-9a-f]{5}$`), Equal(history.Running(pkg, &run.Record, history.Inputs{}).Name)))
		Expect(ended().Status).To(Equal(v1alpha1.PackageBuildStatus{
			Result: v1alpha1.ResultSucceeded, Reason: "BuildSucceeded", Message: "Built.", Pod: "team/go-1", BuilderImage: "go@sha256:1",
			StartTime: &metav1.Time{Time: start}, CompletionTime: &metav1.Time{Time: start.Add(64 * time.Second)},
			Timings:    v1alpha1.Timings{Queued: "2s", Fetch: "1ms", Build: "1m0s", Pack: "3s", Upload: "4ms", Total: "1m4s"},
			ArchiveURL: "http://storage/1", ArchiveSHA256: "ab", LogTail: "done\n",
		}))
	})

	It("names no archive for a run that was cancelled as it ended", func() {
		run.Result = v1alpha1.ResultCancelled
		Expect(ended().Status.ArchiveURL).To(BeEmpty())
	})

	It("keeps the last 4 KiB of the log, in whole letters", func() {
		run.Progress.Log = strings.Repeat("é", 5000) + "!"
		Expect(ended().Status.LogTail).To(Equal(strings.Repeat("é", 2047) + "!"))
	})

	It("is valid for a Package with the longest name", func() {
		pkg.Name = strings.Repeat("a.", 126) + "a"
		Expect(validation.IsDNS1123Subdomain(ended().Name)).To(BeEmpty())
		Expect(metavalidation.ValidateLabels(ended().Labels, nil)).To(BeEmpty())
	})

	DescribeTable("shows the source without its secrets",
		func(source fissionv1.Archive, want string) {
			pkg.Spec.Source = source
			Expect(history.InputsOf(pkg, &fissionv1.Environment{})).To(Equal(history.Inputs{Command: "/build", Source: want}))
		},
		Entry("a signed URL", fissionv1.Archive{URL: "https://me:pw@example.com/a.zip?sig=s#f"}, "https://example.com/a.zip"),
		Entry("a URL that cannot be read", fissionv1.Archive{URL: "https://me:p%w@example.com/"}, ""),
		Entry("a literal", fissionv1.Archive{Literal: []byte("hello")},
			"literal sha256:2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"),
	)
})
