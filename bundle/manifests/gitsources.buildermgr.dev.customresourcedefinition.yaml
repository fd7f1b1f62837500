apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: gitsources.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: GitSource
    listKind: GitSourceList
    plural: gitsources
    shortNames:
    - gitsrc
    singular: gitsource
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.repository.url
      name: URL
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.archive.commit
      name: Serving
      priority: 1
      type: string
    - jsonPath: .status.lastCheckTime
      name: Checked
      priority: 1
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GitSource follows a Git repository into a Package of the same
          name, which it creates and keeps.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which repository to follow, and how to build it.
            properties:
              autoUpdate:
                description: |-
                  AutoUpdate says whether a changed builder rebuilds the Package. New commits are built either way.
                  Default: the Environment's setting, and then the BuilderManager's.
                type: boolean
              buildcmd:
                description: 'BuildCommand is the Package''s build command. Default:
                  the Environment''s.'
                maxLength: 16384
                type: string
              commitStatus:
                description: CommitStatus reports each build and rollout to the repository's
                  server.
                properties:
                  apiURL:
                    description: 'APIURL is the root of the server''s API, such as
                      https://git.example.com/api/v4. Default: the provider''s usual
                      one.'
                    maxLength: 900
                    pattern: ^https?://[^@?#]+$
                    type: string
                  context:
                    description: 'Context is the name of the build''s status. Default:
                      buildermgr/NAMESPACE/NAME. The rollout''s status appends /rollout.'
                    maxLength: 200
                    type: string
                  provider:
                    description: 'Provider is github, gitlab or gitea. Default: the
                      one of these words that the host''s name has.'
                    enum:
                    - github
                    - gitlab
                    - gitea
                    type: string
                  secretRef:
                    description: |-
                      SecretRef names a Secret with an access token under "token", "password" or "bearerToken", and optionally "ca.crt".
                      Its annotation buildermgr.dev/git-hosts must list the repository's host.
                    properties:
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              environment:
                description: Environment is the name of the Environment, in this namespace,
                  whose builder builds the source.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              interval:
                description: |-
                  Interval is the time between two checks of the repository, such as "30s" or "1h30m".
                  Default: 1m. A value below the operator's minimum counts as that minimum.
                maxLength: 32
                pattern: ^([0-9]{1,5}(\.[0-9]{1,3})?(s|m|h)){1,3}$
                type: string
              registryAuthSecretRef:
                description: RegistryAuthSecretRef names the dockerconfigjson Secret
                  with which the built archive is pushed to a registry.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              repository:
                description: Repository says where the source is.
                properties:
                  authSecretRef:
                    description: |-
                      AuthSecretRef names a Secret with "username" and "password", "bearerToken", or "identity" and "known_hosts",
                      and optionally "ca.crt". Its annotation buildermgr.dev/git-hosts must list the repository's host.
                    properties:
                      name:
                        description: Name is the Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  branch:
                    description: 'Branch is the branch to follow. Default: the repository''s
                      own default branch.'
                    maxLength: 255
                    type: string
                  commit:
                    description: Commit pins one commit, by all 40 digits of its hash.
                    pattern: ^[0-9a-fA-F]{40}$
                    type: string
                  include:
                    description: |-
                      Include names further folders and files, from the top of the repository. The build finds them where they lie in the repository,
                      as at ../../lib, and a commit to one starts a build.
                    items:
                      maxLength: 1024
                      type: string
                      x-kubernetes-validations:
                      - message: 'include must not contain ''..'': name it from the
                          top of the repository'
                        rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  insecureAcceptUnknownHostKey:
                    description: |-
                      InsecureAcceptUnknownHostKey accepts an SSH server that "known_hosts" does not list.
                      A server that it lists with another key is still refused.
                    type: boolean
                  insecureAllowHTTPCredentials:
                    description: InsecureAllowHTTPCredentials lets credentials be
                      sent to an http:// URL, unencrypted.
                    type: boolean
                  path:
                    description: 'Path is the folder to build. Commits that change
                      nothing in it start no build. Default: the whole repository.'
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: path must not contain '..'
                      rule: '!self.matches(''(^|/)[.][.](/|$)'')'
                  ref:
                    description: Ref follows any ref by its whole name, such as refs/pull/1/head.
                      It cannot be set beside branch, tag, semver or commit.
                    maxLength: 255
                    pattern: ^refs/\S+$
                    type: string
                  semver:
                    description: SemVer follows the highest tag in a range of versions,
                      such as "1.x" or ">=1.2 <2".
                    maxLength: 255
                    type: string
                  submodules:
                    description: 'Submodules says whether the submodules under Path
                      are fetched. Default: true.'
                    type: boolean
                  tag:
                    description: Tag is the tag to follow.
                    maxLength: 255
                    type: string
                  url:
                    description: URL is https://HOST/PATH, http://HOST/PATH, ssh://USER@HOST[:PORT]/PATH
                      or USER@HOST:PATH. It holds no password.
                    maxLength: 900
                    type: string
                    x-kubernetes-validations:
                    - message: 'url must start with https://, http://, ssh:// or USER@HOST:'
                      rule: self.matches('^(https?://|ssh://|[^/:@]+@[^/@]+:).+')
                    - message: 'url must hold no password: put it in the Secret that
                        authSecretRef names'
                      rule: '!self.matches(''^[a-z]+://[^/@]*:[^/]*@'')'
                required:
                - url
                type: object
                x-kubernetes-validations:
                - message: set at most one of branch, tag, semver and commit
                  rule: '[has(self.branch), has(self.tag), has(self.semver), has(self.commit)].filter(x,
                    x).size() <= 1'
              suspend:
                description: Suspend stops all checks and leaves the Package as it
                  is.
                type: boolean
              webhookSecretRef:
                description: |-
                  WebhookSecretRef names a Secret whose key "token" signs the push webhooks for this source.
                  Its annotation buildermgr.dev/git-hosts must list the repository's host.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
            required:
            - environment
            - repository
            type: object
          status:
            description: Status says what was last found in the repository, and what
              became of it.
            properties:
              archive:
                description: Archive is the last good deployment archive.
                properties:
                  buildTime:
                    description: BuildTime is when its build ended.
                    format: date-time
                    type: string
                  commit:
                    description: Commit is the one that it was built from, and so
                      the one that is serving.
                    type: string
                  sha256:
                    description: SHA256 is its checksum, unless it is an image.
                    type: string
                  url:
                    description: 'URL is where it is stored: a URL, or an image by
                      digest.'
                    type: string
                type: object
              asked:
                description: Asked answers a value of check-now that names a commit.
                properties:
                  commit:
                    description: Commit has all its digits. It is empty if the commit
                      is not in the history of what is followed.
                    type: string
                  content:
                    description: Content identifies the files that the source has
                      at that commit.
                    type: string
                  problem:
                    description: Problem says why either is not known.
                    type: string
                type: object
              branch:
                description: Branch is the branch that is followed, also when it is
                  the repository's default.
                type: string
              builder:
                description: Builder compares the builder of that archive with the
                  Environment's.
                properties:
                  available:
                    description: Available is the one that a new build would get.
                    type: string
                  current:
                    description: Current built the deployment archive.
                    type: string
                type: object
              commit:
                description: Commit is the latest commit that was fetched.
                type: string
              conditions:
                description: Conditions are SourceReady, Built, UpToDate, and Ready,
                  which is derived from them.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              earlierSources:
                description: EarlierSources are the last 10 that were replaced, oldest
                  first.
                items:
                  description: EarlierSource is a set of files that the folder once
                    had.
                  properties:
                    content:
                      description: Content identifies the names, modes and bytes of
                        its files.
                      type: string
                    origin:
                      description: Origin is URL@COMMIT of the commit that it was
                        packed from.
                      type: string
                  required:
                  - content
                  - origin
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              events:
                description: Events are the last 20 things that happened, oldest first.
                items:
                  description: GitSourceEvent is one thing that happened to a GitSource.
                  properties:
                    message:
                      description: Message gives the details.
                      type: string
                    reason:
                      description: Reason says what happened, in one word.
                      type: string
                    time:
                      description: Time is when it was noticed.
                      format: date-time
                      type: string
                    type:
                      description: Type is Normal or Warning.
                      type: string
                  required:
                  - reason
                  - time
                  - type
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              forwarded:
                additionalProperties:
                  type: string
                description: Forwarded holds digests of the rebuild and cancel annotations
                  that were last passed on to the Package.
                type: object
              lastCheckTime:
                description: LastCheckTime is when the last check of the repository
                  ended.
                format: date-time
                type: string
              lastHandledCheckNow:
                description: LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now
                  at the last check.
                type: string
              lastPushTime:
                description: LastPushTime is when the last signed push webhook arrived.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              ref:
                description: Ref is the ref that is followed, if it is neither a branch
                  nor a tag.
                type: string
              reported:
                description: Reported is the last commit status that was sent, as
                  the commit and its state.
                type: string
              reportedRollout:
                description: ReportedRollout is the last commit status that was sent
                  for a rollout.
                properties:
                  archive:
                    description: Archive identifies the archive, as in a PackageImage's
                      status.
                    type: string
                  commit:
                    description: Commit is the commit that has the status.
                    type: string
                  state:
                    description: State is pending, success, failure or error.
                    type: string
                required:
                - archive
                - commit
                - state
                type: object
              revision:
                description: Revision is the branch or tag and the commit, shortened
                  for display.
                type: string
              source:
                description: Source is the archive of the folder, which is the Package's
                  source.
                properties:
                  content:
                    description: Content identifies the names, modes and bytes of
                      its files.
                    type: string
                  leftOut:
                    description: LeftOut has a line for each of the first paths that
                      a .sourceignore hides, with its rule.
                    type: string
                  origin:
                    description: Origin is URL@COMMIT of the commit that it was packed
                      from. Later commits have left the folder as it was.
                    type: string
                  selection:
                    description: Selection identifies the URL, ref, path and submodule
                      setting under which it was last compared with the repository.
                    type: string
                  sha256:
                    description: SHA256 is its checksum.
                    type: string
                  url:
                    description: URL is where it is stored.
                    type: string
                type: object
              tag:
                description: Tag is the tag that is followed, or that the range of
                  versions chose.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
