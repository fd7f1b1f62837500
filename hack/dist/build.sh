#!/usr/bin/env bash
# Writes a release's downloads into dist/: the plugin for each platform, its krew manifest, and the source. The Makefile calls it.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=$1 url=$2
shift 2
rm -rf dist
mkdir dist
git archive --format tar.gz --prefix "builder-manager-$version/" --output "dist/builder-manager-$version.tar.gz" HEAD
sed "s/VERSION/v$version/" hack/dist/krew.yaml >dist/buildermgr.yaml

for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=kubectl-buildermgr-$version-$os-$arch.tar.gz staging=bin/dist/$os-$arch
  GOOS=$os GOARCH=$arch go build -ldflags '-s -w' -o "$staging/" ./cmd/kubectl-buildermgr
  cp LICENSE "$staging/"
  tar -C "$staging" -czf "dist/$name" kubectl-buildermgr LICENSE
  cat >>dist/buildermgr.yaml <<PLATFORM
  - selector:
      matchLabels: {os: $os, arch: $arch}
    uri: $url/$name
    sha256: $(shasum -a 256 "dist/$name" | cut -d' ' -f1)
    bin: kubectl-buildermgr
PLATFORM
done
(cd dist && shasum -a 256 -- *.tar.gz >SHA256SUMS)
