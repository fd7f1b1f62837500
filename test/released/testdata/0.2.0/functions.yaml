apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Function
  metadata:
    creationTimestamp: "2027-01-02T11:23:20Z"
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
      time: "2027-01-02T11:23:20Z"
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
      time: "2027-01-02T11:23:20Z"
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
      time: "2027-01-02T11:23:20Z"
    name: hello
    namespace: test-released
    resourceVersion: "666"
    uid: b375afd7-8d27-4111-983a-8d35c7f05f79
  spec:
    package:
      packageref:
        name: built
        namespace: test-released
        resourceversion: "661"
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:20Z"
      message: Package "built" is ready. [archive b82c6f02211e96416aca36819b4d019a6a4cd7d7c5c00b699630087deb09604a/1]
      observedGeneration: 2
      reason: PackageReady
      status: "True"
      type: PackageReady
    - lastTransitionTime: "2027-01-02T11:23:20Z"
      message: Package "built" is ready. [archive b82c6f02211e96416aca36819b4d019a6a4cd7d7c5c00b699630087deb09604a/1]
      observedGeneration: 2
      reason: PackageReady
      status: "True"
      type: Ready
kind: List
metadata:
  resourceVersion: ""
