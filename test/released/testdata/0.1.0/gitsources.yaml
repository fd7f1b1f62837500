apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: GitSource
  metadata:
    creationTimestamp: "2026-12-29T15:16:34Z"
    generation: 1
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment: {}
          f:interval: {}
          f:repository:
            .: {}
            f:authSecretRef:
              .: {}
              f:name: {}
            f:url: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:34Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:archive:
            .: {}
            f:buildTime: {}
            f:sha256: {}
            f:url: {}
          f:branch: {}
          f:builder:
            .: {}
            f:available: {}
            f:current: {}
          f:commit: {}
          f:conditions:
            .: {}
            k:{"type":"Built"}:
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
            k:{"type":"SourceReady"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:events: {}
          f:lastCheckTime: {}
          f:observedGeneration: {}
          f:revision: {}
          f:source:
            .: {}
            f:content: {}
            f:origin: {}
            f:selection: {}
            f:sha256: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:35Z"
    name: from-git
    namespace: test-released
    resourceVersion: "604"
    uid: c6add70f-9fd8-46e3-8c9d-b1fb3baeefc3
  spec:
    environment: shell
    interval: 24h
    repository:
      authSecretRef:
        name: git-4nc4v
      url: https://gitea.test-bpxst.svc:3000/dev/hello.git
  status:
    archive:
      buildTime: "2026-12-29T15:16:35Z"
      sha256: 5c68e8fad152e42489aa240050470aeb840ad112cc483fc9d0998b3953b2a5e6
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa617bab5-9a6c-4cbd-bbe6-23185ab99da7
    branch: trunk
    builder:
      available: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
      current: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    commit: 25813726eaaddb7411c4a10aba772b97395e75c6
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The archive was built from the current inputs.
      observedGeneration: 1
      reason: Current
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The source is at trunk@25813726eaad.
      observedGeneration: 1
      reason: Fetched
      status: "True"
      type: SourceReady
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The deployment archive is built and stored.
      observedGeneration: 1
      reason: BuildSucceeded
      status: "True"
      type: Built
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The archive was built from the current inputs.
      observedGeneration: 1
      reason: Current
      status: "True"
      type: UpToDate
    events:
    - message: Packed trunk@25813726eaad.
      reason: SourceChanged
      time: "2026-12-29T15:16:35Z"
      type: Normal
    - message: The deployment archive is built and stored.
      reason: BuildSucceeded
      time: "2026-12-29T15:16:35Z"
      type: Normal
    lastCheckTime: "2026-12-29T15:16:35Z"
    observedGeneration: 1
    revision: trunk@25813726eaad
    source:
      content: d0d09c293fed160ca430d7e0cfd9b4ed3b4e851535eb3dc8fa194e902de96d80
      origin: https://gitea.test-bpxst.svc:3000/dev/hello.git@25813726eaaddb7411c4a10aba772b97395e75c6
      selection: 82ebf623b527e2e70cc88cf2
      sha256: 92c8a92d2af2f433413d22f11b6f9aad3423c6e89168f59ec4a904a37a4da8ab
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Ff40f9704-f492-4a4d-bc46-65834870cb4b
kind: List
metadata:
  resourceVersion: ""
