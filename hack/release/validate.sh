#!/usr/bin/env bash
# Validates the bundles in the given folders. operator-sdk exits 0 on warnings, so this reads its report.
set -euo pipefail
sdk=$(dirname "$0")/../../bin/operator-sdk

for bundle in "$@"; do
  [[ $bundle == /* ]] || bundle=./$bundle
  # A name that is not a folder would be pulled as an image.
  [[ -d $bundle ]] || { echo "$bundle is not a folder: run make bundle" >&2; exit 1; }
  if ! report=$("$sdk" bundle validate "$bundle" --select-optional suite=operatorframework --output json-alpha1 2>&1) ||
    grep -Eq '"type": *"(warn|error)' <<<"$report"; then
    printf '%s is not valid:\n%s\n' "$bundle" "$report" >&2
    exit 1
  fi
  echo "$bundle is valid, with no warnings."
done
