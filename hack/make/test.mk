##@ Test

# The packages to test, such as PKGS=./test/integration.
PKGS ?= ./...

# Never from Go's test cache, which does not know that some suites build and run the manager and the agent.
.PHONY: test
test: ## Run the unit and envtest suites with the race detector. Needs a C compiler, and no root.
	CGO_ENABLED=1 $(GO_TEST) -race -count 1 -timeout 30m $(PKGS) $(ARGS)

.PHONY: test-caches
test-caches: ## Check recipes, caches, sources and outputs with the real tools. Needs micromamba.
	$(GO_TEST) -tags e2e -count 1 ./test/caches $(ARGS)

.PHONY: test-monitoring
test-monitoring: ## Check the alert rules and the dashboard with a real Prometheus. Needs Debian and micromamba.
	$(GO_TEST) -tags e2e -count 1 ./test/monitoring $(ARGS)

# The programs that suites build inherit the flags, and write their counts when they exit.
COVER_DIR := $(CURDIR)/bin/cover
PRODUCT = $(shell go list -m)
.PHONY: cover
cover: ## Run the same suites, and show what they and the programs that they start have run. The profile is bin/cover.out.
	rm -rf $(COVER_DIR) && mkdir -p $(COVER_DIR)
	GOFLAGS='$(GOFLAGS) -cover -coverpkg=$(PRODUCT)/...' go test -vet off -count 1 -timeout 30m -exec 'env GOCOVERDIR=$(COVER_DIR)' \
		$(PKGS) -args -test.gocoverdir=$(COVER_DIR) $(ARGS)
	go tool covdata textfmt -i $(COVER_DIR) -pkg $(PRODUCT),$(PRODUCT)/api/...,$(PRODUCT)/cmd/...,$(PRODUCT)/controllers,$(PRODUCT)/internal/... -o bin/cover.out
	go tool cover -func bin/cover.out | awk '$$NF == "0.0%" || $$1 == "total:"'
