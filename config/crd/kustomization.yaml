resources:
- bases/buildermgr.dev_archivetransfers.yaml
- bases/buildermgr.dev_buildermanagers.yaml
- bases/buildermgr.dev_crashlogrequests.yaml
- bases/buildermgr.dev_gitsources.yaml
- bases/buildermgr.dev_packagebuilds.yaml
- bases/buildermgr.dev_packageimages.yaml
