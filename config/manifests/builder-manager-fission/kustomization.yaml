# The package for clusters where Fission owns the fission.io CRDs and the storage.
resources:
- ../base
patches:
- path: csv_patch.yaml
- path: manager_patch.yaml
