# Put in your Package, and a repository that you may push to.
apiVersion: buildermgr.dev/v1alpha1
kind: PackageImage
metadata:
  name: my-function
spec:
  package: my-function
  repository: registry.example.com/team/my-function
  registryAuthSecretRef:
    name: registry-login
