resources:
- environment.yaml
- package.yaml
