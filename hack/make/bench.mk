##@ Measure

BENCH_ROUNDS ?= 3
# A regular expression for the rows to measure.
BENCH_ROWS ?= .
SCALE_PACKAGES ?= 1000,10000

.PHONY: bench bench-prepare run-bench bench-scale bench-rebase bench-push bench-rollback
bench: bench-prepare ## Time us and the Fission of the cluster in KUBECONFIG, in turn. Needs REGISTRY.
	$(MAKE) run-bench
bench-prepare: build test-programs bin/kustomize
	bin/fixtures prepare python node go express
	$(call compile-suite,bench)
run-bench:
	export $(foreach name,$(FISSION_SETTINGS),$(name)='$($(name))'); \
	$(call run-suite,bench) -rounds '$(BENCH_ROUNDS)' -rows '$(BENCH_ROWS)'

bench-scale: ## Measure the manager's memory, restart and speed beside SCALE_PACKAGES Packages. Needs Linux, and no root.
	$(call compile-suite,scale)
	$(call run-suite,scale) -ginkgo.label-filter packages -packages '$(SCALE_PACKAGES)'

bench-rebase: ## Time the rebase of 1,000 PackageImages beside a bare client. Needs Debian.
	$(call compile-suite,scale)
	$(call run-suite,scale) -ginkgo.label-filter rebase

# run-e2e-bench runs the benchmark of the e2e suite whose label is the target's suffix, followed by -bench.
define run-e2e-bench
$(GO_TEST) -c -tags e2e,bench -ldflags '-s -w' -o bin/e2e.test ./test/e2e
$(ON_CLUSTER) $(MAKE) run-e2e ARGS=-ginkgo.label-filter=$(@:bench-%=%)-bench
endef

bench-push: e2e-prepare ## Time a push in Go until the new code answers: in the sandbox, or with REGISTRY=...
	$(run-e2e-bench)

bench-rollback: build test-programs bin/kustomize ## Time a rollback beside kubectl set image: in the sandbox, or with REGISTRY=...
	bin/fixtures prepare busybox
	$(run-e2e-bench)
