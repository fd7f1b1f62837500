apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: BuilderManager
  metadata:
    creationTimestamp: "2026-12-29T15:16:09Z"
    generation: 2
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:09Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:storage:
            .: {}
            f:s3:
              .: {}
              f:bucket: {}
              f:endpoint: {}
              f:prefix: {}
              f:secretName: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:59Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Active"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"StorageReady"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:storage:
            .: {}
            f:mode: {}
            f:url: {}
          f:version: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:17:16Z"
    name: cluster
    resourceVersion: "705"
    uid: eca2ad6f-9e41-46fd-a33d-10a081627cc4
  spec:
    storage:
      s3:
        bucket: archives
        endpoint: http://s3.test-released.svc:8333
        prefix: cluster
        secretName: s3-keys
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:17:05Z"
      message: The operator builds this cluster's Packages.
      observedGeneration: 2
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:09Z"
      message: The operator builds this cluster's Packages.
      observedGeneration: 2
      reason: Active
      status: "True"
      type: Active
    - lastTransitionTime: "2026-12-29T15:17:05Z"
      message: Storage answers. Every archive is in the bucket "archives".
      observedGeneration: 2
      reason: StorageHealthy
      status: "True"
      type: StorageReady
    observedGeneration: 2
    storage:
      mode: Builtin
      url: http://builder-manager-storage.builder-manager-system.svc
    version: 0.1.0
kind: List
metadata:
  resourceVersion: ""
