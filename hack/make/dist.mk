##@ Downloads

DIST_PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Where the files of dist/ will be served from.
DIST_URL ?= https://github.com/buildermgr/builder-manager/releases/download/v$(CURRENT_VERSION)

.PHONY: dist test-dist run-dist
dist: ## Write the plugin's archives, its krew manifest and the source archive of HEAD into dist/.
	hack/dist/build.sh '$(CURRENT_VERSION)' '$(DIST_URL)' $(DIST_PLATFORMS)

test-dist: test-programs bin/kustomize bin/krew ## Install the plugin and the operator from dist/ and from a Git URL, and build with them.
	$(MAKE) dist DIST_PLATFORMS=$$(go env GOOS)/$$(go env GOARCH)
	go mod download
	bin/fixtures prepare busybox
	$(call compile-suite,dist)
	$(ON_CLUSTER) $(MAKE) run-dist
run-dist:
	$(call run-suite,dist)
