# `make bundle` puts the scorecard image wherever SCORECARD_IMAGE stands.
apiVersion: scorecard.operatorframework.io/v1alpha3
kind: Configuration
metadata:
  name: config
stages:
- parallel: true
  tests:
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, basic-check-spec]
    labels: {suite: basic, test: basic-check-spec-test}
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, olm-bundle-validation]
    labels: {suite: olm, test: olm-bundle-validation-test}
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, olm-crds-have-validation]
    labels: {suite: olm, test: olm-crds-have-validation-test}
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, olm-crds-have-resources]
    labels: {suite: olm, test: olm-crds-have-resources-test}
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, olm-spec-descriptors]
    labels: {suite: olm, test: olm-spec-descriptors-test}
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-test, olm-status-descriptors]
    labels: {suite: olm, test: olm-status-descriptors-test}
  # Needs a running operator, and the service account of rbac.yaml. The argument is its builder image.
  - image: SCORECARD_IMAGE
    entrypoint: [scorecard-build, SCORECARD_IMAGE]
    labels: {suite: builder-manager, test: build-test}
