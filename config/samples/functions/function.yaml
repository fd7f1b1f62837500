apiVersion: functions.dev/v1alpha1
kind: Function
metadata:
  name: hello
spec:
  repository:
    url: https://git.example.com/team/hello.git
    branch: main
  registry:
    authSecretRef:
      name: hello-registry-auth
