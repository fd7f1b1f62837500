apiVersion: fission.io/v1
kind: Environment
metadata:
  name: python
spec:
  version: 3
  runtime:
    image: ghcr.io/fission/python-env
  builder:
    image: docker.io/library/python:3.13-alpine
