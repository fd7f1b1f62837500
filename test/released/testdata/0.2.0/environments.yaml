apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2027-01-02T11:23:17Z"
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
      time: "2027-01-02T11:23:17Z"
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
      time: "2027-01-02T11:23:21Z"
    name: jars
    namespace: test-released
    resourceVersion: "698"
    uid: e73c9f64-2cff-47ac-9919-2eb234880308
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
    - lastTransitionTime: "2027-01-02T11:23:21Z"
      message: The builder is ready.
      observedGeneration: 1
      reason: BuilderReady
      status: "True"
      type: Ready
    observedGeneration: 1
- apiVersion: fission.io/v1
  kind: Environment
  metadata:
    creationTimestamp: "2027-01-02T11:23:17Z"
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
      time: "2027-01-02T11:23:17Z"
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
      time: "2027-01-02T11:23:21Z"
    name: shell
    namespace: test-released
    resourceVersion: "688"
    uid: 80a7e28e-93de-428d-bc05-57b372ad2371
  spec:
    builder:
      command: sh build.sh
      image: localhost:5000/busybox:4b1f1b05ea58
    runtime:
      image: 10.250.0.1:5000/test-released/base:latest
    version: 3
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:21Z"
      message: The builder is ready.
      observedGeneration: 1
      reason: BuilderReady
      status: "True"
      type: Ready
    observedGeneration: 1
kind: List
metadata:
  resourceVersion: ""
