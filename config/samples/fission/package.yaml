apiVersion: fission.io/v1
kind: Package
metadata:
  name: hello
spec:
  environment:
    name: shell
    namespace: ""
  source:
    type: literal
    # A zip of one file, build.sh: mkdir -p "$DEPLOY_PKG" && echo hello > "$DEPLOY_PKG/hello.txt"
    literal: UEsDBBQAAAAAAAAAIQCLcsBaPwAAAD8AAAAIAAAAYnVpbGQuc2hta2RpciAtcCAiJERFUExPWV9QS0ciICYmIGVjaG8gaGVsbG8gPiAiJERFUExPWV9QS0cvaGVsbG8udHh0IgpQSwECFAMUAAAAAAAAACEAi3LAWj8AAAA/AAAACAAAAAAAAAAAAAAApIEAAAAAYnVpbGQuc2hQSwUGAAAAAAEAAQA2AAAAZQAAAAAA
