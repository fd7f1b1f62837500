##@ Install and upgrade

# These suites install the previous release, built from this repository's history, and upgrade it to this checkout.
.PHONY: test-upgrade test-olm test-olm-v1 install-prepare olm-prepare run-install
test-upgrade: install-prepare ## Upgrade without OLM: in the sandbox, or with REGISTRY=... on the cluster in KUBECONFIG.
	$(ON_CLUSTER) $(MAKE) run-install INSTALLER=plain

test-olm: olm-prepare ## Install, upgrade and uninstall on the cluster in KUBECONFIG, which has OLM v0. Needs REGISTRY and FISSION_CRDS.
	$(MAKE) run-install INSTALLER=olm-v0

test-olm-v1: olm-prepare ## The same on a cluster that has OLM v1.
	$(MAKE) run-install INSTALLER=olm-v1

install-prepare: build test-programs release-programs
	bin/fixtures prepare busybox gitea
	hack/previous-release.sh $(ARCHES)
	$(call compile-suite,install)
olm-prepare:
	$(if $(and $(REGISTRY),$(FISSION_CRDS)),,$(error Set REGISTRY, and FISSION_CRDS to the folder crds/v1 of Fission's source))
	$(MAKE) install-prepare catalog-programs bin/opm
run-install:
	export ARCHES='$(ARCHES)' FISSION_CRDS='$(abspath $(FISSION_CRDS))'; $(call run-suite,install) -ginkgo.label-filter '$(INSTALLER)'
