# func-operator's CRD, as the self-contained bundle owns it. It keeps the fields that it does not know.
resources:
- functions.dev_functions.yaml
