apiVersion: v1
items:
- apiVersion: buildermgr.dev/v1alpha1
  kind: BuilderManager
  metadata:
    creationTimestamp: "2027-01-02T11:22:50Z"
    generation: 4
    managedFields:
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:22:50Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:functions:
            .: {}
            f:env:
              .: {}
              f:GOPROXY: {}
              f:GOSUMDB: {}
              f:MAVEN_MIRROR: {}
              f:PIP_FIND_LINKS: {}
              f:PIP_NO_INDEX: {}
              f:PIP_TRUSTED_HOST: {}
              f:npm_config_audit: {}
              f:npm_config_registry: {}
              f:npm_config_replace_registry_host: {}
              f:npm_config_update_notifier: {}
            f:goImage: {}
          f:storage:
            .: {}
            f:s3:
              .: {}
              f:bucket: {}
              f:endpoint: {}
              f:prefix: {}
              f:secretName: {}
      manager: e2e.test
      operation: Update
      time: "2027-01-02T11:24:28Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:settings:
            .: {}
            f:concurrency: {}
            f:maxBuildTimeout: {}
          f:storage:
            f:resources:
              .: {}
              f:requests:
                .: {}
                f:cpu: {}
      manager: kubectl-patch
      operation: Update
      time: "2027-01-02T11:24:44Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"Ready"}:
              f:observedGeneration: {}
      manager: manager
      operation: Update
      subresource: status
      time: "2027-01-02T11:24:44Z"
    - apiVersion: buildermgr.dev/v1alpha1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          .: {}
          f:conditions:
            .: {}
            k:{"type":"Active"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"FunctionsActive"}:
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
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"SettingsApplied"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"StorageReady"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:namespace: {}
          f:observedGeneration: {}
          f:storage:
            .: {}
            f:mode: {}
            f:url: {}
          f:version: {}
      manager: builder-manager
      operation: Update
      subresource: status
      time: "2027-01-02T11:24:45Z"
    name: cluster
    resourceVersion: "1260"
    uid: 80abfc5c-fc9d-428f-9780-aa7e936cb9df
  spec:
    functions:
      env:
        GOPROXY: http://mirror.test-kqbfb.svc:8080/_go
        GOSUMDB: "off"
        MAVEN_MIRROR: http://mirror.test-kqbfb.svc:8080/_maven
        PIP_FIND_LINKS: http://mirror.test-kqbfb.svc:8080/_pip/
        PIP_NO_INDEX: "true"
        PIP_TRUSTED_HOST: mirror.test-kqbfb.svc:8080
        npm_config_audit: "false"
        npm_config_registry: http://mirror.test-kqbfb.svc:8080/
        npm_config_replace_registry_host: always
        npm_config_update_notifier: "false"
      goImage: 10.250.0.1:5000/function-toolchain:fd08c1397a2c
    settings:
      concurrency: 10
      maxBuildTimeout: 1h
    storage:
      resources:
        requests:
          cpu: 100m
      s3:
        bucket: archives
        endpoint: http://s3.test-released.svc:8333
        prefix: cluster
        secretName: s3-keys
  status:
    conditions:
    - lastTransitionTime: "2027-01-02T11:24:45Z"
      message: The operator builds this cluster's Packages.
      observedGeneration: 4
      reason: Active
      status: "True"
      type: Ready
    - lastTransitionTime: "2027-01-02T11:22:50Z"
      message: The manager runs with these settings.
      observedGeneration: 4
      reason: Active
      status: "True"
      type: SettingsApplied
    - lastTransitionTime: "2027-01-02T11:22:50Z"
      message: The operator builds this cluster's Packages.
      observedGeneration: 4
      reason: Active
      status: "True"
      type: Active
    - lastTransitionTime: "2027-01-02T11:24:31Z"
      message: Storage answers. Every archive is in the bucket "archives".
      observedGeneration: 4
      reason: StorageHealthy
      status: "True"
      type: StorageReady
    - lastTransitionTime: "2027-01-02T11:22:50Z"
      message: The operator keeps this cluster's Knative functions up to date.
      observedGeneration: 4
      reason: Active
      status: "True"
      type: FunctionsActive
    namespace: builder-manager-system
    observedGeneration: 4
    storage:
      mode: Builtin
      url: http://builder-manager-storage.builder-manager-system.svc
    version: 0.2.0
kind: List
metadata:
  resourceVersion: ""
