apiVersion: v1
items:
- apiVersion: functions.dev/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2027-01-02T11:23:46Z"
    generation: 1
    managedFields:
    - apiVersion: functions.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:registry:
            .: {}
            f:authSecretRef:
              .: {}
              f:name: {}
          f:repository:
            .: {}
            f:authSecretRef:
              .: {}
              f:name: {}
            f:branch: {}
            f:path: {}
            f:url: {}
      manager: e2e.test
      operation: Update
      time: "2027-01-02T11:23:46Z"
    - apiVersion: functions.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"BuildLog"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Deployed"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"MiddlewareUpToDate"}:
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
            k:{"type":"ServiceReady"}:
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
            k:{"type":"Update"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"UpdateRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:deployment:
            .: {}
            f:deployer: {}
            f:image: {}
            f:revision: {}
            f:runtime: {}
          f:git:
            .: {}
            f:lastChecked: {}
            f:observedCommit: {}
            f:resolvedBranch: {}
            f:resolvedRevision: {}
          f:history: {}
          f:middleware:
            .: {}
            f:autoUpdate:
              .: {}
              f:enabled: {}
              f:source: {}
            f:available: {}
            f:current: {}
            f:pendingRebuild: {}
          f:name: {}
          f:service:
            .: {}
            f:ready: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2027-01-02T11:24:13Z"
    name: rolled-back
    namespace: test-released
    resourceVersion: "1088"
    uid: 56503889-715e-4a72-90d1-4fc2183a7977
  spec:
    registry:
      authSecretRef:
        name: login
    repository:
      authSecretRef:
        name: git
      branch: trunk
      path: .
      url: https://gitea.test-8rzml.svc:3000/dev/rolled-back.git
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:46Z"
      message: '{"v":1,"gitSecret":{"value":"git"},"registrySecret":{"value":"login"},"gitHost":"gitea.test-8rzml.svc","rejected":"10.96.170.17:5000/functions/rolled-back@sha256:3f28ee37a0ab774ca398b225a8efe3767084620c31e69af3927bf6dac50895de","runs":1,"update":{"phase":"Failed","trigger":"Middleware","key":"32f7df944e660dd605e9b287","recipe":{"from":"10.96.170.17:5000/functions/rolled-back@sha256:ff4fd117c5a1037926b38eb7f56ac044080e7d66427081ee22f829e0f4452f9d","builder":"host","runtime":"go","middleware":"v0.22.0","goImage":"10.250.0.1:5000/function-toolchain:fd08c1397a2c","toolchain":{"image":"10.250.0.1:5000/function-toolchain:fd08c1397a2c"}},"replaces":"v0.21.3","reason":"RolledBack","message":"The
        image with middleware v0.22.0 in place of v0.21.3 was rolled back, because
        its container keeps stopping with exit code 3 (Error). The old one serves.
        To try again, set buildermgr.dev/rebuild to a new value.","requested":"2027-01-02T11:23:46.605Z","started":"2027-01-02T11:23:46.605Z","rollout":{"phase":"Undone","from":"10.96.170.17:5000/functions/rolled-back@sha256:ff4fd117c5a1037926b38eb7f56ac044080e7d66427081ee22f829e0f4452f9d","to":"10.96.170.17:5000/functions/rolled-back@sha256:3f28ee37a0ab774ca398b225a8efe3767084620c31e69af3927bf6dac50895de","deadline":"2027-01-02T11:28:47.612Z","seen":true,"why":"its
        container keeps stopping with exit code 3 (Error)"}}}'
      observedGeneration: 1
      reason: Recorded
      status: "True"
      type: UpdateRecord
    - lastTransitionTime: "2027-01-02T11:24:13Z"
      message: The image with middleware v0.22.0 in place of v0.21.3 was rolled back,
        because its container keeps stopping with exit code 3 (Error). The old one
        serves. To try again, set buildermgr.dev/rebuild to a new value.
      observedGeneration: 1
      reason: RolledBack
      status: "False"
      type: Update
    - lastTransitionTime: "2027-01-02T11:23:46Z"
      message: The repository has the function's func.yaml.
      observedGeneration: 1
      reason: CloneSucceeded
      status: "True"
      type: SourceReady
    - lastTransitionTime: "2027-01-02T11:24:13Z"
      message: The image with middleware v0.22.0 in place of v0.21.3 was rolled back,
        because its container keeps stopping with exit code 3 (Error). The old one
        serves. To try again, set buildermgr.dev/rebuild to a new value.
      observedGeneration: 1
      reason: DeployFailed
      status: "False"
      type: Deployed
    - lastTransitionTime: "2027-01-02T11:23:46Z"
      message: knative.dev/func-go is at v0.21.3, and v0.22.0 is out. The image with
        middleware v0.22.0 in place of v0.21.3 was rolled back, because its container
        keeps stopping with exit code 3 (Error). The old one serves. To try again,
        set buildermgr.dev/rebuild to a new value.
      observedGeneration: 1
      reason: MiddlewareOutdated
      status: "False"
      type: MiddlewareUpToDate
    - lastTransitionTime: "2027-01-02T11:23:46Z"
      message: The workload is ready.
      observedGeneration: 1
      reason: ServiceReady
      status: "True"
      type: ServiceReady
    - lastTransitionTime: "2027-01-02T11:23:46Z"
      message: knative.dev/func-go is at v0.21.3, and v0.22.0 is out. The image with
        middleware v0.22.0 in place of v0.21.3 was rolled back, because its container
        keeps stopping with exit code 3 (Error). The old one serves. To try again,
        set buildermgr.dev/rebuild to a new value.
      observedGeneration: 1
      reason: MiddlewareOutdated
      status: "False"
      type: Ready
    - lastTransitionTime: "2027-01-02T11:23:47Z"
      message: |
        + go build -trimpath -buildvcs=false -ldflags=-s -w -buildid= -o /packages/_tmp/f
      observedGeneration: 1
      reason: Recorded
      status: "True"
      type: BuildLog
    deployment:
      deployer: raw
      image: 10.96.170.17:5000/functions/rolled-back@sha256:ff4fd117c5a1037926b38eb7f56ac044080e7d66427081ee22f829e0f4452f9d
      revision: 7b813ce
      runtime: go
    git:
      lastChecked: "2027-01-02T11:23:46Z"
      observedCommit: 7b813ce5d7f3f7d18067a87fec2c86ea30067f53
      resolvedBranch: trunk
      resolvedRevision: trunk
    history:
    - message: The image with middleware v0.22.0 in place of v0.21.3 was rolled back,
        because its container keeps stopping with exit code 3 (Error). The old one
        serves.
      time: "2027-01-02T11:24:13Z"
    middleware:
      autoUpdate:
        enabled: true
        source: operator
      available: v0.22.0
      current: v0.21.3
      pendingRebuild: true
    name: rolled-back
    service:
      ready: "true"
      url: http://rolled-back.test-released.svc
- apiVersion: functions.dev/v1alpha1
  kind: Function
  metadata:
    creationTimestamp: "2027-01-02T11:23:33Z"
    generation: 1
    managedFields:
    - apiVersion: functions.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:registry:
            .: {}
            f:authSecretRef:
              .: {}
              f:name: {}
          f:repository:
            .: {}
            f:authSecretRef:
              .: {}
              f:name: {}
            f:branch: {}
            f:path: {}
            f:url: {}
      manager: e2e.test
      operation: Update
      time: "2027-01-02T11:23:33Z"
    - apiVersion: functions.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"BuildLog"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"Deployed"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"MiddlewareUpToDate"}:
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
            k:{"type":"ServiceReady"}:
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
            k:{"type":"Update"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"UpdateRecord"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:deployment:
            .: {}
            f:deployer: {}
            f:image: {}
            f:imageBuilt: {}
            f:revision: {}
            f:runtime: {}
          f:git:
            .: {}
            f:lastChecked: {}
            f:observedCommit: {}
            f:resolvedBranch: {}
            f:resolvedRevision: {}
          f:history: {}
          f:middleware:
            .: {}
            f:autoUpdate:
              .: {}
              f:enabled: {}
              f:source: {}
            f:current: {}
            f:lastRebuild: {}
            f:pendingRebuild: {}
          f:name: {}
          f:service:
            .: {}
            f:ready: {}
            f:url: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2027-01-02T11:23:42Z"
    name: updated
    namespace: test-released
    resourceVersion: "984"
    uid: 11c79b94-f3b8-4a72-9e92-9a303a31dde3
  spec:
    registry:
      authSecretRef:
        name: login
    repository:
      authSecretRef:
        name: git
      branch: trunk
      path: .
      url: https://gitea.test-8rzml.svc:3000/dev/updated.git
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T11:23:33Z"
      message: '{"v":1,"gitSecret":{"value":"git"},"registrySecret":{"value":"login"},"gitHost":"gitea.test-8rzml.svc","runs":1,"update":{"phase":"Succeeded","trigger":"Middleware","key":"3897be89092f6c33dae33e70","recipe":{"from":"10.96.170.17:5000/functions/updated@sha256:39566decaded7d1327b9559128c42d004ef051fbc229ae2b1a2bbbf070beb288","builder":"host","runtime":"go","middleware":"v0.22.0","goImage":"10.250.0.1:5000/function-toolchain:fd08c1397a2c","toolchain":{"image":"10.250.0.1:5000/function-toolchain:fd08c1397a2c"}},"replaces":"v0.21.3","reason":"Updated","message":"Deployed
        middleware v0.22.0 in place of v0.21.3.","requested":"2027-01-02T11:23:33.501Z","started":"2027-01-02T11:23:39.539Z","rollout":{"phase":"Done","from":"10.96.170.17:5000/functions/updated@sha256:39566decaded7d1327b9559128c42d004ef051fbc229ae2b1a2bbbf070beb288","to":"10.96.170.17:5000/functions/updated@sha256:d3113cd13674c89b004da9f344c048499eee29838beaf16f440a54be851f26aa","deadline":"2027-01-02T11:28:41.647Z","seen":true}}}'
      observedGeneration: 1
      reason: Recorded
      status: "True"
      type: UpdateRecord
    - lastTransitionTime: "2027-01-02T11:23:42Z"
      message: Deployed middleware v0.22.0 in place of v0.21.3.
      observedGeneration: 1
      reason: Updated
      status: "True"
      type: Update
    - lastTransitionTime: "2027-01-02T11:23:33Z"
      message: The repository has the function's func.yaml.
      observedGeneration: 1
      reason: CloneSucceeded
      status: "True"
      type: SourceReady
    - lastTransitionTime: "2027-01-02T11:23:33Z"
      message: The function is deployed.
      observedGeneration: 1
      reason: DeploySucceeded
      status: "True"
      type: Deployed
    - lastTransitionTime: "2027-01-02T11:23:42Z"
      message: knative.dev/func-go is at v0.22.0.
      observedGeneration: 1
      reason: UpToDate
      status: "True"
      type: MiddlewareUpToDate
    - lastTransitionTime: "2027-01-02T11:23:33Z"
      message: The workload is ready.
      observedGeneration: 1
      reason: ServiceReady
      status: "True"
      type: ServiceReady
    - lastTransitionTime: "2027-01-02T11:23:42Z"
      message: The function is deployed, ready and as it should be.
      observedGeneration: 1
      reason: ReconcileSucceeded
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T11:23:41Z"
      message: |
        + go build -trimpath -buildvcs=false -ldflags=-s -w -buildid= -o /packages/_tmp/f
        go: downloading knative.dev/func-go v0.22.0
        go: downloading github.com/rs/zerolog v1.32.0
        go: downloading github.com/mattn/go-colorable v0.1.13
        go: downloading github.com/mattn/go-isatty v0.0.20
        go: downloading golang.org/x/sys v0.46.0
      observedGeneration: 1
      reason: Recorded
      status: "True"
      type: BuildLog
    deployment:
      deployer: raw
      image: 10.96.170.17:5000/functions/updated@sha256:d3113cd13674c89b004da9f344c048499eee29838beaf16f440a54be851f26aa
      imageBuilt: "2027-01-02T11:23:42Z"
      revision: f11f01c
      runtime: go
    git:
      lastChecked: "2027-01-02T11:23:33Z"
      observedCommit: f11f01c398079374240960bec877a53d257cb81f
      resolvedBranch: trunk
      resolvedRevision: trunk
    history:
    - message: Deployed middleware v0.22.0 in place of v0.21.3.
      time: "2027-01-02T11:23:42Z"
    middleware:
      autoUpdate:
        enabled: true
        source: operator
      current: v0.22.0
      lastRebuild: "2027-01-02T11:23:42Z"
      pendingRebuild: false
    name: updated
    service:
      ready: "true"
      url: http://updated.test-released.svc
kind: List
metadata:
  resourceVersion: ""
