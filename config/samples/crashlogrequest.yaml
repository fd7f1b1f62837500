# The kubectl plugin creates these. This one has no encryptedOutput, so it is rejected and expires.
apiVersion: buildermgr.dev/v1alpha1
kind: CrashLogRequest
metadata:
  name: example
spec:
  crash:
    pod: hello-6d4b75cb6d-x2x7k
    container: hello
  user: developer
