apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: builder-manager-transfer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: builder-manager-transfer
subjects:
- kind: ServiceAccount
  name: builder-manager-controller-manager
