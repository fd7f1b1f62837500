# The operator writes one of these for each run. Creating one starts nothing.
apiVersion: buildermgr.dev/v1alpha1
kind: PackageBuild
metadata:
  name: example
spec:
  package: hello
  environment: shell
  attempt: 1
  trigger: Created
  command: sh build.sh
