# Part of the spec of a Flux Kustomization, from Flux 2.5. What is neither current nor failed is in progress.
spec:
  healthCheckExprs:
  - apiVersion: fission.io/v1
    kind: Package
    current: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Build' && c.observedGeneration == metadata.generation &&
      c.status == 'True')
    failed: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Build' && c.observedGeneration == metadata.generation &&
      c.status == 'False')
  - apiVersion: fission.io/v1
    kind: Environment
    current: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'True')
    failed: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'False' && c.reason != 'BuilderStarting')
  - apiVersion: buildermgr.dev/v1alpha1
    kind: GitSource
    current: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'True')
    failed: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'False' && !(c.reason in ['Rebuilding', 'BuilderChanged', 'BuildPending']))
  - apiVersion: buildermgr.dev/v1alpha1
    kind: PackageImage
    current: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'True')
    failed: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'False')
  - apiVersion: functions.dev/v1alpha1
    kind: Function
    current: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'True') && !status.conditions.exists(c, c.type == 'Update' && c.status == 'Unknown')
    failed: >-
      has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.observedGeneration == metadata.generation &&
      c.status == 'False' && c.reason != 'ServiceReadyUnknown') && !status.conditions.exists(c, c.type == 'Update' && c.status == 'Unknown')
