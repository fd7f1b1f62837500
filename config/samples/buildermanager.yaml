# The operator creates this object itself. Apply it to change the defaults.
apiVersion: buildermgr.dev/v1alpha1
kind: BuilderManager
metadata:
  name: cluster
spec:
  fissionNamespace: fission
  storage:
    mode: Auto
