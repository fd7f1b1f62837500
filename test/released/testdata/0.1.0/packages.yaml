apiVersion: v1
items:
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:14Z"
    generation: 2
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:14Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:18Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:18Z"
    name: built
    namespace: test-released
    resourceVersion: "482"
    uid: 9eb722c1-6092-4a06-9346-e5d20199c330
  spec:
    deployment:
      checksum:
        sum: 60ecf3ec857dce2aae9d61201980b3a324b2eeb7d0aa1b236af1090be71213ec
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa204d4e7-1a42-42c9-b90f-14c0b4429559
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIiqVGYiAAAAHwAAAFBLAwQUAAgACAAAAAAAAAAAAAAAAAAAAAAABwAAAHZlcnNpb25KKs3MKQEEAAD//1BLBwi/4hegCwAAAAUAAABQSwECFAAUAAgACAAAAAAAiKpUZiIAAAAfAAAACAAAAAAAAAAAAAAAAAAAAAAAYnVpbGQuc2hQSwECFAAUAAgACAAAAAAAv+IXoAsAAAAFAAAABwAAAAAAAAAAAAAAAABYAAAAdmVyc2lvblBLBQYAAAAAAgACAGsAAACYAAAAAAA=
      type: literal
  status:
    buildlog: ""
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:14Z"
      message: '{"v":1,"phase":"Succeeded","key":{"source":"c7284c8e275cd2e876376eb4","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:14.071Z","started":"2026-12-29T15:16:18.158Z","ended":"2026-12-29T15:16:18.275Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa204d4e7-1a42-42c9-b90f-14c0b4429559","checksum":{"type":"sha256","sum":"60ecf3ec857dce2aae9d61201980b3a324b2eeb7d0aa1b236af1090be71213ec"}},"key":{"source":"c7284c8e275cd2e876376eb4","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:67982f57d616f18c26905de77629e29923dc30a6e1a3f03b4ebf25b701cda0b5"}}'
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The archive was built from the current inputs.
      observedGeneration: 2
      reason: Current
      status: "True"
      type: UpToDate
    contentHash: sha256:af268aac4d8a44414bb9ad779790ed14366c15587f9439264bcfc39e66cbf550
    lastUpdateTimestamp: "2026-12-29T15:16:18Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: failed
    namespace: test-released
    resourceVersion: "550"
    uid: 136a13d2-ad16-4268-9e61-abfebd2026c1
  spec:
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKrcgsUTDlAgQAAP//UEsHCC98RakNAAAABwAAAFBLAQIUABQACAAIAAAAAAAvfEWpDQAAAAcAAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLBQYAAAAAAQABADYAAABDAAAAAAA=
      type: literal
  status:
    buildlog: |
      the build command exited with code 5 and printed nothing
    buildstatus: failed
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 5 and printed nothing
      observedGeneration: 1
      reason: BuildFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 5 and printed nothing
      observedGeneration: 1
      reason: BuildFailed
      status: "False"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 5 and printed nothing
      observedGeneration: 1
      reason: CommandFailed
      status: "False"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Failed","key":{"source":"d9fd1ebb20a026620b13d02b","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:20.49Z","started":"2026-12-29T15:16:20.49Z","ended":"2026-12-29T15:16:20.589Z"}'
      observedGeneration: 1
      reason: Failed
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 5 and printed nothing
      observedGeneration: 1
      reason: CommandFailed
      status: "False"
      type: UpToDate
    contentHash: sha256:b02fc628423420dd6dae7f4014e79bccae97297aab8c4db4acf3956ebbb52994
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 3
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: failed-edit
    namespace: test-released
    resourceVersion: "540"
    uid: 2d603d7b-fecb-4c9c-93cd-d0b70bbaacba
  spec:
    deployment:
      checksum:
        sum: c21416cc6380584d949655bfbd7569f7a0c0199703a5eeca5f82d4c7e9181784
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fb654c11b-073e-48da-8fd6-d1720038f8db
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKrcgsUTDhAgQAAP//UEsHCG5NXrANAAAABwAAAFBLAQIUABQACAAIAAAAAABuTV6wDQAAAAcAAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLBQYAAAAAAQABADYAAABDAAAAAAA=
      type: literal
  status:
    buildlog: |
      the build command exited with code 4 and printed nothing
    buildstatus: failed
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 4 and printed nothing
      observedGeneration: 3
      reason: BuildFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 4 and printed nothing
      observedGeneration: 3
      reason: BuildFailed
      status: "False"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 4 and printed nothing
      observedGeneration: 3
      reason: CommandFailed
      status: "False"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Failed","key":{"source":"f142852e473f5c03427254cf","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Source","attempt":2,"expectsPending":true,"requested":"2026-12-29T15:16:20.357Z","started":"2026-12-29T15:16:20.357Z","ended":"2026-12-29T15:16:20.437Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fb654c11b-073e-48da-8fd6-d1720038f8db","checksum":{"type":"sha256","sum":"c21416cc6380584d949655bfbd7569f7a0c0199703a5eeca5f82d4c7e9181784"}},"key":{"source":"ff3a314db0723ac1e9ca606d","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:80e914d6293ade4dead67cb308003d41bb700f6853056680318b4ada00eb3718"}}'
      observedGeneration: 3
      reason: Failed
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 4 and printed nothing
      observedGeneration: 3
      reason: CommandFailed
      status: "False"
      type: UpToDate
    contentHash: sha256:1568eb97f4cdcc4e95e2df38f8d85a2da812beb21831dca6c3f3b5bc9285bb9f
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    annotations:
      buildermgr.dev/keep-serving: "true"
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 3
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:buildermgr.dev/keep-serving: {}
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    name: failed-serving
    namespace: test-released
    resourceVersion: "527"
    uid: 51bef358-04bd-4b9a-bef0-cd0aa1a48e03
  spec:
    deployment:
      checksum:
        sum: 31c8228896a75fca763682777375feec430cc882d7726552ce244a04f95e34fe
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa0e81567-ac57-48d7-97e2-8fc93473a1f1
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKrcgsUTDmAgQAAP//UEsHCKnbH/8NAAAABwAAAFBLAQIUABQACAAIAAAAAACp2x//DQAAAAcAAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLBQYAAAAAAQABADYAAABDAAAAAAA=
      type: literal
  status:
    buildlog: |
      the build command exited with code 3 and printed nothing
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The last good archive is in place. See the UpToDate condition.
      observedGeneration: 3
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The last good archive is in place. See the UpToDate condition.
      observedGeneration: 3
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 3 and printed nothing
      observedGeneration: 3
      reason: CommandFailed
      status: "False"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: '{"v":1,"phase":"Failed","key":{"source":"d684061148cd611f475abea5","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Source","attempt":2,"serving":true,"expectsPending":true,"requested":"2026-12-29T15:16:20.012Z","started":"2026-12-29T15:16:20.012Z","ended":"2026-12-29T15:16:20.109Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa0e81567-ac57-48d7-97e2-8fc93473a1f1","checksum":{"type":"sha256","sum":"31c8228896a75fca763682777375feec430cc882d7726552ce244a04f95e34fe"}},"key":{"source":"fa2cedfb24b770e6be5ee8b4","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:8402196933e8de6163733123a21c1ff7e084b3988c676b7befafb9547f5241a8"}}'
      observedGeneration: 3
      reason: Failed
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: the build command exited with code 3 and printed nothing
      observedGeneration: 3
      reason: CommandFailed
      status: "False"
      type: UpToDate
    contentHash: sha256:a4f0dcb9f00d005866399384e86b309cc55e1aa354a3bd3a099f0e650d562487
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    annotations:
      buildermgr.dev/commit: https://gitea.test-bpxst.svc:3000/dev/hello.git@25813726eaaddb7411c4a10aba772b97395e75c6
      buildermgr.dev/keep-serving: "true"
    creationTimestamp: "2026-12-29T15:16:35Z"
    generation: 2
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:35Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:35Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:buildermgr.dev/commit: {}
            f:buildermgr.dev/keep-serving: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"c6add70f-9fd8-46e3-8c9d-b1fb3baeefc3"}: {}
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager-git
      operation: Update
      time: "2026-12-29T15:16:35Z"
    name: from-git
    namespace: test-released
    ownerReferences:
    - apiVersion: buildermgr.dev/v1alpha1
      controller: true
      kind: GitSource
      name: from-git
      uid: c6add70f-9fd8-46e3-8c9d-b1fb3baeefc3
    resourceVersion: "603"
    uid: 06146d93-8594-430a-b8c0-7b6a8f55a3a7
  spec:
    deployment:
      checksum:
        sum: 5c68e8fad152e42489aa240050470aeb840ad112cc483fc9d0998b3953b2a5e6
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa617bab5-9a6c-4cbd-bbe6-23185ab99da7
    environment:
      name: shell
      namespace: test-released
    source:
      checksum:
        sum: 92c8a92d2af2f433413d22f11b6f9aad3423c6e89168f59ec4a904a37a4da8ab
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Ff40f9704-f492-4a4d-bc46-65834870cb4b
  status:
    buildlog: ""
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: '{"v":1,"phase":"Succeeded","key":{"source":"a385843a2dc75f6db5c835b0","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:35.033Z","started":"2026-12-29T15:16:35.033Z","ended":"2026-12-29T15:16:35.117Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fa617bab5-9a6c-4cbd-bbe6-23185ab99da7","checksum":{"type":"sha256","sum":"5c68e8fad152e42489aa240050470aeb840ad112cc483fc9d0998b3953b2a5e6"}},"key":{"source":"a385843a2dc75f6db5c835b0","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:db85296decf78c521cd728a7683b57893ce13c72e4e199abce0443b82c01d151"}}'
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:35Z"
      message: The archive was built from the current inputs.
      observedGeneration: 2
      reason: Current
      status: "True"
      type: UpToDate
    contentHash: sha256:c10132c09bb1934898b4786e4bf1afadb739f49cc6b0ae7688b1470baec02d13
    lastUpdateTimestamp: "2026-12-29T15:16:35Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 2
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:19Z"
    name: kept-archive
    namespace: test-released
    resourceVersion: "516"
    uid: 28d24257-15ec-495b-9457-e0ee4b7c500d
  spec:
    deployment:
      checksum:
        sum: fb8ce05502991565de98e3e21d9ab98151c1cd1715b14a3f7c349cba300cb2b9
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F04e6df94-9b6c-4e71-a35e-f94e6d7eb86f
    environment:
      name: jars
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKTc7IV8hKLFKwU1BScXEN8PGPjA/wdlfiAgQAAP//UEsHCO5MXfofAAAAGQAAAFBLAQIUABQACAAIAAAAAADuTF36HwAAABkAAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLBQYAAAAAAQABADYAAABVAAAAAAA=
      type: literal
  status:
    buildlog: ""
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: '{"v":1,"phase":"Succeeded","key":{"source":"044a431db23c3e4872acf2f9","command":"ba768b331fd86cec803be04e","environment":"jars","inherited":"d8b5ef86256d6e47e633f1c7"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:19.416Z","started":"2026-12-29T15:16:19.416Z","ended":"2026-12-29T15:16:19.495Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F04e6df94-9b6c-4e71-a35e-f94e6d7eb86f","checksum":{"type":"sha256","sum":"fb8ce05502991565de98e3e21d9ab98151c1cd1715b14a3f7c349cba300cb2b9"}},"key":{"source":"044a431db23c3e4872acf2f9","command":"ba768b331fd86cec803be04e","environment":"jars","inherited":"d8b5ef86256d6e47e633f1c7"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:ae5e56ea99b46e4cd3263c1ed78a8c020ef8eb4cd1b08341620002a26d35697c"}}'
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The archive was built from the current inputs.
      observedGeneration: 2
      reason: Current
      status: "True"
      type: UpToDate
    contentHash: sha256:ea2e7e044b85d79f60c712f99a60001d9e358a98cf14eafa26267a6763e12236
    lastUpdateTimestamp: "2026-12-29T15:16:19Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: queued
    namespace: test-released
    resourceVersion: "537"
    uid: 2fad1a51-2cb2-4d74-937b-72d221d07383
  spec:
    environment:
      name: absent
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIiqVGYiAAAAHwAAAFBLAwQUAAgACAAAAAAAAAAAAAAAAAAAAAAABwAAAHZlcnNpb24qLE0tTU0BBAAA//9QSwcIUYcZTAwAAAAGAAAAUEsBAhQAFAAIAAgAAAAAAIiqVGYiAAAAHwAAAAgAAAAAAAAAAAAAAAAAAAAAAGJ1aWxkLnNoUEsBAhQAFAAIAAgAAAAAAFGHGUwMAAAABgAAAAcAAAAAAAAAAAAAAAAAWAAAAHZlcnNpb25QSwUGAAAAAAIAAgBrAAAAmQAAAAAA
      type: literal
  status:
    buildstatus: pending
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: Waiting for Environment "absent". Create it in namespace "test-released",
        and the build starts.
      observedGeneration: 1
      reason: BuildPending
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: Waiting for Environment "absent". Create it in namespace "test-released",
        and the build starts.
      observedGeneration: 1
      reason: BuildPending
      status: Unknown
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: Waiting for Environment "absent". Create it in namespace "test-released",
        and the build starts.
      observedGeneration: 1
      reason: EnvironmentNotFound
      status: Unknown
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Queued","key":{"source":"5376b0879e89ab8913d982e8","command":"ba768b331fd86cec803be04e","environment":"absent"},"trigger":"Created","requested":"2026-12-29T15:16:20.426Z"}'
      observedGeneration: 1
      reason: Queued
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: No archive is built yet. See the Build condition.
      observedGeneration: 1
      reason: BuildPending
      status: "False"
      type: UpToDate
    contentHash: sha256:4c7466520a59dfda9736c78b5d09713ab8d6783eeb88c78187446c31d96718c6
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:18Z"
    generation: 4
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:18Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:18Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:18Z"
    name: rebuilt
    namespace: test-released
    resourceVersion: "496"
    uid: a616cbea-b5fb-4bb3-b0ed-662bcc6a7d5f
  spec:
    deployment:
      checksum:
        sum: 3511a744e8b729dc3dacd6d84326ee60723aa4749a41be7c7b24fab281fcaa1d
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F2a676afd-16b8-4dfa-9e25-7bd3717115d8
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIiqVGYiAAAAHwAAAFBLAwQUAAgACAAAAAAAAAAAAAAAAAAAAAAABwAAAHZlcnNpb24qSk0qzcwpAQQAAP//UEsHCDeVl9gNAAAABwAAAFBLAQIUABQACAAIAAAAAACIqlRmIgAAAB8AAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLAQIUABQACAAIAAAAAAA3lZfYDQAAAAcAAAAHAAAAAAAAAAAAAAAAAFgAAAB2ZXJzaW9uUEsFBgAAAAACAAIAawAAAJoAAAAAAA==
      type: literal
  status:
    buildlog: ""
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 4
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 4
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The deployment archive is built and stored.
      observedGeneration: 4
      reason: BuildSucceeded
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: '{"v":1,"phase":"Succeeded","key":{"source":"4406f98e519a80636e775f62","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Source","attempt":2,"expectsPending":true,"requested":"2026-12-29T15:16:18.765Z","started":"2026-12-29T15:16:18.765Z","ended":"2026-12-29T15:16:18.806Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F2a676afd-16b8-4dfa-9e25-7bd3717115d8","checksum":{"type":"sha256","sum":"3511a744e8b729dc3dacd6d84326ee60723aa4749a41be7c7b24fab281fcaa1d"}},"key":{"source":"4406f98e519a80636e775f62","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":2,"content":"sha256:305396d5c49018c42a1e8d2acfa72fa300b5246d4768c99c80b0d4047eefb0be"},"former":["bdcd87ac974fd10cda61d28a"]}'
      observedGeneration: 4
      reason: Succeeded
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:18Z"
      message: The archive was built from the current inputs.
      observedGeneration: 4
      reason: Current
      status: "True"
      type: UpToDate
    contentHash: sha256:102de886e41478d58702ef0346623752247813223d2ab9803d569a314f4f9fb3
    lastUpdateTimestamp: "2026-12-29T15:16:18Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    annotations:
      buildermgr.dev/build-timeout: soon
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"AnnotationsValid"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:buildermgr.dev/build-timeout: {}
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: refused
    namespace: test-released
    resourceVersion: "545"
    uid: 26373d63-07d5-4768-999d-187e5790d839
  spec:
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIiqVGYiAAAAHwAAAFBLAwQUAAgACAAAAAAAAAAAAAAAAAAAAAAABwAAAHZlcnNpb24qSk0rLU5NAQQAAP//UEsHCHy+0/ANAAAABwAAAFBLAQIUABQACAAIAAAAAACIqlRmIgAAAB8AAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLAQIUABQACAAIAAAAAAB8vtPwDQAAAAcAAAAHAAAAAAAAAAAAAAAAAFgAAAB2ZXJzaW9uUEsFBgAAAAACAAIAawAAAJoAAAAAAA==
      type: literal
  status:
    buildlog: |
      Mend the Package's annotation buildermgr.dev/build-timeout: "soon" is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m".
    buildstatus: failed
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Mend the Package''s annotation buildermgr.dev/build-timeout: "soon"
        is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m".'
      observedGeneration: 1
      reason: BuildFailed
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Mend the Package''s annotation buildermgr.dev/build-timeout: "soon"
        is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m".'
      observedGeneration: 1
      reason: BuildFailed
      status: "False"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Mend the Package''s annotation buildermgr.dev/build-timeout: "soon"
        is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m".'
      observedGeneration: 1
      reason: InvalidAnnotation
      status: "False"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Refused","key":{"source":"5451c4a77d7c1f76c1494555","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","requested":"2026-12-29T15:16:20.504Z"}'
      observedGeneration: 1
      reason: Refused
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Mend the Package''s annotation buildermgr.dev/build-timeout: "soon"
        is not a time between 1ms and 365d, such as "90s", "45m" or "1h30m".'
      observedGeneration: 1
      reason: InvalidAnnotation
      status: "False"
      type: UpToDate
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'annotation buildermgr.dev/build-timeout: "soon" is not a time between
        1ms and 365d, such as "90s", "45m" or "1h30m"'
      observedGeneration: 1
      reason: InvalidAnnotation
      status: "False"
      type: AnnotationsValid
    contentHash: sha256:00a31931415eedee0f3b85d3759b41b56b95c116a361407faf47989b6b09ff42
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: running
    namespace: test-released
    resourceVersion: "554"
    uid: 7fc7b45d-065f-4a24-b037-35697dd4ce91
  spec:
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2gqTi1R0E3lKs5JTS1QMDYzMOBKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIxrOWA0AAAAMQAAAFBLAQIUABQACAAIAAAAAACMazlgNAAAADEAAAAIAAAAAAAAAAAAAAAAAAAAAABidWlsZC5zaFBLBQYAAAAAAQABADYAAABqAAAAAAA=
      type: literal
  status:
    buildstatus: running
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Building. Follow it with: kubectl logs -f -n test-released shell-411-86d58445cc-797ml'
      observedGeneration: 1
      reason: BuildRunning
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Building. Follow it with: kubectl logs -f -n test-released shell-411-86d58445cc-797ml'
      observedGeneration: 1
      reason: BuildRunning
      status: Unknown
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: 'Building. Follow it with: kubectl logs -f -n test-released shell-411-86d58445cc-797ml'
      observedGeneration: 1
      reason: BuildRunning
      status: Unknown
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Running","key":{"source":"5ff8b195dc27538e71871354","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:20.459Z","started":"2026-12-29T15:16:20.459Z","pod":{"namespace":"test-released","name":"shell-411-86d58445cc-797ml","uid":"2c5b0292-af09-4908-bc11-bb73b4334faf","builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"}}}'
      observedGeneration: 1
      reason: Running
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: No archive is built yet. See the Build condition.
      observedGeneration: 1
      reason: BuildPending
      status: "False"
      type: UpToDate
    contentHash: sha256:016b53ed81911444605cb986f6cf3e9b5e2551462c7e7f38b18af5af515e57f5
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:19Z"
    generation: 2
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
            k:{"type":"UpToDate"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:19Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:19Z"
    name: stored-source
    namespace: test-released
    resourceVersion: "500"
    uid: 64b7813d-4122-4da9-990e-4c3dbee22d3c
  spec:
    deployment:
      checksum:
        sum: a8197dab9495cf69ae28185ae2899a9e1158cf9e0233ccd5b99bddc59c1780c9
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Ffd1eca9d-d1a8-42d6-9366-9340c742c67b
    environment:
      name: shell
      namespace: test-released
    source:
      checksum:
        sum: cf690abffc5ce50eb68fdd2fd4e9b6d58ed74609bc25fac1debe122eb7d623ce
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2F2fe8e409-fbad-446d-bdb8-db8bb8d8de44
  status:
    buildlog: ""
    buildstatus: succeeded
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The deployment archive is built and stored.
      observedGeneration: 2
      reason: BuildSucceeded
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: '{"v":1,"phase":"Succeeded","key":{"source":"36c953ad36eac84c9f6850e0","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"trigger":"Created","attempt":1,"requested":"2026-12-29T15:16:19.084Z","started":"2026-12-29T15:16:19.084Z","ended":"2026-12-29T15:16:19.119Z","published":{"archive":{"type":"url","url":"http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Ffd1eca9d-d1a8-42d6-9366-9340c742c67b","checksum":{"type":"sha256","sum":"a8197dab9495cf69ae28185ae2899a9e1158cf9e0233ccd5b99bddc59c1780c9"}},"key":{"source":"36c953ad36eac84c9f6850e0","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"builder":{"image":"localhost:5000/busybox@sha256:4b1f1b05ea58754494ff7222fcbdf9074b1871b9072c5d4a246cd2e371ce079b","variables":"50690c8335f80a1d1c12cd33"},"since":1,"content":"sha256:a008899c3e48f1cc9569cb785cbcdb012e03db719f8eb82541bdacf5bd6a1972"}}'
      observedGeneration: 2
      reason: Succeeded
      status: "True"
      type: BuildRecord
    - lastTransitionTime: "2026-12-29T15:16:19Z"
      message: The archive was built from the current inputs.
      observedGeneration: 2
      reason: Current
      status: "True"
      type: UpToDate
    contentHash: sha256:72476c6f1e41e81884a84b32173862e07c13aec2d4e4019f84e45dc39dbce99c
    lastUpdateTimestamp: "2026-12-29T15:16:19Z"
- apiVersion: fission.io/v1
  kind: Package
  metadata:
    creationTimestamp: "2026-12-29T15:16:20Z"
    generation: 1
    managedFields:
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:buildlog: {}
          f:buildstatus: {}
          f:conditions:
            .: {}
            k:{"type":"Build"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"BuildSucceeded"}:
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
          f:contentHash: {}
          f:lastUpdateTimestamp: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2026-12-29T15:16:20Z"
    - apiVersion: fission.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:deployment:
            .: {}
            f:checksum:
              .: {}
              f:sum: {}
              f:type: {}
            f:type: {}
            f:url: {}
          f:environment:
            .: {}
            f:name: {}
            f:namespace: {}
          f:source:
            .: {}
            f:literal: {}
            f:type: {}
      manager: e2e.test
      operation: Update
      time: "2026-12-29T15:16:20Z"
    name: supplied
    namespace: test-released
    resourceVersion: "535"
    uid: 51cf5fd9-099c-4486-9083-eeb46b53702e
  spec:
    deployment:
      checksum:
        sum: b773752f970b52f1d84d3fc4b497756a8cf902a2b153c342f9a5ac97946ea7f7
        type: sha256
      type: url
      url: http://builder-manager-storage.builder-manager-system.svc/v1/archive?id=%2Ffission%2Ffission-functions%2F_tenant_%2Ftest-released%2Fbabb0986-521c-4a03-a822-b534031c70a3
    environment:
      name: shell
      namespace: test-released
    source:
      literal: UEsDBBQACAAIAAAAAAAAAAAAAAAAAAAAAAAIAAAAYnVpbGQuc2hKLlDQLVJQUgkOco4P8HZXUlBScXEN8PGPBPO4AAEAAP//UEsHCIiqVGYiAAAAHwAAAFBLAwQUAAgACAAAAAAAAAAAAAAAAAAAAAAABwAAAHZlcnNpb27KSy1LLVJIKs3MKQEEAAD//1BLBwjwBjdfEQAAAAsAAABQSwECFAAUAAgACAAAAAAAiKpUZiIAAAAfAAAACAAAAAAAAAAAAAAAAAAAAAAAYnVpbGQuc2hQSwECFAAUAAgACAAAAAAA8AY3XxEAAAALAAAABwAAAAAAAAAAAAAAAABYAAAAdmVyc2lvblBLBQYAAAAAAgACAGsAAACeAAAAAAA=
      type: literal
  status:
    buildlog: ""
    buildstatus: none
    conditions:
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: spec.deployment was supplied, so spec.source is not built. To build
        it, remove spec.deployment or set the annotation buildermgr.dev/rebuild to
        a new value.
      observedGeneration: 1
      reason: NoBuildRequired
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: spec.deployment was supplied, so spec.source is not built. To build
        it, remove spec.deployment or set the annotation buildermgr.dev/rebuild to
        a new value.
      observedGeneration: 1
      reason: NoBuildRequired
      status: "True"
      type: BuildSucceeded
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: spec.deployment was supplied, so spec.source is not built. To build
        it, remove spec.deployment or set the annotation buildermgr.dev/rebuild to
        a new value.
      observedGeneration: 1
      reason: NoBuildRequired
      status: "True"
      type: Build
    - lastTransitionTime: "2026-12-29T15:16:20Z"
      message: '{"v":1,"phase":"Supplied","key":{"source":"8da8ab1f2d9e7341c5386f4a","command":"ba768b331fd86cec803be04e","environment":"shell","inherited":"3446f23cb56ffbab4400a036"},"given":"3660a970791a01ce3091f4ce"}'
      observedGeneration: 1
      reason: Supplied
      status: "True"
      type: BuildRecord
    contentHash: sha256:f1bc3540b3fbbf1162b6cb48005cdb5a5bd62f3c8d8990388b27ea23fecad0c9
    lastUpdateTimestamp: "2026-12-29T15:16:20Z"
kind: List
metadata:
  resourceVersion: ""
