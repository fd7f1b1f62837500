resources:
- function.yaml
