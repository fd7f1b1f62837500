apiVersion: fission.io/v1
kind: Environment
metadata:
  name: java
spec:
  version: 3
  # The jar is the archive: it is neither zipped by the builder nor unpacked for the function.
  keeparchive: true
  runtime:
    image: docker.io/library/eclipse-temurin:17-jre
  builder:
    image: docker.io/library/maven:3-eclipse-temurin-17
