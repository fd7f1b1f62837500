##@ NetworkPolicies

# The sandbox enforces none, so this is no part of test-e2e.
.PHONY: test-network run-network
test-network: e2e-prepare ## Test config/network on the cluster in KUBECONFIG, which enforces NetworkPolicies. Needs REGISTRY.
	$(GO_TEST) -c -tags e2e,netpol -ldflags '-s -w' -o bin/e2e.test ./test/e2e
	$(MAKE) run-network

run-network: deploy-for-test
	$(call run-suite,e2e) -ginkgo.label-filter enforced
