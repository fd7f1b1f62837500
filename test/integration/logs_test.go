package integration_test

import (
	"compress/gzip"
	"context"
	"io"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
	"github.com/buildermgr/builder-manager/internal/storage"
)

var _ = It("stores the whole log of a run that was cancelled, and no short one", func(ctx context.Context) {
	t := readyTenant(ctx)
	pkg := t.built(ctx, "v1")
	Expect(history(ctx, pkg, succeeded)[0].Status).To(And(HaveField("LogURL", ""), HaveField("LogTail", ContainSubstring("building v1"))))

	// The pipe holds far less than what follows the middle, so the agent has read that by the time of the note.
	setSource(ctx, pkg, t.source("v2", "seq 30000; echo the middle; seq 100000; echo printed >>'"+t.dir+"/runs'; sleep 600"))
	Eventually(t.runs).Should(ContainElement("printed"))
	cluster.Annotate(ctx, pkg, v1alpha1.CancelAnnotation, "now")
	var id string
	Eventually(func() (stored bool) {
		id, stored = storage.ReferencedID(history(ctx, pkg, succeeded, cancelled)[1].Status.LogURL)
		return stored
	}).Should(BeTrue())
	compressed := must(store.Download(ctx, t.namespace, id))
	defer compressed.Close()
	Expect(string(must(io.ReadAll(must(gzip.NewReader(compressed)))))).To(ContainSubstring("\n30000\nthe middle\n1\n"))
})
