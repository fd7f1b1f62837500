# The releases that were cut, oldest first. Only `make release` writes this file.
- base: buildermgr/builder-manager
  channels:
  - stable
  - fast
  commit: 496770352d73bdb7cdaff472d560bddb97ee0b3f
  created: ""
  image: buildermgr/builder-manager:v0.1.0
  seals:
    builder-manager:
      bundle: a37075f76962782e5337e78d2ec3dce5a5ddd078f45213e30dc42b9e09466397
      catalogEntry: 23974868cf3ff31d96cf0495ca64e61e8160d5802cd8ef9054d133b820e6a782
      managerRole: builder-manager.v0-365d5gsvk9wjdf4w36mevuhv5mjo50aknjf13bnjsisk
    builder-manager-fission:
      bundle: 5d7b5845e6dd5f13fbc7d42ca0d314971c1c92854127455eb0c50cbc81dc22df
      catalogEntry: 54fef650b460fb75f8568934579db94a6e822ce91357272f0c1cf79889c98abc
      managerRole: builder-manager-fi-365d5gsvk9wjdf4w36mevuhv5mjo50aknjf13bnjsisk
  version: 0.1.0
- base: buildermgr/builder-manager
  channels:
  - stable
  - fast
  commit: 4339271ccd196539e8ae67d7be76984bfa1604a2
  created: "2027-01-02T15:46:15Z"
  image: buildermgr/builder-manager:v0.2.0
  seals:
    builder-manager:
      bundle: 17b4e0f2fde71c3d30796508fab8dcb90d3270f7d21e8679a9a9daa0cd55942b
      catalogEntry: a6b7ec4f0e8e6ea3e5c64dce8acbc0e8ee3e3448716565349a2d6d5952e504f7
      managerRole: builder-manager.v0.-gh4vv39k482o90wpzrz3do31faultkzc00in3tf9v6t
    builder-manager-fission:
      bundle: 374de2e65781e54a7152b6b8a213a279cece083da19a49d91eb13ca905948115
      catalogEntry: c7f23df7d039418c71b271d34303e590e91ccb2614605240b49e6afb000ef17c
      managerRole: builder-manager-fis-gh4vv39k482o90wpzrz3do31faultkzc00in3tf9v6t
  version: 0.2.0
