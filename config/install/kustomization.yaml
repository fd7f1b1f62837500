# The source of install.yaml. It holds no fission.io CRD, so applying it can never replace Fission's.
resources:
- ../namespace
- ../crd
- ../default
