##@ Real pods

# With REGISTRY set, a suite uses the cluster in KUBECONFIG and pushes its images there.
# Otherwise it gets a sandbox cluster of its own, which needs root on Linux.
ON_CLUSTER = $(if $(REGISTRY),,bin/sandbox with)
# Under a new tag whenever the programs change, since nodes keep an image that they have.
TEST_IMG = $(REGISTRY)/builder-manager:test-$(shell cat bin/linux-*/* | cksum | cut -d' ' -f1)

.PHONY: test-programs
test-programs:
	$(GO_BUILD) -o bin/sandbox ./test/sandbox
	$(GO_BUILD) -o bin/fixtures ./test/fixtures/cmd

# The sandbox has no network, so all that needs one comes first.
.PHONY: e2e-prepare
e2e-prepare: build test-programs bin/kustomize
	bin/fixtures prepare
	go run ./test/registry/cmd

# compile-suite NAME builds test/NAME, and run-suite NAME runs it in its folder.
compile-suite = $(GO_TEST) -c -tags e2e -ldflags '-s -w' -o bin/$(1).test ./test/$(1)
run-suite = cd test/$(1) && $(CURDIR)/bin/$(1).test -test.v -ginkgo.v -ginkgo.fail-on-empty -ginkgo.timeout 80m $(ARGS)

.PHONY: deploy-for-test
deploy-for-test:
	$(MAKE) -o build image-push deploy IMG=$(TEST_IMG)

# The suite reconfigures and redeploys the operator and deletes its archives, so give it a cluster that nobody uses.
# Labels pick its topics: ARGS="-ginkgo.label-filter='!heavy'" leaves out the specs that move gigabytes.
.PHONY: test-e2e run-e2e
test-e2e: e2e-prepare bin/lifecycle bin/launcher ## Run the e2e suite: in the sandbox, or with REGISTRY=... on the cluster in KUBECONFIG.
	$(call compile-suite,e2e)
	$(ON_CLUSTER) $(MAKE) run-e2e
run-e2e: deploy-for-test
	$(call run-suite,e2e)

# These specs drain a node, so a cluster of your own must be one that nobody uses.
.PHONY: test-nodes run-nodes
test-nodes: build test-programs bin/kustomize ## Spread a pool and drain a node: in a sandbox with two nodes, or with REGISTRY=... on yours.
	bin/fixtures prepare busybox
	$(GO_TEST) -c -tags e2e,nodes -ldflags '-s -w' -o bin/nodes.test ./test/e2e
	SANDBOX_NODES=2 $(ON_CLUSTER) $(MAKE) run-nodes
run-nodes: deploy-for-test
	cd test/e2e && $(CURDIR)/bin/nodes.test -test.v -ginkgo.v -ginkgo.fail-on-empty -ginkgo.label-filter nodes $(ARGS)
