##@ Knative

# One that deploys older middleware than this release knows.
FUNC_CLI ?= func
PYTHON_BASE_IMAGE ?= python:3.13-slim
GO_PACK_IMAGE ?= ghcr.io/knative/builder-jammy-tiny:v2
PYTHON_S2I_IMAGE ?= registry.access.redhat.com/ubi8/python-311
# Variables for the builder pods, as NAME=VALUE with spaces between them. They must give pip an index that has func-python.
BUILD_ENV ?= PIP_NO_INDEX=false
BENCH_DEPLOYER ?= knative
KNATIVE_SETTINGS := PYTHON_BASE_IMAGE GO_PACK_IMAGE PYTHON_S2I_IMAGE BUILD_ENV BENCH_DEPLOYER
KNATIVE_LABEL ?= real-func

.PHONY: test-knative bench-knative knative-prepare run-knative
test-knative: knative-prepare ## Test beside the real func, on the cluster in KUBECONFIG, which has Knative Serving. Needs REGISTRY.
	$(MAKE) run-knative

bench-knative: knative-prepare ## Time the update of 20 Go functions beside func deploy, on the same cluster.
	$(MAKE) run-knative KNATIVE_LABEL=real-func-bench

knative-prepare: e2e-prepare
	$(GO_TEST) -c -tags e2e,knative -ldflags '-s -w' -o bin/e2e.test ./test/e2e

run-knative: deploy-for-test
	export FUNC_CLI='$(if $(findstring /,$(FUNC_CLI)),$(abspath $(FUNC_CLI)),$(FUNC_CLI))' $(foreach name,$(KNATIVE_SETTINGS),$(name)='$($(name))'); \
	$(call run-suite,e2e) -ginkgo.label-filter '$(KNATIVE_LABEL)'
