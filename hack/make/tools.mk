##@ Tools

# Each module under hack/tools pins its programs. They are apart because operator-sdk needs older k8s.io modules than we do.
DEV_TOOLS := bin/controller-gen bin/kustomize bin/setup-envtest
OLM_TOOLS := bin/operator-sdk bin/opm bin/scorecard-test

.PHONY: tools
tools: $(DEV_TOOLS) bin/golangci-lint $(OLM_TOOLS) ## Build every pinned tool into bin/.

# build-tool MODULE [FLAGS] builds the one tool of that module that the target names.
build-tool = cd hack/tools/$(1) && $(GO_BUILD) $(2) -o $(CURDIR)/$@ $$(go list tool | grep -E '/$(@F)(/v[0-9]+)?$$') && touch $(CURDIR)/$@

$(DEV_TOOLS): hack/tools/dev/go.mod
	$(call build-tool,dev)
bin/golangci-lint: hack/tools/lint/go.mod
	$(call build-tool,lint)
$(OLM_TOOLS): hack/tools/olm/go.mod
	$(call build-tool,olm,-tags containers_image_openpgp$(comma)json1)

bin/lifecycle bin/launcher: hack/tools/lifecycle/go.mod
	$(call build-tool,lifecycle)

# These two are pinned here, since each needs versions of its own dependencies that no module above has.
bin/actionlint: hack/make/tools.mk
	GOBIN=$(CURDIR)/bin $(GO) install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 && touch $@
bin/krew: hack/make/tools.mk
	GOBIN=$(CURDIR)/bin $(GO) install sigs.k8s.io/krew/cmd/krew@v0.4.3 && touch $@
