//go:build e2e

// Package bench_test times two builder managers on one cluster. It drives them only through fission.io/v1.
// A wrong result fails it, and so does a missed target.
package bench_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/buildermgr/builder-manager/test/kit"
)

var (
	rounds     = flag.Int("rounds", 3, "how often each manager gets its turn")
	rowPattern = flag.String("rows", ".", "a regular expression for the rows to measure")
	alone      = flag.Bool("alone", false, "leave out Fission's turns and the table, for tuning")

	cluster *kit.Cluster
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(5 * time.Minute)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "Benchmark")
}

func setting(name string) string {
	GinkgoHelper()
	Expect(os.Getenv(name)).NotTo(BeEmpty(), "%s is not set: run this with `make bench`", name)
	return os.Getenv(name)
}

var _ = It("times both managers in turn, and checks every archive", func(ctx context.Context) {
	pattern, err := regexp.Compile(*rowPattern)
	Expect(err).NotTo(HaveOccurred())
	chosen := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !pattern.MatchString(r.name) })
	Expect(chosen).NotTo(BeEmpty(), "no row matches %q", *rowPattern)
	Expect(*rounds).To(BeNumerically(">", 0))

	cluster = kit.Connect()
	stage, results := newStage(ctx), results{}
	order := []contender{stock, ours}
	if *alone {
		order = order[1:]
	}
	for round := range *rounds {
		for _, who := range order {
			stage.giveTo(ctx, who)
			for _, r := range chosen {
				t := stage.newTurn()
				samples := r.measure(ctx, t)
				t.finish(ctx)
				results.add(r, who, samples)
				GinkgoWriter.Printf("round %d, %s, %s: %s\n", round+1, who, r.name, r.unit.show(kit.Median(samples)))
			}
		}
		slices.Reverse(order) // so that neither always meets the fuller cluster
	}
	if !*alone {
		table, missed := results.table(chosen, stage.podStarts)
		fmt.Println("\n" + table)
		Expect(missed).To(BeEmpty(), "targets were missed")
	}
})
