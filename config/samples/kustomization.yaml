# One example of each kind, shown by OperatorHub. Those of other projects' kinds are in fission/ and functions/.
resources:
- archivetransfer.yaml
- buildermanager.yaml
- crashlogrequest.yaml
- gitsource.yaml
- packagebuild.yaml
- packageimage.yaml
