# An entry without exp_alerts expects silence.
rule_files: [rules.yaml]
tests:
- name: the leader goes
  interval: 1m
  input_series:
  - {series: 'buildermgr_active', values: 1x10 stale}
  alert_rule_test:
  - {eval_time: 15m, alertname: BuilderManagerAbsent}
  - eval_time: 25m
    alertname: BuilderManagerAbsent
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No replica of builder-manager leads, so nothing is built. Check its pod.
- name: storage is away, which matters only once the operator is active
  interval: 1m
  input_series:
  - {series: 'buildermgr_active', values: 0x20 1x20}
  - {series: 'buildermgr_storage_up', values: 0x40}
  alert_rule_test:
  - {eval_time: 15m, alertname: BuilderManagerStorageDown}
  - eval_time: 30m
    alertname: BuilderManagerStorageDown
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: Archives cannot be stored. Run kubectl buildermgr doctor.
- name: a long queue moves, and then stands still
  interval: 1m
  input_series:
  - {series: 'buildermgr_queue_depth', values: 50x120}
  - {series: 'buildermgr_builds_total', values: 0+1x40 40x80}
  alert_rule_test:
  - {eval_time: 40m, alertname: BuilderManagerQueueStuck}
  - eval_time: 90m
    alertname: BuilderManagerQueueStuck
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Builds wait for a slot, and none ends. Raise BUILDERMGR_PACKAGE_CONCURRENCY, or lower the timeout.
- name: a Package waits on
  interval: 1m
  input_series:
  - {series: 'buildermgr_oldest_wait_seconds', values: 0+60x90}
  alert_rule_test:
  - {eval_time: 55m, alertname: BuilderManagerPackageWaiting}
  - eval_time: 70m
    alertname: BuilderManagerPackageWaiting
    exp_alerts:
    - exp_labels: {severity: info}
      exp_annotations:
        summary: A Package has waited for over an hour. Run kubectl get packages -A -o wide.
- name: scripts fail, and later pods are lost
  interval: 1m
  input_series:
  - {series: 'buildermgr_builds_total{reason="CommandFailed"}', values: 0+2x90}
  - {series: 'buildermgr_builds_total{reason="BuilderLost"}', values: 0x45 1+1x45}
  alert_rule_test:
  - {eval_time: 45m, alertname: BuilderManagerPlatformFaults}
  - eval_time: 80m
    alertname: BuilderManagerPlatformFaults
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: The platform spoils over a tenth of the builds. Run kubectl get packagebuilds -A.
- name: Packages are outdated on purpose, and later rebuilds halt
  interval: 1m
  input_series:
  - {series: 'buildermgr_outdated_packages{reason="OutdatedOnPurpose"}', values: 9x90}
  - {series: 'buildermgr_outdated_packages{reason="UpdatesHalted"}', values: 0x45 4x45}
  alert_rule_test:
  - {eval_time: 45m, alertname: BuilderManagerUpdatesFailing}
  - eval_time: 80m
    alertname: BuilderManagerUpdatesFailing
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Functions stay on an outdated builder, because their rebuilds fail.
- name: Knative functions are updated, and later one is held
  interval: 1m
  input_series:
  - {series: 'buildermgr_knative_functions{state="Updating"}', values: 9x150}
  - {series: 'buildermgr_knative_functions{state="UpdateHeld"}', values: 0x70 1x80}
  alert_rule_test:
  - {eval_time: 120m, alertname: BuilderManagerMiddlewareOutdated}
  - eval_time: 140m
    alertname: BuilderManagerMiddlewareOutdated
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Knative functions stay on outdated middleware. Run kubectl buildermgr outdated -A.
