apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: builder-manager-manager
rules:
- apiGroups:
  - ""
  resourceNames:
  - builder-manager-settings
  - builder-manager-storage-identity
  - builder-manager-unused-archives
  resources:
  - configmaps
  verbs:
  - update
- apiGroups:
  - ""
  resources:
  - configmaps
  - secrets
  verbs:
  - create
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resourceNames:
  - builder-manager-storage
  resources:
  - persistentvolumeclaims
  verbs:
  - patch
- apiGroups:
  - ""
  resourceNames:
  - builder-manager-storage
  resources:
  - secrets
  verbs:
  - update
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - builder-manager
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - operators.coreos.com
  resources:
  - subscriptions
  verbs:
  - list
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - rolebindings
  verbs:
  - create
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - builder-manager-transfer-users
  resources:
  - rolebindings
  verbs:
  - delete
  - get
  - update
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - roles
  verbs:
  - create
  - delete
  - get
  - list
