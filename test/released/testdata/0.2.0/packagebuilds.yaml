apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: built
      buildermgr.dev/package-uid: 09556cda-042e-4001-98bd-72fd4dd12232
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"09556cda-042e-4001-98bd-72fd4dd12232"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:queued: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:20Z"
    name: built-1-b49ec
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: built
      uid: 09556cda-042e-4001-98bd-72fd4dd12232
    resourceVersion: "662"
    uid: b257a475-2eb8-41b8-8207-51517b5ee003
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: built
    source: literal sha256:f314c6ee98804faaaefe6bb4d26237de85bd76179228a97f6b13b8f3068383a6
    trigger: Created
  status:
    archiveSHA256: b82c6f02211e96416aca36819b4d019a6a4cd7d7c5c00b699630087deb09604a
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F56aa5d73-9a4e-8772-9916-108c50832fb9
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:20Z"
    logTail: |
      built
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:20Z"
    timings:
      build: 5ms
      fetch: 2ms
      pack: 4ms
      queued: 2.948s
      total: 72ms
      upload: 3ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:26Z"
    generation: 1
    labels:
      buildermgr.dev/package: deployed
      buildermgr.dev/package-uid: 25a06a22-5911-412f-9c11-fbb6943c1a16
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"25a06a22-5911-412f-9c11-fbb6943c1a16"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:26Z"
    name: deployed-1-2349d
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: deployed
      uid: 25a06a22-5911-412f-9c11-fbb6943c1a16
    resourceVersion: "788"
    uid: b6d42ab5-8b48-412f-9a30-659fa1f5325f
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: deployed
    source: literal sha256:d69f08ef4b6a3168b628d16f2b340c7498a32406f2af9b9c05ca539f46927a4e
    trigger: Created
  status:
    archiveSHA256: 07d443de2908e264cea63b46f9510dd3445bb0a3b3a38133b0579f719d33254f
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F4ab06434-b380-888d-8838-7c0f1059bcbe
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:26Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:26Z"
    timings:
      build: 5ms
      fetch: 2ms
      pack: 5ms
      total: 64ms
      upload: 9ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:23Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed
      buildermgr.dev/package-uid: dbf6f3cf-5438-47ac-92d2-acb2b0945c9d
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"dbf6f3cf-5438-47ac-92d2-acb2b0945c9d"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:builderImage: {}
          f:completionTime: {}
          f:exitCode: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:total: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:23Z"
    name: failed-1-dc40e
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed
      uid: dbf6f3cf-5438-47ac-92d2-acb2b0945c9d
    resourceVersion: "730"
    uid: 6d14e582-1f2c-46b9-b23a-beea18c93d04
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed
    source: literal sha256:5044d5b63bf64ffe6a71ab8032701f21ee74f631076e939fff81c4b0de4a5bb5
    trigger: Created
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:23Z"
    exitCode: 3
    message: the build command exited with code 3 and printed nothing
    pod: test-released/shell-595-5b659655d6-99q54
    reason: CommandFailed
    result: Failed
    startTime: "2027-01-02T11:23:23Z"
    timings:
      build: 3ms
      fetch: 1ms
      total: 28ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:23Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-edit
      buildermgr.dev/package-uid: be7dce56-7396-4fe3-86ac-2b310397387d
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"be7dce56-7396-4fe3-86ac-2b310397387d"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:23Z"
    name: failed-edit-1-23dfb
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-edit
      uid: be7dce56-7396-4fe3-86ac-2b310397387d
    resourceVersion: "734"
    uid: 2dd1db7d-1cd9-4f86-9ed8-afc2154b1bc1
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed-edit
    source: literal sha256:cc8f792fb8a6e3387fa8476c951edd047fa0373cc75de223b5a758a9c5d89b15
    trigger: Created
  status:
    archiveSHA256: 559912f81ca0edd79523ad992ea0c7384b93c3c5f205b4c7c082b51d737eda11
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fab14975e-a236-8408-ab7b-2ff8b0ec1a1f
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:23Z"
    logTail: |
      failed-edit
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:23Z"
    timings:
      build: 3ms
      fetch: 2ms
      pack: 1ms
      total: 44ms
      upload: 4ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:23Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-edit
      buildermgr.dev/package-uid: be7dce56-7396-4fe3-86ac-2b310397387d
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"be7dce56-7396-4fe3-86ac-2b310397387d"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:builderImage: {}
          f:completionTime: {}
          f:exitCode: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:total: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:23Z"
    name: failed-edit-2-b0979
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-edit
      uid: be7dce56-7396-4fe3-86ac-2b310397387d
    resourceVersion: "740"
    uid: 490e2638-795c-4e7a-8f3e-4b61dca2a869
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: failed-edit
    source: literal sha256:853315f5ac1f76a12fb35f685cefd6a6de1563e1d5102b3210ea838736327c24
    trigger: Source
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:23Z"
    exitCode: 3
    logTail: |
      failed-edit
    message: 'the build command exited with code 3; its log ends with: failed-edit'
    pod: test-released/shell-595-5b659655d6-99q54
    reason: CommandFailed
    result: Failed
    startTime: "2027-01-02T11:23:23Z"
    timings:
      build: 3ms
      fetch: 1ms
      total: 36ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:24Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-serving
      buildermgr.dev/package-uid: 81ac94c0-c6a0-49e7-8aa0-678b93074906
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"81ac94c0-c6a0-49e7-8aa0-678b93074906"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:24Z"
    name: failed-serving-1-160d2
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-serving
      uid: 81ac94c0-c6a0-49e7-8aa0-678b93074906
    resourceVersion: "744"
    uid: 732ba41c-8816-4940-bc0b-834362795a59
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed-serving
    source: literal sha256:6492a039c042134342219bd7ed2978e5cc230b7638331bc2540413f2681c7dde
    trigger: Created
  status:
    archiveSHA256: 343fbd8478670a79addd8b023873637d43453babf33a9b36dfe57d31bdb9d34c
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F617617ee-ed7a-8417-98f1-60b8d4207805
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:24Z"
    logTail: |
      failed-serving
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:24Z"
    timings:
      build: 3ms
      fetch: 2ms
      pack: 0s
      total: 33ms
      upload: 3ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:24Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-serving
      buildermgr.dev/package-uid: 81ac94c0-c6a0-49e7-8aa0-678b93074906
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"81ac94c0-c6a0-49e7-8aa0-678b93074906"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:builderImage: {}
          f:completionTime: {}
          f:exitCode: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:total: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:24Z"
    name: failed-serving-2-8610f
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-serving
      uid: 81ac94c0-c6a0-49e7-8aa0-678b93074906
    resourceVersion: "750"
    uid: 53a3d126-8c7d-4043-99fa-aa1656aca06b
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: failed-serving
    source: literal sha256:5f10b63c306e3bfd9e98b3cb07a3f217c6d16e4fa970c70b82189a0bc5ab4472
    trigger: Source
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:24Z"
    exitCode: 3
    logTail: |
      failed-serving
    message: 'the build command exited with code 3; its log ends with: failed-serving'
    pod: test-released/shell-595-5b659655d6-99q54
    reason: CommandFailed
    result: Failed
    startTime: "2027-01-02T11:23:24Z"
    timings:
      build: 2ms
      fetch: 1ms
      total: 30ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:26Z"
    generation: 1
    labels:
      buildermgr.dev/package: from-git
      buildermgr.dev/package-uid: 1553058e-d2e0-4001-abeb-b59dc0441eaa
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"1553058e-d2e0-4001-abeb-b59dc0441eaa"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:commit: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:26Z"
    name: from-git-1-1e8cd
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: from-git
      uid: 1553058e-d2e0-4001-abeb-b59dc0441eaa
    resourceVersion: "780"
    uid: d38882df-1b8c-41b1-8766-4b7706bfd19d
  spec:
    attempt: 1
    command: sh build.sh
    commit: https://gitea.test-8rzml.svc:3000/dev/hello.git@4efb4aa8e920d72d61d18dd77ae87da355e7cfd1
    environment: shell
    package: from-git
    source: http://builder-manager-storage.builder-manager-system.svc/v1/archive
    trigger: Created
  status:
    archiveSHA256: 083866d1c29110ebfe3ca83c9c39b13415117005e1d4a0419600e0a78a95c6f9
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F7a751846-0a2f-8b98-ae82-47888411ae12
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:26Z"
    logTail: |
      from git
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:26Z"
    timings:
      build: 45ms
      fetch: 2ms
      pack: 2ms
      total: 119ms
      upload: 16ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:23Z"
    generation: 1
    labels:
      buildermgr.dev/package: kept-archive
      buildermgr.dev/package-uid: 39735c27-c550-4eb6-aa18-df8d76ade775
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"39735c27-c550-4eb6-aa18-df8d76ade775"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:23Z"
    name: kept-archive-1-95978
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: kept-archive
      uid: 39735c27-c550-4eb6-aa18-df8d76ade775
    resourceVersion: "723"
    uid: 8300436b-765e-4156-9348-20e5dbf345de
  spec:
    attempt: 1
    command: sh build.sh
    environment: jars
    package: kept-archive
    source: literal sha256:cb4d2fbdaeafb8239f4e75a6d035aece96564b57b003a70267cfd0c1780fae0d
    trigger: Created
  status:
    archiveSHA256: 915d8335c6764cb570d4b6acfaeb25d932eee8b29720c220051265908731ce70
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fc253990f-6d22-8e3f-a0fc-00e1e92ed680
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:23Z"
    message: The deployment archive is built and stored.
    pod: test-released/jars-596-69886d855c-zsxlq
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:23Z"
    timings:
      build: 3ms
      fetch: 3ms
      pack: 0s
      total: 38ms
      upload: 3ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: long-log
      buildermgr.dev/package-uid: 99fff284-3cae-4f9e-8e7e-26f5da043b03
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"99fff284-3cae-4f9e-8e7e-26f5da043b03"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:logURL: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:20Z"
    name: long-log-1-87fab
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: long-log
      uid: 99fff284-3cae-4f9e-8e7e-26f5da043b03
    resourceVersion: "676"
    uid: 68492e92-a7ed-47fe-ba4f-d4188c80a0fb
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: long-log
    source: literal sha256:5dfb9f272ec61fa4802be24c0b3f3e1644e16b4a4ef2089b6e5ed215419d00a1
    trigger: Created
  status:
    archiveSHA256: cfba45026487ca4fe99f7808f36a21354bb54c76e94d6810ae3580a48015160f
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F1d3c3869-6d41-8129-aecb-cacd895df8ce
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:20Z"
    logTail: |2

      2182
      2183
      2184
      2185
      2186
      2187
      2188
      2189
      2190
      2191
      2192
      2193
      2194
      2195
      2196
      2197
      2198
      2199
      2200
      2201
      2202
      2203
      2204
      2205
      2206
      2207
      2208
      2209
      2210
      2211
      2212
      2213
      2214
      2215
      2216
      2217
      2218
      2219
      2220
      2221
      2222
      2223
      2224
      2225
      2226
      2227
      2228
      2229
      2230
      2231
      2232
      2233
      2234
      2235
      2236
      2237
      2238
      2239
      2240
      2241
      2242
      2243
      2244
      2245
      2246
      2247
      2248
      2249
      2250
      2251
      2252
      2253
      2254
      2255
      2256
      2257
      2258
      2259
      2260
      2261
      2262
      2263
      2264
      2265
      2266
      2267
      2268
      2269
      2270
      2271
      2272
      2273
      2274
      2275
      2276
      2277
      2278
      2279
      2280
      2281
      2282
      2283
      2284
      2285
      2286
      2287
      2288
      2289
      2290
      2291
      2292
      2293
      2294
      2295
      2296
      2297
      2298
      2299
      2300
      2301
      2302
      2303
      2304
      2305
      2306
      2307
      2308
      2309
      2310
      2311
      2312
      2313
      2314
      2315
      2316
      2317
      2318
      2319
      2320
      2321
      2322
      2323
      2324
      2325
      2326
      2327
      2328
      2329
      2330
      2331
      2332
      2333
      2334
      2335
      2336
      2337
      2338
      2339
      2340
      2341
      2342
      2343
      2344
      2345
      2346
      2347
      2348
      2349
      2350
      2351
      2352
      2353
      2354
      2355
      2356
      2357
      2358
      2359
      2360
      2361
      2362
      2363
      2364
      2365
      2366
      2367
      2368
      2369
      2370
      2371
      2372
      2373
      2374
      2375
      2376
      2377
      2378
      2379
      2380
      2381
      2382
      2383
      2384
      2385
      2386
      2387
      2388
      2389
      2390
      2391
      2392
      2393
      2394
      2395
      2396
      2397
      2398
      2399
      2400
      2401
      2402
      2403
      2404
      2405
      2406
      2407
      2408
      2409
      2410
      2411
      2412
      2413
      2414
      2415
      2416
      2417
      2418
      2419
      2420
      2421
      2422
      2423
      2424
      2425
      2426
      2427
      2428
      2429
      2430
      2431
      2432
      2433
      2434
      2435
      2436
      2437
      2438
      2439
      2440
      2441
      2442
      2443
      2444
      2445
      2446
      2447
      2448
      2449
      2450
      2451
      2452
      2453
      2454
      2455
      2456
      2457
      2458
      2459
      2460
      2461
      2462
      2463
      2464
      2465
      2466
      2467
      2468
      2469
      2470
      2471
      2472
      2473
      2474
      2475
      2476
      2477
      2478
      2479
      2480
      2481
      2482
      2483
      2484
      2485
      2486
      2487
      2488
      2489
      2490
      2491
      2492
      2493
      2494
      2495
      2496
      2497
      2498
      2499
      2500
      2501
      2502
      2503
      2504
      2505
      2506
      2507
      2508
      2509
      2510
      2511
      2512
      2513
      2514
      2515
      2516
      2517
      2518
      2519
      2520
      2521
      2522
      2523
      2524
      2525
      2526
      2527
      2528
      2529
      2530
      2531
      2532
      2533
      2534
      2535
      2536
      2537
      2538
      2539
      2540
      2541
      2542
      2543
      2544
      2545
      2546
      2547
      2548
      2549
      2550
      2551
      2552
      2553
      2554
      2555
      2556
      2557
      2558
      2559
      2560
      2561
      2562
      2563
      2564
      2565
      2566
      2567
      2568
      2569
      2570
      2571
      2572
      2573
      2574
      2575
      2576
      2577
      2578
      2579
      2580
      2581
      2582
      2583
      2584
      2585
      2586
      2587
      2588
      2589
      2590
      2591
      2592
      2593
      2594
      2595
      2596
      2597
      2598
      2599
      2600
      2601
      2602
      2603
      2604
      2605
      2606
      2607
      2608
      2609
      2610
      2611
      2612
      2613
      2614
      2615
      2616
      2617
      2618
      2619
      2620
      2621
      2622
      2623
      2624
      2625
      2626
      2627
      2628
      2629
      2630
      2631
      2632
      2633
      2634
      2635
      2636
      2637
      2638
      2639
      2640
      2641
      2642
      2643
      2644
      2645
      2646
      2647
      2648
      2649
      2650
      2651
      2652
      2653
      2654
      2655
      2656
      2657
      2658
      2659
      2660
      2661
      2662
      2663
      2664
      2665
      2666
      2667
      2668
      2669
      2670
      2671
      2672
      2673
      2674
      2675
      2676
      2677
      2678
      2679
      2680
      2681
      2682
      2683
      2684
      2685
      2686
      2687
      2688
      2689
      2690
      2691
      2692
      2693
      2694
      2695
      2696
      2697
      2698
      2699
      2700
      2701
      2702
      2703
      2704
      2705
      2706
      2707
      2708
      2709
      2710
      2711
      2712
      2713
      2714
      2715
      2716
      2717
      2718
      2719
      2720
      2721
      2722
      2723
      2724
      2725
      2726
      2727
      2728
      2729
      2730
      2731
      2732
      2733
      2734
      2735
      2736
      2737
      2738
      2739
      2740
      2741
      2742
      2743
      2744
      2745
      2746
      2747
      2748
      2749
      2750
      2751
      2752
      2753
      2754
      2755
      2756
      2757
      2758
      2759
      2760
      2761
      2762
      2763
      2764
      2765
      2766
      2767
      2768
      2769
      2770
      2771
      2772
      2773
      2774
      2775
      2776
      2777
      2778
      2779
      2780
      2781
      2782
      2783
      2784
      2785
      2786
      2787
      2788
      2789
      2790
      2791
      2792
      2793
      2794
      2795
      2796
      2797
      2798
      2799
      2800
      2801
      2802
      2803
      2804
      2805
      2806
      2807
      2808
      2809
      2810
      2811
      2812
      2813
      2814
      2815
      2816
      2817
      2818
      2819
      2820
      2821
      2822
      2823
      2824
      2825
      2826
      2827
      2828
      2829
      2830
      2831
      2832
      2833
      2834
      2835
      2836
      2837
      2838
      2839
      2840
      2841
      2842
      2843
      2844
      2845
      2846
      2847
      2848
      2849
      2850
      2851
      2852
      2853
      2854
      2855
      2856
      2857
      2858
      2859
      2860
      2861
      2862
      2863
      2864
      2865
      2866
      2867
      2868
      2869
      2870
      2871
      2872
      2873
      2874
      2875
      2876
      2877
      2878
      2879
      2880
      2881
      2882
      2883
      2884
      2885
      2886
      2887
      2888
      2889
      2890
      2891
      2892
      2893
      2894
      2895
      2896
      2897
      2898
      2899
      2900
      2901
      2902
      2903
      2904
      2905
      2906
      2907
      2908
      2909
      2910
      2911
      2912
      2913
      2914
      2915
      2916
      2917
      2918
      2919
      2920
      2921
      2922
      2923
      2924
      2925
      2926
      2927
      2928
      2929
      2930
      2931
      2932
      2933
      2934
      2935
      2936
      2937
      2938
      2939
      2940
      2941
      2942
      2943
      2944
      2945
      2946
      2947
      2948
      2949
      2950
      2951
      2952
      2953
      2954
      2955
      2956
      2957
      2958
      2959
      2960
      2961
      2962
      2963
      2964
      2965
      2966
      2967
      2968
      2969
      2970
      2971
      2972
      2973
      2974
      2975
      2976
      2977
      2978
      2979
      2980
      2981
      2982
      2983
      2984
      2985
      2986
      2987
      2988
      2989
      2990
      2991
      2992
      2993
      2994
      2995
      2996
      2997
      2998
      2999
      3000
    logURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F0874a4aa-041d-8b82-92af-ddc7fa09f325
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:20Z"
    timings:
      build: 8ms
      fetch: 4ms
      pack: 4ms
      total: 98ms
      upload: 8ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:21Z"
    generation: 1
    labels:
      buildermgr.dev/package: rebuilt
      buildermgr.dev/package-uid: 18e22266-465e-4ad7-b477-ea3bef92746d
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"18e22266-465e-4ad7-b477-ea3bef92746d"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:21Z"
    name: rebuilt-1-35009
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rebuilt
      uid: 18e22266-465e-4ad7-b477-ea3bef92746d
    resourceVersion: "683"
    uid: acda1fe5-3a95-489c-a803-f4f4799cf7eb
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: rebuilt
    source: literal sha256:04b0cd0063a2a0e465440e943b3855a9aa5413200feaad20595c954c547ca096
    trigger: Created
  status:
    archiveSHA256: 59f9866162ccb436821c6bdcb7979c481ba5d351a326b86f1addda916ebec7d9
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F8cdeefea-a541-8f45-8ec9-051663a2d075
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:21Z"
    logTail: |
      first rebuilt
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:21Z"
    timings:
      build: 5ms
      fetch: 3ms
      pack: 1ms
      total: 33ms
      upload: 2ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:21Z"
    generation: 1
    labels:
      buildermgr.dev/package: rebuilt
      buildermgr.dev/package-uid: 18e22266-465e-4ad7-b477-ea3bef92746d
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"18e22266-465e-4ad7-b477-ea3bef92746d"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:21Z"
    name: rebuilt-2-c38dd
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rebuilt
      uid: 18e22266-465e-4ad7-b477-ea3bef92746d
    resourceVersion: "694"
    uid: 1f788eed-dd4b-45f9-bc40-3e337917f626
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: rebuilt
    source: literal sha256:59c9e6c0aab83f21e8b4cc8c8435ac61b446fb0441243216a5f06ddfa285ecdf
    trigger: Source
  status:
    archiveSHA256: f7b3106d8fcbe88200f068a2dca5012e255e0abeeed1e99cb9742833ad72021b
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F8cdeefea-d03b-832d-8054-0a33a0f82b5a
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:21Z"
    logTail: |
      second rebuilt
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:21Z"
    timings:
      build: 3ms
      fetch: 2ms
      pack: 0s
      total: 56ms
      upload: 8ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: reused
      buildermgr.dev/package-uid: b203fdb1-b4ee-41d9-9711-93574c539cdf
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"b203fdb1-b4ee-41d9-9711-93574c539cdf"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:reusedFrom: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:fetch: {}
            f:total: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:20Z"
    name: reused-1-9a5ac
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: reused
      uid: b203fdb1-b4ee-41d9-9711-93574c539cdf
    resourceVersion: "669"
    uid: c14f4035-c865-4a0a-82fa-ca74cd3fd50c
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: reused
    source: literal sha256:f314c6ee98804faaaefe6bb4d26237de85bd76179228a97f6b13b8f3068383a6
    trigger: Created
  status:
    archiveSHA256: b82c6f02211e96416aca36819b4d019a6a4cd7d7c5c00b699630087deb09604a
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F56aa5d73-9a4e-8772-9916-108c50832fb9
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:20Z"
    logTail: |
      The command was not run again: this is the result of Package "built", which has the same inputs.
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    reusedFrom: built
    startTime: "2027-01-02T11:23:20Z"
    timings:
      fetch: 1ms
      total: 30ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:21Z"
    generation: 1
    labels:
      buildermgr.dev/package: rolled-back
      buildermgr.dev/package-uid: 2ceed9c4-e136-40c8-b175-618143e40d8e
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"2ceed9c4-e136-40c8-b175-618143e40d8e"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:21Z"
    name: rolled-back-1-96627
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rolled-back
      uid: 2ceed9c4-e136-40c8-b175-618143e40d8e
    resourceVersion: "704"
    uid: bbcc0847-97e0-4675-bdf3-b9172dc46e3e
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: rolled-back
    source: literal sha256:85c16b86cf4b1691012ea073cb52d60e134dc6967c87e5cfcd1f34e52db385a9
    trigger: Created
  status:
    archiveSHA256: effb69ec959ea03565d44848a25965f341cd8a54cf949c7c2a431ad1d44f0670
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F1fe9c16b-277e-8943-801d-ffba8dca17e4
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:21Z"
    logTail: |
      first rolled-back
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:21Z"
    timings:
      build: 4ms
      fetch: 6ms
      pack: 1ms
      total: 40ms
      upload: 3ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:21Z"
    generation: 1
    labels:
      buildermgr.dev/package: rolled-back
      buildermgr.dev/package-uid: 2ceed9c4-e136-40c8-b175-618143e40d8e
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"2ceed9c4-e136-40c8-b175-618143e40d8e"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:21Z"
    name: rolled-back-2-47077
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rolled-back
      uid: 2ceed9c4-e136-40c8-b175-618143e40d8e
    resourceVersion: "709"
    uid: 96b953dd-da3e-4f55-bb34-7ab2b367ae88
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: rolled-back
    source: literal sha256:94262c9efbe2ed21918f720b3b001d995783a74ccf0acbbb97f2d833cc0a73e7
    trigger: Source
  status:
    archiveSHA256: 0dcda9e1ccf2d136b5aa56b68f0b21addebe3d58e7e706ccdd9bc7d8a6c8ce10
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F1fe9c16b-113d-8d26-871b-3d837ab6e077
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:21Z"
    logTail: |
      second rolled-back
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:21Z"
    timings:
      build: 3ms
      fetch: 1ms
      pack: 0s
      total: 40ms
      upload: 2ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:24:16Z"
    generation: 1
    labels:
      buildermgr.dev/package: running
      buildermgr.dev/package-uid: cfc4b208-2f18-43b3-b77c-4633c227b671
      buildermgr.dev/running: "true"
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
            f:buildermgr.dev/running: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"cfc4b208-2f18-43b3-b77c-4633c227b671"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:builderImage: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:24:16Z"
    name: running-1-61382
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: running
      uid: cfc4b208-2f18-43b3-b77c-4633c227b671
    resourceVersion: "1117"
    uid: cae1cca3-edf6-475a-b10e-0ab8bd1cd402
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: running
    source: literal sha256:00d878e2c59796705e632dbc64443b53c062e7a73acee7038a88cb6cc8bfb769
    trigger: Created
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildRunning
    result: Running
    startTime: "2027-01-02T11:24:14Z"
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2027-01-02T11:23:22Z"
    generation: 1
    labels:
      buildermgr.dev/package: stored-source
      buildermgr.dev/package-uid: ff94f918-6e2d-42f3-95ca-d6de7bf4e1fa
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            .: {}
            f:buildermgr.dev/package: {}
            f:buildermgr.dev/package-uid: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"ff94f918-6e2d-42f3-95ca-d6de7bf4e1fa"}: {}
        f:spec:
          .: {}
          f:attempt: {}
          f:command: {}
          f:environment: {}
          f:package: {}
          f:source: {}
          f:trigger: {}
        f:status:
          .: {}
          f:archiveSHA256: {}
          f:archiveURL: {}
          f:builderImage: {}
          f:completionTime: {}
          f:logTail: {}
          f:message: {}
          f:pod: {}
          f:reason: {}
          f:result: {}
          f:startTime: {}
          f:timings:
            .: {}
            f:build: {}
            f:fetch: {}
            f:pack: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:22Z"
    name: stored-source-1-ad544
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: stored-source
      uid: ff94f918-6e2d-42f3-95ca-d6de7bf4e1fa
    resourceVersion: "718"
    uid: 45249a1a-290d-4d62-9471-986661a284f5
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: stored-source
    source: http://builder-manager-storage.builder-manager-system.svc/v1/archive
    trigger: Created
  status:
    archiveSHA256: 19134da08f84533070be51b4c2e41c218f76b6294f2aee0a19c5eaafac076eb8
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fbc6194ee-6bbf-8915-97e5-211391572547
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2027-01-02T11:23:22Z"
    logTail: |
      stored
    message: The deployment archive is built and stored.
    pod: test-released/shell-595-5b659655d6-99q54
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2027-01-02T11:23:22Z"
    timings:
      build: 4ms
      fetch: 3ms
      pack: 1ms
      total: 40ms
      upload: 2ms
kind: List
metadata:
  resourceVersion: ""
