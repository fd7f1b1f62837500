# Apart from the install and the bundles, which must work on a cluster without the Prometheus Operator's CRDs.
namespace: builder-manager-system
resources:
- scraper.yaml
- servicemonitor.yaml
- alerts.yaml
configMapGenerator:
- name: builder-manager-dashboard
  files: [dashboard.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
