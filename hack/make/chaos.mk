##@ Chaos

CHAOS_BUILDS ?= 500
# Empty picks a seed, which the run prints.
CHAOS_SEED ?=

.PHONY: test-chaos run-chaos
test-chaos: e2e-prepare ## Run CHAOS_BUILDS builds through kills, restores and lost volumes. CHAOS_BUILDS=40 is the short form.
	$(call compile-suite,chaos)
	$(ON_CLUSTER) $(MAKE) run-chaos
run-chaos: deploy-for-test
	$(call run-suite,chaos) -builds '$(CHAOS_BUILDS)' $(if $(CHAOS_SEED),-ginkgo.seed '$(CHAOS_SEED)')
