apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: builder-manager
  annotations:
    description: Builds function source into deployment archives, with Fission's API, on a cluster that has no Fission.
spec:
  displayName: Builder Manager
  description: |
    Builder Manager turns function source into deployment archives. An **Environment** names a builder image, and gets
    a warm builder pod. A **Package** names source and an Environment, and gets a stored archive, a checksum and a build
    log. Any image can be a builder. Each run leaves a **PackageBuild**.

    It also keeps the functions that Knative's `func` CLI deploys up to date, in place of func-operator. When the
    middleware of a **Function** is outdated, it rebuilds the deployed source, and rolls back an image that does not start.

    ### Which package?
    This one is self-contained: it installs the `fission.io` Environment and Package CRDs and the `functions.dev` Function
    CRD, and runs its own archive storage.
    **If Fission is installed, use `builder-manager-fission`**, which leaves Fission's CRDs alone.

    ### Before you install
    * Archives go to a volume of the default storage class. The BuilderManager can name another.
    * Install it once for each cluster. The OperatorGroup chooses the namespaces that it serves.

    ### After you install
    `kubectl get buildermanager cluster` shows whether it is ready and, if not, why. Create the example Environment and
    Package to see a build. Limits, the proxy and all other settings go in the BuilderManager's `spec.settings`.

    Builds go on through an upgrade. Uninstalling leaves Packages and their archives in place.
