apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: builder-manager-function-editor
rules:
- apiGroups:
  - functions.dev
  resources:
  - functions
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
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
  - packageimages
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
