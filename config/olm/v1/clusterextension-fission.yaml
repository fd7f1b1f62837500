# For a cluster where Fission is installed. Apply account-fission.yaml first.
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
      packageName: builder-manager-fission
      channels: [stable]
      selector:
        matchLabels:
          olm.operatorframework.io/metadata.name: builder-manager
