apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: builder-manager
  namespace: builder-manager-system
# Serves every namespace. To serve only some, list them in spec.targetNamespaces.
spec: {}
