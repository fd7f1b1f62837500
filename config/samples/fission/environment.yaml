apiVersion: fission.io/v1
kind: Environment
metadata:
  name: shell
spec:
  version: 3
  runtime:
    image: busybox:1.37
  builder:
    image: busybox:1.37
    command: sh build.sh
