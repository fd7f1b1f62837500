apiVersion: v1
kind: Namespace
metadata:
  name: builder-manager-system
  # It holds the archives, so a GitOps tool must not delete it.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    pod-security.kubernetes.io/enforce: restricted
