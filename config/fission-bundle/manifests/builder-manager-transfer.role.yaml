apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: builder-manager-transfer
rules:
- apiGroups:
  - ""
  resourceNames:
  - builder-manager-transfer
  resources:
  - services/proxy
  verbs:
  - get
  - update
