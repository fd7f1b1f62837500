##@ Fission

FISSION_CLI ?= fission
FISSION_NAMESPACE ?= fission
BINARY_RUNTIME_IMAGE ?= ghcr.io/fission/binary-env
BINARY_BUILDER_IMAGE ?= ghcr.io/fission/binary-builder
PYTHON_RUNTIME_IMAGE ?= ghcr.io/fission/python-env
PYTHON_BUILDER_IMAGE ?= ghcr.io/fission/python-builder
NODE_RUNTIME_IMAGE ?= ghcr.io/fission/node-env
NODE_BUILDER_IMAGE ?= ghcr.io/fission/node-builder
GO_RUNTIME_IMAGE ?= ghcr.io/fission/go-env-1.26
GO_BUILDER_IMAGE ?= ghcr.io/fission/go-builder-1.26
FISSION_SETTINGS := FISSION_NAMESPACE $(foreach language,BINARY PYTHON NODE GO,$(language)_RUNTIME_IMAGE $(language)_BUILDER_IMAGE)

# The suite runs in its own folder, where a relative path would miss.
fission-cli = $(if $(findstring /,$(FISSION_CLI)),$(abspath $(FISSION_CLI)),$(FISSION_CLI))

.PHONY: test-fission fission-prepare run-fission
test-fission: fission-prepare ## Test beside the real Fission of the cluster in KUBECONFIG. Needs REGISTRY and Fission's CLI.
	$(MAKE) run-fission
fission-prepare: build test-programs bin/kustomize
	bin/fixtures prepare go node python wasm
	$(call compile-suite,fission)
# The suite deploys the operator itself, once it has seen that nothing is missing.
run-fission:
	export FISSION_CLI='$(fission-cli)' $(foreach name,$(FISSION_SETTINGS),$(name)='$($(name))'); $(call run-suite,fission)
