#!/usr/bin/env bash
# Builds the release before this one from the repository's history into bin/previous, for the upgrade suites.
# The arguments are the architectures to build for.
set -euo pipefail
cd "$(dirname "$0")/.."
ledger=config/manifests/releases.yaml out=$PWD/bin/previous

previous=$(bin/release previous)
read -r version commit <<<"$previous"
# A ledger cannot hold the hash of the commit that adds the entry, so that commit is looked up.
# The last one counts, since an unpublished cut can be withdrawn and made again.
[[ $commit ]] || commit=$(git log -1 --format=%H -S "  version: $version" -- $ledger)
git cat-file -e "$commit^{commit}" 2>/dev/null ||
  { echo "This clone lacks the commit of release $version. Run: git fetch --unshallow" >&2; exit 1; }

source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
git archive "$commit" | tar -x -C "$source"
rm -rf "$out" && mkdir -p "$out/tree/internal"
cd "$source"
export CGO_ENABLED=0 GOGC=400
go build -trimpath -ldflags '-s -w' -o "$out/" ./hack/release
for arch in "$@"; do
  GOOS=linux GOARCH=$arch go build -trimpath -ldflags '-s -w' -o "$out/linux-$arch/manager" .
  GOOS=linux GOARCH=$arch go build -trimpath -ldflags '-s -w' -o "$out/linux-$arch/agent" ./cmd/agent
done
cp -R go.mod config catalog "$out/tree/"
cp -R internal/version "$out/tree/internal/"
echo "$version" >"$out/version"
