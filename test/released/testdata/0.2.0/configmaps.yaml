apiVersion: v1
items:
- apiVersion: v1
  data:
    settings.json: '{"spec":{"storage":{"s3":{"bucket":"archives","secretName":"s3-keys","endpoint":"http://s3.test-released.svc:8333","prefix":"cluster"},"resources":{"requests":{"cpu":"100m"}}},"functions":{"goImage":"10.250.0.1:5000/function-toolchain:fd08c1397a2c","env":{"GOPROXY":"http://mirror.test-kqbfb.svc:8080/_go","GOSUMDB":"off","MAVEN_MIRROR":"http://mirror.test-kqbfb.svc:8080/_maven","PIP_FIND_LINKS":"http://mirror.test-kqbfb.svc:8080/_pip/","PIP_NO_INDEX":"true","PIP_TRUSTED_HOST":"mirror.test-kqbfb.svc:8080","npm_config_audit":"false","npm_config_registry":"http://mirror.test-kqbfb.svc:8080/","npm_config_replace_registry_host":"always","npm_config_update_notifier":"false"}},"settings":{"concurrency":10,"maxBuildTimeout":"1h"}},"bucket":{"bucket":"archives","secretName":"s3-keys","endpoint":"http://s3.test-released.svc:8333","prefix":"cluster"}}'
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-02T11:23:17Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:settings.json: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:24:45Z"
    name: builder-manager-settings
    namespace: builder-manager-system
    resourceVersion: "1250"
    uid: cefc55cc-db63-4aa0-89f6-d2d34b5e3024
- apiVersion: v1
  data:
    since: |
      2027-01-02T11:23:30Z /fission/fission-functions/_tenant_/test-released/29921ba1-0fa4-8bea-a15b-394ddf6b9a0c
  kind: ConfigMap
  metadata:
    creationTimestamp: "2027-01-02T11:23:10Z"
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:since: {}
      manager: builder-manager
      operation: Update
      time: "2027-01-02T11:23:30Z"
    name: builder-manager-unused-archives
    namespace: builder-manager-system
    resourceVersion: "865"
    uid: 3e3f7715-ef94-43cc-81cc-d7ff8cd24ad9
kind: List
metadata:
  resourceVersion: ""
