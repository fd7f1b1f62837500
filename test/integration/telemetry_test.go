package integration_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/buildermgr/builder-manager/api/v1alpha1"
)

var _ = Describe("A build", func() {
	It("is exported as a trace of its phases", func(ctx context.Context) {
		var received sync.Map
		endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			defer GinkgoRecover()
			var request collector.ExportTraceServiceRequest
			Expect(proto.Unmarshal(must(io.ReadAll(r.Body)), &request)).To(Succeed())
			for _, span := range request.ResourceSpans[0].ScopeSpans[0].Spans {
				received.Store(span.Name, span)
			}
		}))
		DeferCleanup(endpoint.Close)
		useManager(ctx, variables{"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint.URL})
		pkg := newTenant(ctx).withBuilder(ctx).built(ctx, "v1")
		history(ctx, pkg, v1alpha1.ResultSucceeded)
		stopManager(ctx) // which sends what is left

		span := func(name string) *tracev1.Span {
			found, _ := received.Load(name)
			Expect(found).NotTo(BeNil(), name)
			return found.(*tracev1.Span)
		}
		root := span("package build")
		Expect(root.Attributes).To(ContainElement(HaveField("Value.GetStringValue()", pkg.Name)))
		reached := root.StartTimeUnixNano
		for _, name := range []string{"fetch", "build", "pack", "upload"} {
			Expect(span(name)).To(And(HaveField("ParentSpanId", root.SpanId), HaveField("StartTimeUnixNano", BeNumerically(">=", reached))))
			reached = span(name).EndTimeUnixNano
		}
		Expect(reached).To(BeNumerically("<=", root.EndTimeUnixNano))
	})

	It("that lasts has Events that say why it ran, and how it ended", func(ctx context.Context) {
		t := readyTenant(ctx)
		t.building(ctx, "v1")
		notes := func() (notes []string) {
			events := &eventsv1.EventList{}
			Expect(cluster.List(ctx, events, client.InNamespace(t.namespace))).To(Succeed())
			for _, event := range events.Items {
				notes = append(notes, event.Type+" "+event.Reason+" "+event.Note)
			}
			return notes
		}
		Eventually(notes).Should(ConsistOf(MatchRegexp(`^Normal BuildRunning Build 1 runs in pod \S+, because the Package was created\.$`)))
		t.open()
		Eventually(notes).Should(ContainElement(MatchRegexp(`^Normal BuildSucceeded Build 1 succeeded in \S+s\.$`)))
	})
})
