# `make dist` fills in the version, and adds each platform with its checksum.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: buildermgr
spec:
  version: VERSION
  homepage: https://github.com/buildermgr/builder-manager
  shortDescription: Build serverless functions with builder-manager
  description: |
    Packs a folder, builds it as a Fission Package and follows the log. It also
    explains, repeats, cancels and downloads builds, and checks the install.
  platforms:
