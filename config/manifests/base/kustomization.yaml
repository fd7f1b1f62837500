# What both OLM packages hold. `make bundle` folds the Deployment, its ClusterRole and the samples into the CSV.
resources:
- csv.yaml
- ../../default
- ../../crd
- ../../samples
patches:
- path: manager_patch.yaml
