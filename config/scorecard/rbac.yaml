# What the build test may do. Apply it in the namespace where scorecard runs, and pass --service-account scorecard.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: scorecard
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scorecard
rules:
- apiGroups: [fission.io]
  resources: [environments, packages]
  verbs: [create, get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scorecard
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scorecard}
subjects:
- {kind: ServiceAccount, name: scorecard}
