version: "2"
run:
  timeout: 20m
  allow-parallel-runners: true
  build-tags: [e2e, knative, bench, netpol, nodes]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - ginkgolinter
    - gocyclo
    - lll
    - misspell
    - nakedret
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        agent:
          files: ["**/cmd/agent/**", "**/internal/agent/**", "**/internal/archive/**", "**/internal/artifact/**", "**/internal/network/**", "**/internal/image/layers/**", "**/internal/knative/{funcyaml,middleware,scaffold,strategy}/**"]
          deny:
            - {pkg: k8s.io, desc: the agent stays small and free of Kubernetes}
            - {pkg: sigs.k8s.io, desc: the agent stays small and free of Kubernetes}
        api:
          files: ["**/api/**", "!$test"]
          list-mode: lax
          allow: [github.com/buildermgr/builder-manager/api/lenient]
          deny:
            - {pkg: github.com/buildermgr/builder-manager, desc: the API imports nothing of ours}
        internal:
          files: ["**/internal/**"]
          deny:
            - {pkg: github.com/buildermgr/builder-manager/controllers, desc: imports point one way}
        product:
          files: ["**/internal/**", "**/controllers/**", "**/cmd/agent/**", "!$test"]
          deny:
            - {pkg: github.com/buildermgr/builder-manager/test, desc: the product needs no test or tool}
            - {pkg: github.com/buildermgr/builder-manager/hack, desc: the product needs no test or tool}
        deciding:
          files: ["**/internal/build/plan/**", "**/internal/build/schedule/**", "**/internal/knative/update/**", "**/internal/packageimage/*.go", "**/internal/release/*.go", "!$test"]
          deny:
            - {pkg: github.com/buildermgr/builder-manager/internal/knative/inspect, desc: it does no I/O}
            - {pkg: net/http, desc: it does no I/O}
            - {pkg: os$, desc: it does no I/O}
            - {pkg: k8s.io/client-go, desc: it does no I/O}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/client, desc: it does no I/O}
            - {pkg: github.com/buildermgr/builder-manager/internal/build/run, desc: it does no I/O}
            - {pkg: github.com/buildermgr/builder-manager/internal/build/deliver, desc: it does no I/O}
            - {pkg: github.com/buildermgr/builder-manager/internal/builder/, desc: it does no I/O}
            - {pkg: github.com/buildermgr/builder-manager/internal/install/, desc: it does no I/O}
            - {pkg: github.com/buildermgr/builder-manager/internal/oci, desc: it does no I/O}
        stages:
          files: ["**/internal/build/*.go", "**/internal/build/schedule/**", "**/internal/build/run/**", "**/internal/build/deliver/**", "**/internal/builder/**", "**/internal/git/follow/**", "**/internal/image/**", "**/internal/release/**", "!$test"]
          deny:
            - {pkg: github.com/buildermgr/builder-manager/internal/knative, desc: a stage knows no kind}
            - {pkg: github.com/buildermgr/builder-manager/internal/build/plan, desc: a stage knows no kind}
            - {pkg: github.com/buildermgr/builder-manager/internal/build/history, desc: a stage knows no kind}
            - {pkg: github.com/buildermgr/builder-manager/internal/git/gitsource, desc: a stage knows no kind}
        foundations:
          files: ["**/internal/agent/**", "**/internal/archive/**", "**/internal/artifact/**", "**/internal/background/**", "**/internal/cause/**", "**/internal/digest/**", "**/internal/limiter/**", "**/internal/network/**", "**/internal/oci/**", "**/internal/settings/**", "**/internal/storage/**", "**/internal/version/**", "!$test"]
          deny:
            - {pkg: github.com/buildermgr/builder-manager/internal/build, desc: imports point one way}
            - {pkg: github.com/buildermgr/builder-manager/internal/builder/, desc: imports point one way}
            - {pkg: github.com/buildermgr/builder-manager/internal/cli, desc: imports point one way}
            - {pkg: github.com/buildermgr/builder-manager/internal/git/, desc: imports point one way}
            - {pkg: github.com/buildermgr/builder-manager/internal/install/, desc: imports point one way}
            - {pkg: github.com/buildermgr/builder-manager/internal/telemetry, desc: imports point one way}
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/onsi/gomega/gstruct]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [revive], text: "^dot-imports"}
      - {linters: [lll], source: "^\\s*// \\+(kubebuilder|operator-sdk)"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/buildermgr/builder-manager]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
