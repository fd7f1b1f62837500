# For a cluster without Fission. Apply account.yaml first.
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata:
  name: builder-manager
spec:
  namespace: builder-manager-system
  serviceAccount:
    name: builder-manager-installer
  source:
    sourceType: Catalog
    catalog:
      packageName: builder-manager
      channels: [stable]
      selector:
        matchLabels:
          olm.operatorframework.io/metadata.name: builder-manager
