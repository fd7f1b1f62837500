# The self-contained package.
resources:
- ../base
- ../../fission
- ../../samples/fission
- ../../functions
- ../../samples/functions
patches:
- path: csv_patch.yaml
