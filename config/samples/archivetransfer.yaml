# The kubectl plugin creates these. This one has a token that nobody holds, so it only expires.
apiVersion: buildermgr.dev/v1alpha1
kind: ArchiveTransfer
metadata:
  name: example
spec:
  tokenSHA256: "0000000000000000000000000000000000000000000000000000000000000000"
  downloadPackage: hello
