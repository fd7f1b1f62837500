# The manager passes this on to the user of each open ArchiveTransfer. It may, because it holds the Role itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: transfer
  namespace: system
rules:
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: [builder-manager-transfer]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: transfer
  namespace: system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: transfer}
subjects:
- {kind: ServiceAccount, name: controller-manager, namespace: system}
