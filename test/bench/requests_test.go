//go:build e2e

package bench_test

import (
	"bytes"
	"context"
	"slices"

	. "github.com/onsi/gomega"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// requestsSoFar is the API server's own count, of every client. It leaves out watches, and the heartbeats that no build causes.
// With several API servers, the kubeconfig must lead to the one that the managers use.
func requestsSoFar(ctx context.Context) (total float64) {
	text := must(cluster.Core.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx))
	parser := expfmt.NewTextParser(model.UTF8Validation)
	requests := must(parser.TextToMetricFamilies(bytes.NewReader(text)))["apiserver_request_total"]
	Expect(requests.GetMetric()).NotTo(BeEmpty())
	for _, series := range requests.GetMetric() {
		labels := map[string]string{}
		for _, label := range series.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if labels["verb"] != "WATCH" && !slices.Contains([]string{"", "leases", "nodes"}, labels["resource"]) {
			total += series.GetCounter().GetValue()
		}
	}
	return total
}
