apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: builder-manager
spec:
  groups:
  - name: builder-manager
    rules:
    - alert: BuilderManagerAbsent
      expr: absent(buildermgr_active)
      for: 10m
      labels: {severity: critical}
      annotations:
        summary: No replica of builder-manager leads, so nothing is built. Check its pod.
    - alert: BuilderManagerStorageDown
      expr: max(buildermgr_storage_up) == 0 and max(buildermgr_active) == 1
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: Archives cannot be stored. Run kubectl buildermgr doctor.
    - alert: BuilderManagerQueueStuck
      expr: max(buildermgr_queue_depth) > 0 unless sum(increase(buildermgr_builds_total[15m])) > 0
      for: 20m
      labels: {severity: warning}
      annotations:
        summary: Builds wait for a slot, and none ends. Raise BUILDERMGR_PACKAGE_CONCURRENCY, or lower the timeout.
    - alert: BuilderManagerPackageWaiting
      expr: max(buildermgr_oldest_wait_seconds) > 3600
      for: 5m
      labels: {severity: info}
      annotations:
        summary: A Package has waited for over an hour. Run kubectl get packages -A -o wide.
    # A user's failing script is no reason to call an admin.
    - alert: BuilderManagerPlatformFaults
      expr: >-
        sum(increase(buildermgr_builds_total{reason=~"BuilderLost|BuilderEvicted|BuilderDiskFull|StorageUnavailable|AgentError"}[30m]))
        > clamp_min(0.1 * sum(increase(buildermgr_builds_total[30m])), 3)
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: The platform spoils over a tenth of the builds. Run kubectl get packagebuilds -A.
    - alert: BuilderManagerUpdatesFailing
      expr: sum(buildermgr_outdated_packages{reason=~"UpdatesHalted|UpdateFailed"}) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: Functions stay on an outdated builder, because their rebuilds fail.
    - alert: BuilderManagerMiddlewareOutdated
      expr: sum(buildermgr_knative_functions{state=~"UpdatesHalted|UpdateFailed|UpdateHeld"}) > 0
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: Knative functions stay on outdated middleware. Run kubectl buildermgr outdated -A.
