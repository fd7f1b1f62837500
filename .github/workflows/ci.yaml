name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        targets: [test, lint vet lint-workflows, check-generated validate-bundle]
    steps:
    - uses: actions/checkout@v7
    - uses: actions/setup-go@v7
      with:
        go-version: "1.27" # its latest patch release, where go.mod would select 1.27.0
        check-latest: true
        cache-dependency-path: "**/go.sum"
    - uses: mamba-org/setup-micromamba@v3
    - run: make ${{ matrix.targets }}

  pods:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The test images are made of Debian 12's packages, and the sandbox needs root.
    container:
      image: golang:1.27-bookworm
      options: --privileged
    env:
      SANDBOX_NO_FSYNC: "true"
    steps:
    - uses: actions/checkout@v7
      with:
        fetch-depth: 0 # the upgrade suite builds the previous release
    - uses: mamba-org/setup-micromamba@v3
    - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
    - run: make test-e2e test-upgrade test-nodes
    - run: make test-chaos CHAOS_BUILDS=40
    - run: make test-scorecard test-monitoring test-caches
