apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: GitSource
  metadata:
    creationTimestamp: "2027-01-02T11:23:26Z"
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
      time: "2027-01-02T11:23:26Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:archive:
            .: {}
            f:buildTime: {}
            f:commit: {}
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
      time: "2027-01-02T11:24:48Z"
    name: from-git
    namespace: test-released
    resourceVersion: "1339"
    uid: 16c4f329-18d9-4221-a0ad-44f0ba90fffd
  spec:
    environment: shell
    interval: 24h
    repository:
      authSecretRef:
        name: git-4mqn8
      url: https://gitea.test-8rzml.svc:3000/dev/hello.git
  status:
    archive:
      buildTime: "2027-01-02T11:23:26Z"
      commit: 4efb4aa8e920d72d61d18dd77ae87da355e7cfd1
      sha256: 083866d1c29110ebfe3ca83c9c39b13415117005e1d4a0419600e0a78a95c6f9
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F7a751846-0a2f-8b98-ae82-47888411ae12
    branch: trunk
    builder:
      available: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
      current: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    commit: 4efb4aa8e920d72d61d18dd77ae87da355e7cfd1
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:26Z"
      message: The archive was built from the current inputs.
      observedGeneration: 1
      reason: Current
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T11:23:26Z"
      message: The source is at trunk@4efb4aa8e920.
      observedGeneration: 1
      reason: Fetched
      status: "True"
      type: SourceReady
    - lastTransitionTime: "2027-01-02T11:23:26Z"
      message: The deployment archive is built and stored.
      observedGeneration: 1
      reason: BuildSucceeded
      status: "True"
      type: Built
    - lastTransitionTime: "2027-01-02T11:23:26Z"
      message: The archive was built from the current inputs.
      observedGeneration: 1
      reason: Current
      status: "True"
      type: UpToDate
    events:
    - message: Packed trunk@4efb4aa8e920.
      reason: SourceChanged
      time: "2027-01-02T11:23:26Z"
      type: Normal
    - message: The deployment archive is built and stored.
      reason: BuildSucceeded
      time: "2027-01-02T11:23:26Z"
      type: Normal
    lastCheckTime: "2027-01-02T11:24:48Z"
    observedGeneration: 1
    revision: trunk@4efb4aa8e920
    source:
      content: 2500e82daaaa5b831ffd7ff271ff07afe77a652168d6635b73df4da0c613ddad
      origin: https://gitea.test-8rzml.svc:3000/dev/hello.git@4efb4aa8e920d72d61d18dd77ae87da355e7cfd1
      selection: 6dc72077fae42de222ce4349
      sha256: 228abfa0995792b485efdd38b02e3d48899956981cb157601fa534ecacc161d9
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F95893c4e-fbe6-8285-826b-f5227ab9cf98
kind: List
metadata:
  resourceVersion: ""
