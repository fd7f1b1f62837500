#!/usr/bin/env bash
# Runs the given make targets and `go mod tidy`, and fails if they changed a file. Uncommitted work does not disturb it.
set -euo pipefail
cd "$(dirname "$0")/.."

snapshot() {
  local scratch
  scratch=$(mktemp -d)
  GIT_INDEX_FILE=$scratch/index git add --all
  GIT_INDEX_FILE=$scratch/index git write-tree
  rm -r "$scratch"
}

before=$(snapshot)
make "$@"
go mod tidy
if ! git --no-pager diff --exit-code "$before" "$(snapshot)"; then
  echo "The files above were out of date, and have now been generated again. Commit them." >&2
  exit 1
fi
