# One GitSource for each folder of repository/. They share polls and clones, and each rebuilds only for its own folder.
apiVersion: buildermgr.dev/v1alpha1
kind: GitSource
metadata:
  name: greeter
spec:
  environment: shell
  repository:
    url: https://git.example.com/team/functions.git
    path: greeter
---
apiVersion: buildermgr.dev/v1alpha1
kind: GitSource
metadata:
  name: clock
spec:
  environment: shell
  repository:
    url: https://git.example.com/team/functions.git
    path: clock
