apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: builder-manager-viewer
rules:
- apiGroups:
  - fission.io
  resources:
  - environments
  - packages
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - buildermgr.dev
  resources:
  - buildermanagers
  - gitsources
  - packagebuilds
  - packageimages
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - functions.dev
  resources:
  - functions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - buildermgr.dev
  resources:
  - crashlogrequests
  verbs:
  - get
  - watch
  - create
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - builder-manager
  resources:
  - leases
  verbs:
  - get
