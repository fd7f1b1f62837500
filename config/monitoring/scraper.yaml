# An account that may read the metrics and nothing else, so that Prometheus need not send its own token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: builder-manager-scraper
---
apiVersion: v1
kind: Secret
metadata:
  name: builder-manager-scraper
  annotations:
    kubernetes.io/service-account.name: builder-manager-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: builder-manager-scraper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: builder-manager-metrics-reader}
subjects:
- {kind: ServiceAccount, name: builder-manager-scraper}
