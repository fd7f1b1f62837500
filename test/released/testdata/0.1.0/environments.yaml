apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2026-12-29T15:16:13Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:builder:
            .: {}
            f:command: {}
            f:image: {}
          f:keeparchive: {}
          f:runtime:
            .: {}
            f:image: {}
          f:version: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:13Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:19Z"
    name: jars
    namespace: test-released
    resourceVersion: "511"
    uid: 4709d383-7bd2-4488-895a-ae54207732df
  spec:
    builder:
      command: sh build.sh
      image: localhost:5000/busybox:4b1f1b05ea58
    keeparchive: true
    runtime:
      image: localhost:5000/busybox:4b1f1b05ea58
    version: 3
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The builder is ready.
      observedGeneration: 1
      reason: BuilderReady
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2026-12-29T15:16:13Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:builder:
            .: {}
            f:command: {}
            f:image: {}
          f:runtime:
            .: {}
            f:image: {}
          f:version: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:13Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Ready"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:19Z"
    name: shell
    namespace: test-released
    resourceVersion: "505"
    uid: 1bdb9d1e-4abd-4bf2-b560-244e4a2c4477
  spec:
    builder:
      command: sh build.sh
      image: localhost:5000/busybox:4b1f1b05ea58
    runtime:
      image: localhost:5000/busybox:4b1f1b05ea58
    version: 3
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The builder is ready.
      observedGeneration: 1
      reason: BuilderReady
      status: "True"
      type: Ready
    observedGeneration: 1
kind: List
metadata:
  resourceVersion: ""
