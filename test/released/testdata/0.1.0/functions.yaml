apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2026-12-29T15:16:18Z"
    generation: 2
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:package:
            f:packageref:
              f:resourceversion: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:18Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"PackageReady"}:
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
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:18Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:package:
            .: {}
            f:packageref:
              .: {}
              f:name: {}
              f:namespace: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:18Z"
    name: built
    namespace: test-released
    resourceVersion: "488"
    uid: 4fb32a6a-2eaa-4ff2-91ee-a6eaa9cc0f2a
  spec:
    package:
      packageref:
        name: built
        namespace: test-released
        resourceversion: "482"
  status:
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: Package "built" is ready. [archive 60ecf3ec857dce2aae9d61201980b3a324b2eeb7d0aa1b236af1090be71213ec/1]
      observedGeneration: 2
      reason: PackageReady
      status: "True"
      type: PackageReady
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: Package "built" is ready. [archive 60ecf3ec857dce2aae9d61201980b3a324b2eeb7d0aa1b236af1090be71213ec/1]
      observedGeneration: 2
      reason: PackageReady
      status: "True"
      type: Ready
kind: List
metadata:
  resourceVersion: ""
