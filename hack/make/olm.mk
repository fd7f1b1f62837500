##@ OLM

# The operator image's repository. The bundle, catalog and scorecard images are named after it.
IMAGE_BASE ?= buildermgr/builder-manager
# The operator image of a version that has not been cut. The default is IMAGE_BASE:vVERSION.
OPERATOR_IMG ?=
CATALOG_IMG ?= $(IMAGE_BASE)-catalog:latest
RELEASE_ARCHES ?= amd64 arm64

BUNDLE_DIRS := bundle config/fission-bundle
CURRENT_VERSION = $(shell sed -n 's/^var Version = "\(.*\)"/\1/p' internal/version/version.go)
RELEASE_FLAGS = --base '$(IMAGE_BASE)' --image '$(OPERATOR_IMG)' $(filter --insecure,$(IMAGE_FLAGS)) $(OWN_COPY)
PLATFORM_FLAGS = --platform $(subst $(space),$(comma),$(addprefix linux/,$(ARCHES)))
# build-as VERSION is GO_BUILD for a program that reports another version.
build-as = $(GO) build -ldflags '-s -w -X github.com/buildermgr/builder-manager/internal/version.Version=$(1)'

GENERATORS += bundle catalog installer

.PHONY: release-programs
release-programs: bin/kustomize
	$(GO_BUILD) -o bin/ ./hack/release ./hack/image

.PHONY: bundle catalog installer
bundle: manifests release-programs ## Generate both OLM bundles, their Dockerfiles, and their accounts for OLM v1.
	bin/release bundle $(RELEASE_FLAGS)
catalog: manifests release-programs bin/opm ## Generate the file-based catalog. Released entries stay as they are.
	bin/release catalog $(RELEASE_FLAGS)
installer: manifests release-programs ## Generate config/install/install.yaml, for clusters without OLM.
	bin/release installer $(RELEASE_FLAGS)

.PHONY: validate-bundle run-validators
validate-bundle: run-validators release-programs ## Validate both bundles and the catalog, and test the release tool. Warnings fail too.
	bin/release preflight
	$(GO_TEST) -tags e2e -count=1 ./hack/release
run-validators: bin/operator-sdk bin/opm
	hack/release/validate.sh $(BUNDLE_DIRS)
	bin/opm validate catalog

# The programs of the catalog and scorecard images.
bin/olm/linux-%/opm: hack/tools/olm/go.mod
	export GOOS=linux GOARCH=$*; $(call build-tool,olm,-tags containers_image_openpgp$(comma)json1)
bin/olm/linux-%/scorecard-test: hack/tools/olm/go.mod
	export GOOS=linux GOARCH=$*; $(call build-tool,olm,-tags containers_image_openpgp$(comma)json1)
bin/olm/linux-%/grpc_health_probe: hack/tools/olm/probe/go.mod
	cd $(<D) && GOOS=linux GOARCH=$* $(GO_BUILD) -o $(CURDIR)/$@ tool && touch $(CURDIR)/$@

.PHONY: catalog-programs scorecard-programs
catalog-programs: $(foreach arch,$(ARCHES),bin/olm/linux-$(arch)/opm bin/olm/linux-$(arch)/grpc_health_probe)
scorecard-programs: $(foreach arch,$(ARCHES),bin/olm/linux-$(arch)/scorecard-test)
	for arch in $(ARCHES); do GOOS=linux GOARCH=$$arch $(GO_BUILD) -o bin/olm/linux-$$arch/ ./test/scorecard/scorecard-build; done

.PHONY: bundle-push catalog-push scorecard-push olm-push
bundle-push: bundle ## Push both bundle images, named after IMAGE_BASE.
	bin/release push $(RELEASE_FLAGS)
catalog-push: catalog catalog-programs ## Push the catalog image to CATALOG_IMG.
	bin/opm validate catalog
	bin/image catalog '$(CATALOG_IMG)' $(PLATFORM_FLAGS) $(IMAGE_FLAGS)
scorecard-push: release-programs scorecard-programs ## Push the image that the bundles' scorecard tests run in.
	bin/image scorecard '$(IMAGE_BASE)-scorecard:v$(CURRENT_VERSION)' $(PLATFORM_FLAGS) $(IMAGE_FLAGS)
olm-push: build release-programs ## Push this checkout's operator, bundles and catalog under IMAGE_BASE, without cutting a release.
	bin/release check $(RELEASE_FLAGS) --own-copy --version $(CURRENT_VERSION) --channels stable,fast
	image=$$(bin/image operator '$(IMAGE_BASE):v$(CURRENT_VERSION)' $(PLATFORM_FLAGS) $(IMAGE_FLAGS)); \
	$(MAKE) bundle-push catalog-push installer OPERATOR_IMG=$$image OWN_COPY=--own-copy

.PHONY: release publish-release
CUT_FLAGS = $(RELEASE_FLAGS) --version '$(VERSION)' --channels '$(CHANNELS)'
release: manifests release-programs bin/opm ## Cut VERSION for CHANNELS. PUBLISH=true also pushes its images, and names them by digest.
	$(if $(filter-out true false,$(PUBLISH)),$(error PUBLISH is true or false))
	bin/release check $(CUT_FLAGS)
	$(MAKE) run-validators
	$(if $(filter true,$(PUBLISH)),$(MAKE) publish-release ARCHES='$(RELEASE_ARCHES)',bin/release cut $(CUT_FLAGS))
	$(MAKE) run-validators
publish-release: catalog-programs scorecard-programs
	$(MAKE) build GO_BUILD="$(call build-as,$(VERSION:v%=%))"
	image=$$(bin/image operator '$(IMAGE_BASE):v$(VERSION:v%=%)' $(PLATFORM_FLAGS) $(IMAGE_FLAGS)); \
	bin/release cut $(CUT_FLAGS) --image "$$image" --publish
	$(MAKE) scorecard-push catalog-push

.PHONY: operatorhub
operatorhub: release-programs bin/operator-sdk ## Write the release's folders for the community catalogs into dist/operatorhub.
	rm -rf dist/operatorhub
	bin/release operatorhub
	hack/release/validate.sh dist/operatorhub/operators/*/*/

.PHONY: test-scorecard run-scorecard
test-scorecard: build test-programs release-programs scorecard-programs bin/operator-sdk ## Run scorecard on both bundles, in the sandbox or with REGISTRY=...
	bin/fixtures prepare busybox
	$(call compile-suite,scorecard)
	$(ON_CLUSTER) $(MAKE) run-scorecard
run-scorecard:
	export ARCHES='$(ARCHES)'; $(call run-suite,scorecard)
