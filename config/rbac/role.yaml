---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  - pods/log
  - secrets
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - persistentvolumes
  verbs:
  - get
  - list
  - patch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resourceNames:
  - default
  - fission-builder
  resources:
  - serviceaccounts
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - gitsources.buildermgr.dev
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - list
- apiGroups:
  - buildermgr.dev
  resources:
  - archivetransfers
  - crashlogrequests
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - buildermgr.dev
  resources:
  - archivetransfers/status
  - buildermanagers/status
  - crashlogrequests/status
  - gitsources/status
  - packageimages/status
  verbs:
  - patch
- apiGroups:
  - buildermgr.dev
  resources:
  - buildermanagers
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - buildermgr.dev
  resources:
  - gitsources
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - buildermgr.dev
  resources:
  - packagebuilds
  verbs:
  - create
  - delete
  - list
  - patch
  - watch
- apiGroups:
  - buildermgr.dev
  resources:
  - packageimages
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - fission.io
  resources:
  - environments
  - functions
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - fission.io
  resources:
  - environments/status
  - functions/status
  - packages/status
  verbs:
  - patch
- apiGroups:
  - fission.io
  resources:
  - packages
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - functions.dev
  resources:
  - functions
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - functions.dev
  resources:
  - functions/status
  verbs:
  - patch
- apiGroups:
  - http.keda.sh
  resources:
  - httpscaledobjects
  verbs:
  - list
  - watch
- apiGroups:
  - serving.knative.dev
  resources:
  - revisions
  verbs:
  - list
  - watch
- apiGroups:
  - serving.knative.dev
  resources:
  - services
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - storage.k8s.io
  resources:
  - storageclasses
  verbs:
  - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: manager
  namespace: system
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
