apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:18Z"
    generation: 1
    labels:
      buildermgr.dev/package: built
      buildermgr.dev/package-uid: 9eb722c1-6092-4a06-9346-e5d20199c330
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
            k:{"uid":"9eb722c1-6092-4a06-9346-e5d20199c330"}: {}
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
            f:queued: {}
            f:total: {}
            f:upload: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:18Z"
    name: built-1-d0a74
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: built
      uid: 9eb722c1-6092-4a06-9346-e5d20199c330
    resourceVersion: "483"
    uid: 1b1189a1-f58d-48c2-8714-7ffa9a1f0442
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: built
    source: literal sha256:90b475ea298093f8d6fb695f889daa8c2f0bb8ce07ebc904c22f8ada8e48b237
    trigger: Created
  status:
    archiveSHA256: 60ecf3ec857dce2aae9d61201980b3a324b2eeb7d0aa1b236af1090be71213ec
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa204d4e7-1a42-42c9-b90f-14c0b4429559
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:18Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:18Z"
    timings:
      build: 34ms
      fetch: 5ms
      pack: 0s
      queued: 4.087s
      total: 172ms
      upload: 3ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed
      buildermgr.dev/package-uid: 136a13d2-ad16-4268-9e61-abfebd2026c1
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
            k:{"uid":"136a13d2-ad16-4268-9e61-abfebd2026c1"}: {}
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
      time: "2026-12-29T15:16:20Z"
    name: failed-1-8343d
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed
      uid: 136a13d2-ad16-4268-9e61-abfebd2026c1
    resourceVersion: "551"
    uid: adbb8089-6e46-4625-8993-9b5d6e81d8fc
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed
    source: literal sha256:c223adfc8b16c21b05c66f466a953c234e32131c033f6c414102e1ed229218c8
    trigger: Created
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:20Z"
    exitCode: 5
    message: the build command exited with code 5 and printed nothing
    pod: test-released/shell-411-86d58445cc-797ml
    reason: CommandFailed
    result: Failed
    startTime: "2026-12-29T15:16:20Z"
    timings:
      build: 64ms
      fetch: 10ms
      total: 118ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-edit
      buildermgr.dev/package-uid: 2d603d7b-fecb-4c9c-93cd-d0b70bbaacba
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
            k:{"uid":"2d603d7b-fecb-4c9c-93cd-d0b70bbaacba"}: {}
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
      time: "2026-12-29T15:16:20Z"
    name: failed-edit-1-da86e
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-edit
      uid: 2d603d7b-fecb-4c9c-93cd-d0b70bbaacba
    resourceVersion: "531"
    uid: f854df19-d6b4-4d72-8ff4-264e4ffb6faf
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed-edit
    source: literal sha256:b8924c4e514650fb72e68caf38222f15b8b9defa0214d303b0c91a0c3079e91a
    trigger: Created
  status:
    archiveSHA256: c21416cc6380584d949655bfbd7569f7a0c0199703a5eeca5f82d4c7e9181784
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fb654c11b-073e-48da-8fd6-d1720038f8db
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:20Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:20Z"
    timings:
      build: 11ms
      fetch: 21ms
      pack: 0s
      total: 116ms
      upload: 2ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-edit
      buildermgr.dev/package-uid: 2d603d7b-fecb-4c9c-93cd-d0b70bbaacba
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
            k:{"uid":"2d603d7b-fecb-4c9c-93cd-d0b70bbaacba"}: {}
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
      time: "2026-12-29T15:16:20Z"
    name: failed-edit-2-813dd
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-edit
      uid: 2d603d7b-fecb-4c9c-93cd-d0b70bbaacba
    resourceVersion: "543"
    uid: b03180d9-b882-47c6-a8e0-446fc1262749
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: failed-edit
    source: literal sha256:6940aa72739bc0a56c5f6b3945487f7487cf9980733bdddf4e867f48f197f9b5
    trigger: Source
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:20Z"
    exitCode: 4
    message: the build command exited with code 4 and printed nothing
    pod: test-released/shell-411-86d58445cc-797ml
    reason: CommandFailed
    result: Failed
    startTime: "2026-12-29T15:16:20Z"
    timings:
      build: 30ms
      fetch: 7ms
      total: 139ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-serving
      buildermgr.dev/package-uid: 51bef358-04bd-4b9a-bef0-cd0aa1a48e03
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
            k:{"uid":"51bef358-04bd-4b9a-bef0-cd0aa1a48e03"}: {}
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
      time: "2026-12-29T15:16:19Z"
    name: failed-serving-1-a3185
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-serving
      uid: 51bef358-04bd-4b9a-bef0-cd0aa1a48e03
    resourceVersion: "521"
    uid: 4a440768-c82a-436e-9d5d-d12e99071f1a
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: failed-serving
    source: literal sha256:cb0418f164e116f74b0a7c640a5762df17b83c085d458a84b3c51693d4517e9d
    trigger: Created
  status:
    archiveSHA256: 31c8228896a75fca763682777375feec430cc882d7726552ce244a04f95e34fe
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa0e81567-ac57-48d7-97e2-8fc93473a1f1
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:19Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:19Z"
    timings:
      build: 11ms
      fetch: 8ms
      pack: 10ms
      total: 87ms
      upload: 4ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    labels:
      buildermgr.dev/package: failed-serving
      buildermgr.dev/package-uid: 51bef358-04bd-4b9a-bef0-cd0aa1a48e03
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
            k:{"uid":"51bef358-04bd-4b9a-bef0-cd0aa1a48e03"}: {}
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
      time: "2026-12-29T15:16:20Z"
    name: failed-serving-2-d0803
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: failed-serving
      uid: 51bef358-04bd-4b9a-bef0-cd0aa1a48e03
    resourceVersion: "530"
    uid: 9d1f0b2d-e48f-446b-946f-3c3931370466
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: failed-serving
    source: literal sha256:c6bd7fb09b307b9c14e6ab1d070e1c5db8a76654160e206eb911f5f1b5a84157
    trigger: Source
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:20Z"
    exitCode: 3
    message: the build command exited with code 3 and printed nothing
    pod: test-released/shell-411-86d58445cc-797ml
    reason: CommandFailed
    result: Failed
    startTime: "2026-12-29T15:16:20Z"
    timings:
      build: 6ms
      fetch: 9ms
      total: 132ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:35Z"
    generation: 1
    labels:
      buildermgr.dev/package: from-git
      buildermgr.dev/package-uid: 06146d93-8594-430a-b8c0-7b6a8f55a3a7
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
            k:{"uid":"06146d93-8594-430a-b8c0-7b6a8f55a3a7"}: {}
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
      time: "2026-12-29T15:16:35Z"
    name: from-git-1-b7a1e
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: from-git
      uid: 06146d93-8594-430a-b8c0-7b6a8f55a3a7
    resourceVersion: "605"
    uid: a69f601b-5b80-4460-908f-2cf399e4baf2
  spec:
    attempt: 1
    command: sh build.sh
    commit: https://gitea.test-bpxst.svc:3000/dev/hello.git@25813726eaaddb7411c4a10aba772b97395e75c6
    environment: shell
    package: from-git
    source: http://builder-manager-storage.builder-manager-system.svc/v1/archive
    trigger: Created
  status:
    archiveSHA256: 5c68e8fad152e42489aa240050470aeb840ad112cc483fc9d0998b3953b2a5e6
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa617bab5-9a6c-4cbd-bbe6-23185ab99da7
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:35Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:35Z"
    timings:
      build: 40ms
      fetch: 12ms
      pack: 1ms
      total: 137ms
      upload: 9ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 1
    labels:
      buildermgr.dev/package: kept-archive
      buildermgr.dev/package-uid: 28d24257-15ec-495b-9457-e0ee4b7c500d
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
            k:{"uid":"28d24257-15ec-495b-9457-e0ee4b7c500d"}: {}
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
      time: "2026-12-29T15:16:19Z"
    name: kept-archive-1-0701c
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: kept-archive
      uid: 28d24257-15ec-495b-9457-e0ee4b7c500d
    resourceVersion: "517"
    uid: 80190acd-0e33-4b99-822f-d71e54492dc0
  spec:
    attempt: 1
    command: sh build.sh
    environment: jars
    package: kept-archive
    source: literal sha256:9aa2b88566073ff6be49293d2ba91c24907e41fe5438d86946f3a95659827cc3
    trigger: Created
  status:
    archiveSHA256: fb8ce05502991565de98e3e21d9ab98151c1cd1715b14a3f7c349cba300cb2b9
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F04e6df94-9b6c-4e71-a35e-f94e6d7eb86f
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:19Z"
    message: The deployment archive is built and stored.
    pod: test-released/jars-412-55f6dcf96c-w758q
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:19Z"
    timings:
      build: 30ms
      fetch: 6ms
      pack: 0s
      total: 126ms
      upload: 7ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:18Z"
    generation: 1
    labels:
      buildermgr.dev/package: rebuilt
      buildermgr.dev/package-uid: a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f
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
            k:{"uid":"a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f"}: {}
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
      time: "2026-12-29T15:16:18Z"
    name: rebuilt-1-5a251
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rebuilt
      uid: a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f
    resourceVersion: "492"
    uid: 65ebdb6a-b39a-4823-8bea-7c87371a8912
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: rebuilt
    source: literal sha256:c8674950143fc2d515886ee120eaecef9589237988e4627fc366a4e57c7da531
    trigger: Created
  status:
    archiveSHA256: dce2e694b5d162d1f7cadf6c0f89a7a72a137d0761036f74ae8552a6d7fef29a
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa736fdf5-31a0-4651-b750-d06e17c001e6
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:18Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:18Z"
    timings:
      build: 39ms
      fetch: 32ms
      pack: 0s
      total: 153ms
      upload: 16ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:18Z"
    generation: 1
    labels:
      buildermgr.dev/package: rebuilt
      buildermgr.dev/package-uid: a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f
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
            k:{"uid":"a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f"}: {}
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
      time: "2026-12-29T15:16:18Z"
    name: rebuilt-2-09e8b
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: rebuilt
      uid: a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f
    resourceVersion: "497"
    uid: 79cf063a-da59-4081-af71-d19ac48364c0
  spec:
    attempt: 2
    command: sh build.sh
    environment: shell
    package: rebuilt
    source: literal sha256:3af1d48dd0a3f6038524405026416527aadf590157ac68d782a1f6afa71e9e05
    trigger: Source
  status:
    archiveSHA256: 3511a744e8b729dc3dacd6d84326ee60723aa4749a41be7c7b24fab281fcaa1d
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F2a676afd-16b8-4dfa-9e25-7bd3717115d8
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:18Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:18Z"
    timings:
      build: 6ms
      fetch: 1ms
      pack: 0s
      total: 76ms
      upload: 6ms
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:22Z"
    generation: 1
    labels:
      buildermgr.dev/package: running
      buildermgr.dev/package-uid: 7fc7b45d-065f-4a24-b037-35697dd4ce91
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
            k:{"uid":"7fc7b45d-065f-4a24-b037-35697dd4ce91"}: {}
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
      time: "2026-12-29T15:16:22Z"
    name: running-1-8b4a7
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: running
      uid: 7fc7b45d-065f-4a24-b037-35697dd4ce91
    resourceVersion: "566"
    uid: 0985325a-da38-46ee-a49d-8ca6e7f4cbe6
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: running
    source: literal sha256:b1fbe4fa18320ccab79a8a0a16147a61e1ebbd2abb1d7ebf7faf6a6b09341707
    trigger: Created
  status:
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildRunning
    result: Running
    startTime: "2026-12-29T15:16:20Z"
- apiVersion: buildermgr.dev/v1alpha1
  kind: PackageBuild
  metadata:
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 1
    labels:
      buildermgr.dev/package: stored-source
      buildermgr.dev/package-uid: 64b7813d-4122-4da9-990e-4c3dbee22d3c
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
            k:{"uid":"64b7813d-4122-4da9-990e-4c3dbee22d3c"}: {}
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
      time: "2026-12-29T15:16:19Z"
    name: stored-source-1-73b05
    namespace: test-released
    ownerReferences:
    - apiVersion: fission.io/v1
      controller: true
      kind: Package
      name: stored-source
      uid: 64b7813d-4122-4da9-990e-4c3dbee22d3c
    resourceVersion: "501"
    uid: 30f6e63f-ffea-4315-adb1-29ab2f8b1897
  spec:
    attempt: 1
    command: sh build.sh
    environment: shell
    package: stored-source
    source: http://builder-manager-storage.builder-manager-system.svc/v1/archive
    trigger: Created
  status:
    archiveSHA256: a8197dab9495cf69ae28185ae2899a9e1158cf9e0233ccd5b99bddc59c1780c9
    archiveURL: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Ffd1eca9d-d1a8-42d6-9366-9340c742c67b
    builderImage: localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b
    completionTime: "2026-12-29T15:16:19Z"
    message: The deployment archive is built and stored.
    pod: test-released/shell-411-86d58445cc-797ml
    reason: BuildSucceeded
    result: Succeeded
    startTime: "2026-12-29T15:16:19Z"
    timings:
      build: 11ms
      fetch: 6ms
      pack: 0s
      total: 78ms
      upload: 5ms
kind: List
metadata:
  resourceVersion: ""
