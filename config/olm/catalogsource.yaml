apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: builder-manager
  namespace: builder-manager-system
spec:
  displayName: Builder Manager
  sourceType: grpc
  image: buildermgr/builder-manager-catalog:latest
  grpcPodConfig:
    securityContextConfig: restricted
  # Without this, OLM never sees a newer catalog under the same tag.
  updateStrategy:
    registryPoll:
      interval: 30m
