# `make bundle` adds the version, the icon, the install strategy, the examples, the images and the descriptors.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: builder-manager
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  annotations:
    # docs/releasing.md names the tests behind this level.
    capabilities: Seamless Upgrades
    repository: https://github.com/buildermgr/builder-manager
    support: The builder-manager project
    categories: Developer Tools,Integration & Delivery
    operatorframework.io/suggested-namespace: builder-manager-system
    features.operators.openshift.io/disconnected: "true"
    features.operators.openshift.io/proxy-aware: "true"
spec:
  provider:
    name: The builder-manager project
    url: https://github.com/buildermgr/builder-manager
  maintainers:
  - {name: The builder-manager project, email: maintainers@buildermgr.dev}
  links:
  - {name: Source code, url: "https://github.com/buildermgr/builder-manager"}
  - {name: Manual, url: "https://github.com/buildermgr/builder-manager#readme"}
  maturity: alpha
  # The CRDs' rules use CEL's quantity library.
  minKubeVersion: 1.29.0
  keywords: [fission, knative, serverless, functions, build]
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: SingleNamespace, supported: true}
  - {type: MultiNamespace, supported: true}
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    # Only what a CRD cannot say: the kinds that the operator makes for each. A package owns those whose CRD it holds.
    owned:
    - name: archivetransfers.buildermgr.dev
      resources:
      - {kind: Service, version: v1}
    - name: buildermanagers.buildermgr.dev
      resources:
      - {kind: Deployment, version: v1}
      - {kind: Service, version: v1}
      - {kind: PersistentVolumeClaim, version: v1}
      - {kind: Secret, version: v1}
    - name: crashlogrequests.buildermgr.dev
      resources:
      - {kind: Secret, version: v1}
    - name: gitsources.buildermgr.dev
      resources:
      - {kind: Package, version: v1, name: packages.fission.io}
    - name: packagebuilds.buildermgr.dev
      resources:
      - {kind: Pod, version: v1}
      # Without the version, the validator takes the right to create Events for a use of their removed beta API.
      - {kind: Event, version: v1}
    - name: packageimages.buildermgr.dev
      resources:
      - {kind: Deployment, version: v1}
      - {kind: StatefulSet, version: v1}
      # As for Event, the version tells the validator that the removed beta API is not in use.
      - {kind: CronJob, version: v1}
    - name: environments.fission.io
      resources:
      - {kind: Deployment, version: v1}
      - {kind: Service, version: v1}
      - {kind: Pod, version: v1}
      - {kind: PersistentVolumeClaim, version: v1}
    - name: packages.fission.io
      resources:
      - {kind: PackageBuild, version: v1alpha1, name: packagebuilds.buildermgr.dev}
    - name: functions.functions.dev
      resources:
      - {kind: Deployment, version: v1}
      - {kind: Pod, version: v1}
