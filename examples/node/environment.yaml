apiVersion: fission.io/v1
kind: Environment
metadata:
  name: node
spec:
  version: 3
  runtime:
    image: ghcr.io/fission/node-env-22
  builder:
    image: docker.io/library/node:26-alpine
