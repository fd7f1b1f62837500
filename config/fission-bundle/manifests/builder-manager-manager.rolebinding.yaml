apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: builder-manager-manager
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: builder-manager-manager
subjects:
- kind: ServiceAccount
  name: builder-manager-controller-manager
