# For users, by a RoleBinding in their namespace. Each covers the kubectl plugin's commands of its kind.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules:
- apiGroups: [fission.io]
  resources: [environments, packages]
  verbs: [get, list, watch]
- apiGroups: [buildermgr.dev]
  resources: [buildermanagers, gitsources, packagebuilds, packageimages]
  verbs: [get, list, watch]
- apiGroups: [functions.dev]
  resources: [functions]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [buildermgr.dev]
  resources: [crashlogrequests]
  verbs: [get, watch, create]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [builder-manager]
  verbs: [get]
---
# It cannot write Environments, since their author can mount the namespace's Secrets.
# Nor Functions of functions.dev, whose author can run code as the workload.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: editor
rules:
- apiGroups: [fission.io]
  resources: [environments]
  verbs: [get, list, watch]
- apiGroups: [fission.io]
  resources: [packages]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [buildermgr.dev]
  resources: [buildermanagers, packagebuilds]
  verbs: [get, list, watch]
- apiGroups: [buildermgr.dev]
  resources: [archivetransfers, gitsources, packageimages]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [functions.dev]
  resources: [functions]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [buildermgr.dev]
  resources: [crashlogrequests]
  verbs: [get, watch, create]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [builder-manager]
  verbs: [get]
---
# For those who deploy Knative functions. Its holder can run code as any workload of func's in the namespace, and send its Git Secrets to a Git server.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: function-editor
rules:
- apiGroups: [functions.dev]
  resources: [functions]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [fission.io]
  resources: [environments, packages]
  verbs: [get, list, watch]
- apiGroups: [buildermgr.dev]
  resources: [buildermanagers, packageimages]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [buildermgr.dev]
  resources: [crashlogrequests]
  verbs: [get, watch, create]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
