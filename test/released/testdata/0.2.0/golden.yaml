# Computed by 0.2.0 (commit 4339271), compiled with Go 1.26.3. Never edit a value to make a test pass.
agent:
  content digest: "sha256:2ae02ff22c5729409acb3d1eb4e6e018e3fbb4adcb09fe8ebe59e6053b691307"
builder:
  cache claim: "python-cache-9630fba4"
  id: "4bba001dcb01289f84f7d298"
  isolated spec hash: "162e69c9d13ee82bc7806f88"
  service name: "env-3-13-python-eb7adf-7"
  shortened name: "long-long-long-long-long-long-long-long-long-long-long-67a9a2c9"
  spec hash: "ec16504914a92184eb14a955"
  variables: "7fa5f3bea6f2b8a83ad12c40"
deployment zip:
  directory: "sha256:977915ff15e0223574f6d4a03ce4f27654a637120639ddd43a468e6c5e8215dc"
  single file: "sha256:d1e573210782f9a597148ca7ef8bc58c530e93654cc95ab82ec4002cac3914a6"
git checkout:
  archive: "ac2fe8a1eb089c798e598567e05b0af9a255d1a413aae21a101b4c07f8d511d3"
  content: "82b2e0869c2a8072c5b75fce9efa079136b0d845ffd653bf50892a7f854da658"
git selection:
  branch and path: "6f783bf4f07b10dadbe5d47a"
  commit: "9f200a1580682fceaaa6f10a"
  default branch: "bb6fe4c6fc0686140f68cda2"
  ref and include: "24c3a8598c899050e3ebb162"
  semver: "e1a05d3226eb2f857ee0f2bd"
  tag: "1048231dc21792cc01ce1e88"
knative function:
  build id: "f7995a925db2809ac2f76c456"
knative project:
  code: "32ba8979a81fd5b26fe560f9"
  content: "6543ea34831f31516e25afd7"
oci delivery:
  config: "sha256:6c1d12c6f95822863e3dee31d491d8b0cb2d78f3f1bc269bf99d44724389b992"
package:
  build id: "b6f2073c7f00689417c88d284"
  command key: "adb30ff6352ce6ead4feda7a"
  content hash: "sha256:1e60b593a67688c16b2eade41281c592dc53cf58da9d5ec2239cfac3c257812f"
  forwarded rebuild: "fbf2b22c1b4eb29a8456f507"
  inherited key: "ed8b4febb03529e671eb014f"
  literal location: "f49991938c2bd8229c34ce91"
  oci location: "2d81eeab3c1f563c7732231e"
  rebuild token: "fbf2b22c1b4eb29a8456f507"
  reuse key: "826ec39f456129eae022151c"
  source key: "f7490d9fa64b74f578dd6727"
  url location: "1557d1e488127d4de7d408a2"
package image:
  code diffID: "sha256:dee0d89886e30d52e5a2b25e23bcf814b5388726fab69fdf177d22ef5c1dfef2"
  code digest: "sha256:ea8ab7f2547a6824e3eccfcf87619d8e8656b4263a91965f275b8df74490b07f"
  dependencies diffID: "sha256:4e57a12daa536f0193e04158b9f241c1f090c8aa783a4a6fbdee7724e17caf84"
  dependencies digest: "sha256:2630cefe688fa3d904683da36d777adc0bb114558df52a1b9dbd02e91330abb3"
  image: "sha256:85074d6415ed7f0c3426dd87ce36f240b34e7d47946e529731e1c5645563fd91"
  launcher diffID: "sha256:b993513e0329e75ebc635b1dd59eb017df487f4d9533aaacc6c26cef9c4e29d2"
  launcher digest: "sha256:ddc8bc0bb5e5310504c0a194cd2c5e147eb35fc9c2a65ca30957ada006510959"
plugin source:
  tree: "sha256:583c9875536a00e1ddff9a7c77eebd887c7257e521c132efe8b987f6bab969d4"
pod inputs:
  digest: "9f09a4b5e645a34e29d3a0fc"
pod template:
  hash: "db7067c64cd1ea981d2f4658"
  shape: "1d8bcd985b1ec4ee46b31fb3"
provenance:
  statement: "sha256:fcec70788139e377c659f824a35ba1bedef231ae7a5b8528094af7cdfd8f91ac"
restricted builder:
  user: "28550"
source tree:
  single file: "sha256:0d3538b414d14d118955f3ad60fe41d785b68854cb080710242b0b0906b531a2"
  subdirectory: "sha256:f2941ced0b7334c64d5ba82fc93f1a0d8a4303b6d6e033e5705d398bba94f470"
  zip: "sha256:583c9875536a00e1ddff9a7c77eebd887c7257e521c132efe8b987f6bab969d4"
storage:
  bucket location: "51ff5080ca0663b61785323a"
  deployment series: "21b29b33"
  keys annotation: "fcc98660f84ef9ddf2b4f2b2"
  log series: "43a7ac54"
  source series: "46e38431"
  transfer token: "3c469e9d6c5875d37a43f353d4f88e61fcf812c66eee3457465a40b0da4153e0"
toolchain:
  minimal name: "func_476c95c7a578"
  name: "func_5f34a1ebd0c0"
  resource version: "e6abe0"
  spec hash: "bee34b9ecc4f9183f3074c65"
  uid: "89d39d75cc7eec9c53172c05"
