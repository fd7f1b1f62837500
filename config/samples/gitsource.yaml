# Put in your repository and Environment, and remove suspend.
apiVersion: buildermgr.dev/v1alpha1
kind: GitSource
metadata:
  name: hello-from-git
spec:
  suspend: true
  repository:
    url: https://git.example.com/team/functions.git
    branch: main
    path: hello
  environment: shell
  interval: 5m
