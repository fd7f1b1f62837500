# A merge patch for Argo CD's ConfigMap argocd-cm.
data:
  resource.customizations.health.fission.io_Package: &health |
    -- Ready stays True while the last good archive serves, so a Package is judged by Build.
    local wanted = obj.kind == "Package" and "Build" or "Ready"
    local passing = {BuilderStarting = true, StorageStarting = true, VolumePending = true, Rebuilding = true, BuilderChanged = true,
      BuildPending = true, BuildRunning = true, Queued = true, Fetching = true, ServiceReadyUnknown = true}
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      if condition.type == "Update" and condition.status == "Unknown" then
        return {status = "Progressing", message = condition.message}
      end
    end
    for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
      if condition.type == wanted and condition.observedGeneration == obj.metadata.generation then
        local status = "Degraded"
        if condition.status == "True" then
          status = "Healthy"
        elseif condition.reason == "Suspended" or condition.reason == "StockManagerRunning" then
          status = "Suspended"
        elseif condition.status == "Unknown" or passing[condition.reason] then
          status = "Progressing"
        end
        return {status = status, message = condition.message}
      end
    end
    return {status = "Progressing", message = "The operator has not seen this generation yet."}
  resource.customizations.health.fission.io_Environment: *health
  resource.customizations.health.buildermgr.dev_GitSource: *health
  resource.customizations.health.buildermgr.dev_PackageImage: *health
  resource.customizations.health.buildermgr.dev_BuilderManager: *health
  resource.customizations.health.functions.dev_Function: *health
