# `make help` lists the targets.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

IMG ?= builder-manager:latest
ARCHES ?= $(shell go env GOARCH)
KUBECTL ?= kubectl
# Extra arguments for the Ginkgo suites, such as -ginkgo.focus=storage.
ARGS ?=

# One set of flags for every build, so that they share Go's cache.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath
export KUBECTL
# The compiler trades memory for time. Tests must not inherit that, since some measure the heap, and `make vet` does their vetting.
GO := GOGC=400 go
GO_BUILD := $(GO) build -ldflags '-s -w'
GO_TEST := $(GO) test -vet off -exec 'env -u GOGC'
comma := ,
space := $() $()

.PHONY: help
help: ## List the targets.
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 } /^##@ / { print "\n" substr($$0, 5) }' $(MAKEFILE_LIST)

##@ Build

.PHONY: build
build: ## Build the manager, the agent and the plugin into bin/, and the image's programs into bin/linux-ARCH/.
	$(GO_BUILD) -o bin/manager .
	$(GO_BUILD) -o bin/ ./cmd/... ./hack/image
	for arch in $(ARCHES); do \
		GOOS=linux GOARCH=$$arch $(GO_BUILD) -o bin/linux-$$arch/manager .; \
		GOOS=linux GOARCH=$$arch $(GO_BUILD) -o bin/linux-$$arch/agent ./cmd/agent; \
	done

.PHONY: image-push
image-push: build ## Push the operator image to IMG, with no container engine. ARCHES="amd64 arm64" makes it multi-platform.
	bin/image operator '$(IMG)' --platform $(subst $(space),$(comma),$(addprefix linux/,$(ARCHES))) $(IMAGE_FLAGS)

.PHONY: generate
generate: bin/controller-gen ## Generate the settings' type and docs, and the DeepCopy methods.
	go run ./hack/settings
	bin/controller-gen object paths=./api/...

.PHONY: manifests
manifests: bin/controller-gen ## Generate our CRDs and the operator's roles.
	bin/controller-gen crd paths=./api/v1alpha1/... output:crd:dir=config/crd/bases
	bin/controller-gen crd paths=./api/functions/... output:crd:dir=config/functions
	bin/controller-gen rbac:roleName=manager paths=./controllers/... output:rbac:dir=config/rbac

.PHONY: api-docs
api-docs: manifests ## Generate the API reference.
	go run ./hack/apidoc config/fission/{environments,packages}.yaml config/functions/functions.dev_functions.yaml config/crd/bases/*.yaml > docs/api.md

##@ Deploy

.PHONY: install uninstall deploy undeploy
install: ## Install our CRDs, and each of fission.io and functions.dev that is absent.
	hack/deploy.sh install
uninstall: ## Remove our CRDs and their objects. Those of fission.io and functions.dev stay.
	hack/deploy.sh uninstall
deploy: bin/kustomize install ## Run the operator from IMG.
	hack/deploy.sh deploy '$(IMG)'
undeploy: bin/kustomize ## Remove the operator and its builders. CRDs, Packages and archives stay.
	hack/deploy.sh undeploy

##@ Check

.PHONY: lint lint-workflows vet check-generated
lint: bin/golangci-lint ## Run golangci-lint on all code, tests too.
	bin/golangci-lint run
	for module in examples/go/src examples/wasm/{src,runtime}; do (cd $$module && $(CURDIR)/bin/golangci-lint run); done
lint-workflows: bin/actionlint ## Check the GitHub Actions workflow.
	bin/actionlint .github/workflows/*.yaml
vet: ## Run go vet.
	$(GO) vet -tags e2e,knative,bench,netpol,nodes ./...
check-generated: ## Fail if a generated file is out of date.
	hack/check-generated.sh $(GENERATORS)
GENERATORS := generate manifests api-docs

include $(sort $(wildcard hack/make/*.mk))
