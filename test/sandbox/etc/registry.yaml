version: 0.1
http:
  addr: ":5000"
storage:
  filesystem:
    rootdirectory: /run/registry
  delete:
    enabled: true
log:
  level: error
