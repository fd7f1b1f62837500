apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageImage
  metadata:
    annotations:
      buildermgr.dev/check-now: "1"
    creationTimestamp: "2027-01-02T11:23:26Z"
    generation: 1
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations: {}
        f:spec:
          .: {}
          f:package: {}
          f:registryAuthSecretRef:
            .: {}
            f:name: {}
          f:repository: {}
      manager: kubectl-buildermgr
      operation: Update
      time: "2027-01-02T11:23:26Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:buildermgr.dev/check-now: {}
      manager: e2e.test
      operation: Update
      time: "2027-01-02T11:23:28Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:architecture: {}
          f:archive: {}
          f:base:
            .: {}
            f:digest: {}
            f:name: {}
          f:conditions:
            .: {}
            k:{"type":"BaseUpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Published"}:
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
            k:{"type":"RolledOut"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:content:
            .: {}
            f:command: {}
            f:key: {}
            f:layers: {}
          f:history: {}
          f:image: {}
          f:inputs: {}
          f:lastHandledCheckNow: {}
          f:observedGeneration: {}
          f:workloads: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2027-01-02T11:23:29Z"
    name: deployed
    namespace: test-released
    resourceVersion: "864"
    uid: 65ab696f-b50d-4b73-a1dc-138393bb29dc
  spec:
    package: deployed
    registryAuthSecretRef:
      name: login
    repository: 10.96.170.17:5000/deployed
  status:
    architecture: amd64
    archive: sha256:07d443de2908e264cea63b46f9510dd3445bb0a3b3a38133b0579f719d33254f
    base:
      digest: sha256:47a1d32fd1718b66b10ba68e829c6de6619a91c2bf7034036b3f1c5631916def
      name: 10.250.0.1:5000/test-released/base:latest
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:27Z"
      message: Pushed as 10.96.170.17:5000/deployed@sha256:98631290a55ba218ce3116594a612609b98303f582eac84c998b9b3d00c88f51.
      observedGeneration: 1
      reason: Pushed
      status: "True"
      type: Published
    - lastTransitionTime: "2027-01-02T11:23:29Z"
      message: Pushed as 10.96.170.17:5000/deployed@sha256:98631290a55ba218ce3116594a612609b98303f582eac84c998b9b3d00c88f51.
      observedGeneration: 1
      reason: Pushed
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T11:23:27Z"
      message: The image is on what 10.250.0.1:5000/test-released/base:latest stood
        for at the last check.
      observedGeneration: 1
      reason: Current
      status: "True"
      type: BaseUpToDate
    - lastTransitionTime: "2027-01-02T11:23:29Z"
      message: 'Deployment deployed: it runs the image.'
      observedGeneration: 1
      reason: RolledOut
      status: "True"
      type: RolledOut
    content:
      command:
      - /bin/sh
      - -c
      - echo "hello on $(cat /etc/release)" >/tmp/index.html; exec httpd -f -p $PORT
        -h /tmp
      key: e6b0212faaaa67b811a004c6
      layers:
      - diffID: sha256:b3291b083faea281fb8bab25b0fcccee2bdc5bc4faf73d70f129152006795a69
        digest: sha256:ad75971a4a8794a6526e7688011fa116bbd724c445e7945eeeac95e314c90ebd
        name: code
        size: 277
    history:
    - archive: sha256:07d443de2908e264cea63b46f9510dd3445bb0a3b3a38133b0579f719d33254f
      base: sha256:49a164036964a2746c3b09b45e8b50c09c4f9922821000b110c05631220d5d61
      image: 10.96.170.17:5000/deployed@sha256:843b35b184fd88a797c21581d70c1308dbdee68ffaf6b33c086a32a96d1ae668
      time: "2027-01-02T11:23:27Z"
      trigger: Archive
    - archive: sha256:07d443de2908e264cea63b46f9510dd3445bb0a3b3a38133b0579f719d33254f
      base: sha256:47a1d32fd1718b66b10ba68e829c6de6619a91c2bf7034036b3f1c5631916def
      image: 10.96.170.17:5000/deployed@sha256:98631290a55ba218ce3116594a612609b98303f582eac84c998b9b3d00c88f51
      time: "2027-01-02T11:23:28Z"
      trigger: Base
    image: 10.96.170.17:5000/deployed@sha256:98631290a55ba218ce3116594a612609b98303f582eac84c998b9b3d00c88f51
    inputs: cacfead03cb8f4ee8e5b57fc
    lastHandledCheckNow: "1"
    observedGeneration: 1
    workloads:
    - from: 10.96.170.17:5000/deployed@sha256:843b35b184fd88a797c21581d70c1308dbdee68ffaf6b33c086a32a96d1ae668
      kind: Deployment
      name: deployed
      phase: Done
      seen: true
      to: 10.96.170.17:5000/deployed@sha256:98631290a55ba218ce3116594a612609b98303f582eac84c998b9b3d00c88f51
      uid: 3571c8a5-330e-440d-b7f9-f8b09e22005d
kind: List
metadata:
  resourceVersion: ""
