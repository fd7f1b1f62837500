apiVersion: fission.io/v1
kind: Environment
metadata:
  name: go
spec:
  version: 3
  runtime:
    image: ghcr.io/fission/binary-env
  builder:
    image: docker.io/library/golang:1.27-alpine
