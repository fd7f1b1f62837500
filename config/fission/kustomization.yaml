# The fission.io CRDs that the self-contained bundle owns. functions.yaml is left out on purpose.
resources:
- environments.yaml
- packages.yaml
