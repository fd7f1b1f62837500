apiVersion: scorecard.operatorframework.io/v1alpha3
kind: Configuration
metadata:
  name: config
stages:
- parallel: true
  tests:
  - entrypoint:
    - scorecard-test
    - basic-check-spec
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: basic
      test: basic-check-spec-test
  - entrypoint:
    - scorecard-test
    - olm-bundle-validation
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: olm
      test: olm-bundle-validation-test
  - entrypoint:
    - scorecard-test
    - olm-crds-have-validation
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: olm
      test: olm-crds-have-validation-test
  - entrypoint:
    - scorecard-test
    - olm-crds-have-resources
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: olm
      test: olm-crds-have-resources-test
  - entrypoint:
    - scorecard-test
    - olm-spec-descriptors
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: olm
      test: olm-spec-descriptors-test
  - entrypoint:
    - scorecard-test
    - olm-status-descriptors
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: olm
      test: olm-status-descriptors-test
  - entrypoint:
    - scorecard-build
    - buildermgr/builder-manager-scorecard:v0.3.0
    image: buildermgr/builder-manager-scorecard:v0.3.0
    labels:
      suite: builder-manager
      test: build-test
