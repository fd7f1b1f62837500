apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalog
metadata:
  name: builder-manager
spec:
  source:
    type: Image
    image:
      ref: buildermgr/builder-manager-catalog:latest
      # Without this, OLM never sees a newer catalog under the same tag.
      pollIntervalMinutes: 30
