apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: builder-manager
  annotations:
    description: Replaces the builder manager of an existing Fission install, in place.
spec:
  displayName: Builder Manager for Fission
  # Unlike required CRDs, these make OLM wait without installing a provider.
  nativeAPIs:
  - {group: fission.io, version: v1, kind: Environment}
  - {group: fission.io, version: v1, kind: Package}
  description: |
    Builder Manager replaces Fission's `buildermgr`. It builds the same Environments and Packages, and stores archives in
    Fission's storage, so Fission's CLI and functions work as before. Each run leaves a **PackageBuild**.

    ### Which package?
    This one needs Fission v1.25 or later, and waits until Fission's CRDs exist. It never changes them.
    **On a cluster without Fission, use `builder-manager`.**

    ### After you install
    The operator stands by while Fission's own builder manager runs. To hand over:

        kubectl scale deployment buildermgr -n fission --replicas 0

    Scaling it up again hands back. `kubectl get buildermanager cluster` shows which one is at work. If Fission is not in
    the namespace `fission`, name its namespace in that object's `spec.fissionNamespace`.

    Install it once for each cluster. Limits, the proxy and all other settings go in the BuilderManager's `spec.settings`.
    Builds go on through an upgrade.
