---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: archivetransfers.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: ArchiveTransfer
    listKind: ArchiveTransferList
    plural: archivetransfers
    singular: archivetransfer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.uploadBytes
      name: Upload
      type: integer
    - jsonPath: .spec.downloadPackage
      name: Download
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ArchiveTransfer lets the holder of a token move one archive to or from storage, for its namespace.
          The kubectl plugin creates it, so that a user's own RBAC decides and no user needs storage's key.
          The operator deletes it when it is used, or after ten minutes.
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
            description: ArchiveTransferSpec says what may be moved, and by whom.
            properties:
              downloadPackage:
                description: DownloadPackage names the Package whose deployment archive
                  is read.
                maxLength: 253
                minLength: 1
                type: string
              tokenSHA256:
                description: TokenSHA256 is the hex digest of the token that the caller
                  presents.
                pattern: ^[0-9a-f]{64}$
                type: string
              uploadBytes:
                description: UploadBytes is the size of the source archive to store.
                format: int64
                minimum: 1
                type: integer
            required:
            - tokenSHA256
            type: object
            x-kubernetes-validations:
            - message: set either uploadBytes or downloadPackage
              rule: has(self.uploadBytes) != has(self.downloadPackage)
            - message: a transfer cannot be changed
              rule: self == oldSelf
          status:
            description: ArchiveTransferStatus says where to go.
            properties:
              path:
                description: Path is the address of the transfer below the API server's,
                  which passes it on to the operator.
                type: string
              refusal:
                description: Refusal says why the transfer cannot be made.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: buildermanagers.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: BuilderManager
    listKind: BuilderManagerList
    plural: buildermanagers
    shortNames:
    - bmgr
    singular: buildermanager
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.storage.mode
      name: Storage
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          BuilderManager holds the operator's live settings and shows the health of
          the install. The operator creates it, with defaults, if it is absent.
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
            description: BuilderManagerSpec holds settings that take effect without
              a restart.
            properties:
              autoUpdate:
                description: |-
                  AutoUpdate rebuilds Packages whose builder has changed. Default: true.
                  An Environment, a Package or a GitSource can override it.
                type: boolean
              disableEnvironmentStatus:
                description: |-
                  DisableEnvironmentStatus stops the operator from writing the status of
                  Environments. Any write to one can later make Fission roll its warm pool.
                type: boolean
              fissionNamespace:
                description: 'FissionNamespace is the only namespace in which the
                  operator looks for Fission. Default: "fission".'
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              storage:
                description: Storage says where deployment archives go.
                properties:
                  ephemeral:
                    description: Ephemeral keeps archives in the storage pod and loses
                      them with it. For trials only.
                    type: boolean
                  mode:
                    description: Mode is Auto (default), Builtin or Fission. Auto
                      uses Fission's storage when Fission is installed.
                    enum:
                    - Auto
                    - Builtin
                    - Fission
                    type: string
                  s3:
                    description: S3 keeps the built-in storage's archives in a bucket.
                      Those of its volume are copied there.
                    properties:
                      bucket:
                        description: Bucket is its name.
                        pattern: ^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$
                        type: string
                      endpoint:
                        description: 'Endpoint is the service, as http[s]://host[:port].
                          Default: Amazon''s.'
                        maxLength: 300
                        pattern: ^https?://[^/@?#$\s]+/?$
                        type: string
                      prefix:
                        description: Prefix is a folder of the bucket. Each cluster
                          needs its own, since it prunes the archives that it does
                          not use.
                        pattern: ^[A-Za-z0-9_./-]{1,200}$
                        type: string
                      region:
                        description: 'Region is the bucket''s. Default: the service
                          is asked.'
                        pattern: ^[A-Za-z0-9_-]{1,63}$
                        type: string
                      replicas:
                        description: 'Replicas is the number of storage pods. Default:
                          2.'
                        format: int32
                        maximum: 50
                        minimum: 1
                        type: integer
                      secretName:
                        description: SecretName is a Secret in the operator's namespace,
                          with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - bucket
                    - secretName
                    type: object
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: 'Size of the built-in storage''s volume. Default:
                      10Gi. It can grow if the class allows, and never shrinks.'
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: size must be a positive quantity, such as 10Gi
                      rule: 'type(self) == int ? self > 0 : (self.matches(''^[0-9.]{1,15}([kMGTP]|[KMGTP]i)?$'')
                        && isQuantity(self) && quantity(self).isGreaterThan(quantity(''0'')))'
                  storageClassName:
                    description: |-
                      StorageClassName is the class of the built-in storage's volume. Default:
                      the cluster's default class. "" binds a PersistentVolume that has no class.
                      A claim that is already bound keeps its class.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: ephemeral storage has no storage class
                  rule: '!(has(self.ephemeral) && self.ephemeral && has(self.storageClassName))'
                - message: storage is either ephemeral or in S3
                  rule: '!(has(self.ephemeral) && self.ephemeral && has(self.s3))'
            type: object
          status:
            description: BuilderManagerStatus is the health of the install.
            properties:
              conditions:
                description: Conditions are Ready, Active, StorageReady and, beside
                  Fission, HandoverSafe.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              storage:
                description: Storage is the service that new archives go to.
                properties:
                  mode:
                    description: Mode is Builtin, Fission or External.
                    type: string
                  url:
                    description: URL is the service's base address.
                    type: string
                type: object
              version:
                description: Version is the release of the running operator.
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: there is one BuilderManager, and its name is 'cluster'
          rule: self.metadata.name == 'cluster'
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: environments.fission.io
spec:
  group: fission.io
  names:
    kind: Environment
    listKind: EnvironmentList
    plural: environments
    singular: environment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.builder.image
      name: Builder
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
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Environment names the images that build and run one language's
          functions.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The images and their settings.
            properties:
              allowAccessToExternalNetwork:
                description: Under Istio, leave the sidecar out of the pods.
                type: boolean
              allowedFunctionsPerContainer:
                description: Read by Fission only.
                enum:
                - single
                - infinite
                type: string
              builder:
                description: The pod that builds source Packages.
                properties:
                  command:
                    description: The build command of Packages that name none.
                    type: string
                  container:
                    description: A core/v1 Container, merged into the main container.
                    properties:
                      securityContext:
                        description: The container's security settings.
                        properties:
                          allowPrivilegeEscalation:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - message: privilege escalation is not allowed
                              rule: '!self'
                          capabilities:
                            description: Capabilities to add and drop.
                            properties:
                              add:
                                description: Only NET_BIND_SERVICE may be added.
                                items:
                                  enum:
                                  - NET_BIND_SERVICE
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          privileged:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - message: privileged containers are not allowed
                              rule: '!self'
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  image:
                    description: Any image that holds the language's tools. Empty
                      means no builder.
                    type: string
                  podspec:
                    description: A core/v1 PodSpec, merged into the pod.
                    properties:
                      hostIPC:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      hostNetwork:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      hostPID:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      serviceAccount:
                        description: Must be empty.
                        type: string
                        x-kubernetes-validations:
                        - message: choosing a service account is not allowed
                          rule: self == ''
                      serviceAccountName:
                        description: Must be empty.
                        type: string
                        x-kubernetes-validations:
                        - message: choosing a service account is not allowed
                          rule: self == ''
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
              imagepullsecret:
                description: The Secret with which the images are pulled.
                type: string
              keeparchive:
                description: Store the build's one output file as it is, such as a
                  jar, instead of zipping it.
                type: boolean
              poolsize:
                description: The number of warm function pods. Read by Fission only.
                minimum: 0
                type: integer
              resources:
                description: The resources of function pods. Read by Fission only.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              runtime:
                description: The image in which Fission runs functions. It plays no
                  part in builds.
                properties:
                  container:
                    description: A core/v1 Container, merged into the main container.
                    properties:
                      securityContext:
                        description: The container's security settings.
                        properties:
                          allowPrivilegeEscalation:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - message: privilege escalation is not allowed
                              rule: '!self'
                          capabilities:
                            description: Capabilities to add and drop.
                            properties:
                              add:
                                description: Only NET_BIND_SERVICE may be added.
                                items:
                                  enum:
                                  - NET_BIND_SERVICE
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          privileged:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - message: privileged containers are not allowed
                              rule: '!self'
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  image:
                    description: The runtime image.
                    type: string
                  podspec:
                    description: A core/v1 PodSpec, merged into the pod.
                    properties:
                      hostIPC:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      hostNetwork:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      hostPID:
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - message: sharing a namespace with the host is not allowed
                          rule: '!self'
                      serviceAccount:
                        description: Must be empty.
                        type: string
                        x-kubernetes-validations:
                        - message: choosing a service account is not allowed
                          rule: self == ''
                      serviceAccountName:
                        description: Must be empty.
                        type: string
                        x-kubernetes-validations:
                        - message: choosing a service account is not allowed
                          rule: self == ''
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - image
                type: object
                x-kubernetes-preserve-unknown-fields: true
              terminationGracePeriod:
                description: Seconds that a function pod gets to stop. Read by Fission
                  only.
                format: int64
                minimum: 0
                type: integer
              version:
                description: The version of Fission's environment interface. Version
                  1 has no builder.
                maximum: 3
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: version cannot be changed
                  rule: self == oldSelf
            required:
            - runtime
            - version
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the builder is ready.
            properties:
              conditions:
                description: Ready, with the cause when it is False.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - metadata
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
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
          name, which it creates and owns.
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
                  sha256:
                    description: SHA256 is its checksum, unless it is an image.
                    type: string
                  url:
                    description: 'URL is where it is stored: a URL, or an image by
                      digest.'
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: packagebuilds.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: PackageBuild
    listKind: PackageBuildList
    plural: packagebuilds
    shortNames:
    - pkgbuild
    singular: packagebuild
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.package
      name: Package
      type: string
    - jsonPath: .spec.attempt
      name: Attempt
      type: integer
    - jsonPath: .spec.trigger
      name: Trigger
      type: string
    - jsonPath: .status.result
      name: Result
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.timings.total
      name: Duration
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.pod
      name: Pod
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PackageBuild is the history of one run of a Package's build. The operator
          writes it and keeps the last 20 for each Package. Creating, editing or
          deleting one starts and stops nothing.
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
            description: PackageBuildSpec holds the inputs of the run.
            properties:
              attempt:
                description: Attempt counts the Package's runs, retries included.
                format: int64
                type: integer
              command:
                description: Command is the build command.
                type: string
              commit:
                description: Commit is the repository and commit that the source came
                  from, as URL@COMMIT.
                type: string
              environment:
                description: Environment is the name of the Environment whose builder
                  ran it.
                type: string
              package:
                description: Package is the name of the Package that was built.
                type: string
              source:
                description: Source is the source's URL without credentials, or the
                  digest of its literal bytes.
                type: string
              trigger:
                description: 'Trigger says why it ran: Created, Source, Commit, Command,
                  Environment, Builder, Request or ArchiveLost.'
                type: string
            required:
            - package
            type: object
          status:
            description: Status is no subresource, so that a short build is recorded
              in one write.
            properties:
              archiveSHA256:
                description: ArchiveSHA256 is the deployment archive's checksum.
                type: string
              archiveURL:
                description: 'ArchiveURL is where the deployment archive was stored:
                  a URL, or an image by digest.'
                type: string
              builderImage:
                description: BuilderImage is the image that the pod ran, by digest.
                type: string
              completionTime:
                description: CompletionTime is when the run ended.
                format: date-time
                pattern: ^[0-9-]+T[0-9:]+Z$
                type: string
              exitCode:
                description: ExitCode is the build command's, if it failed by itself.
                type: integer
              logTail:
                description: LogTail is the end of the build's output.
                type: string
              message:
                description: Message is the cause of the result, and what to do about
                  it.
                type: string
              pod:
                description: Pod is the builder pod, as namespace/name.
                type: string
              reason:
                description: Reason is the cause of the result, in one word.
                type: string
              result:
                description: Result is Running, Succeeded, Failed or Cancelled.
                type: string
              reusedFrom:
                description: ReusedFrom names the Package of the same inputs whose
                  result was taken, in place of running the command.
                type: string
              startTime:
                description: StartTime is when the run was handed to the pod.
                format: date-time
                pattern: ^[0-9-]+T[0-9:]+Z$
                type: string
              timings:
                description: Timings says where the time went.
                properties:
                  build:
                    description: Build is the time that the command ran.
                    type: string
                  fetch:
                    description: Fetch is the time to get and unpack the source.
                    type: string
                  pack:
                    description: Pack is the time to make the archive.
                    type: string
                  queued:
                    description: Queued is the time from the request to the start.
                    type: string
                  total:
                    description: Total is the time from the start to the end.
                    type: string
                  upload:
                    description: Upload is the time to move the archive to storage.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packages.fission.io
spec:
  group: fission.io
  names:
    kind: Package
    listKind: PackageList
    plural: packages
    shortNames:
    - pkg
    singular: package
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.environment.name
      name: Environment
      type: string
    - jsonPath: .status.buildstatus
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="Build")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="UpToDate")].status
      name: Up-To-Date
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Build")].message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Package holds a function's source and the deployment archive
          built from it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to build, and with which Environment.
            properties:
              buildcmd:
                description: The build command, in place of the Environment's. It
                  is split into words with shell quoting, but no shell runs it.
                type: string
              deployment:
                description: An archive, held in place or by reference. The operator
                  builds source and writes deployment.
                properties:
                  checksum:
                    description: The digest of the archive's bytes.
                    properties:
                      sum:
                        description: The digest in hex.
                        type: string
                      type:
                        description: Always sha256.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: a checksum is either empty or of type sha256
                      rule: 'has(self.type) && self.type != '''' ? self.type == ''sha256''
                        : !has(self.sum) || self.sum == '''''
                  literal:
                    description: The archive's bytes, in base64.
                    format: byte
                    type: string
                  oci:
                    description: An archive kept as an image.
                    properties:
                      digest:
                        description: The manifest's digest.
                        pattern: ^sha256:[a-f0-9]{64}$
                        type: string
                      image:
                        description: The image reference.
                        minLength: 1
                        type: string
                      imagePullSecrets:
                        description: Secrets for the registry.
                        items:
                          properties:
                            name:
                              default: ""
                              description: The Secret's name.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      subPath:
                        description: The folder of the image that is the archive's
                          root.
                        type: string
                    required:
                    - image
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  type:
                    description: A hint only. The payload decides.
                    enum:
                    - ""
                    - literal
                    - url
                    - oci
                    type: string
                  url:
                    description: Where to download the archive.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: an archive has either oci or url, not both
                  rule: '!has(self.oci) || !has(self.url) || self.url == '''''
              environment:
                description: The Environment whose builder is used. It must be in
                  the Package's namespace.
                properties:
                  name:
                    description: The Environment's name.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: Empty, or the Package's own namespace.
                    type: string
                required:
                - namespace
                type: object
                x-kubernetes-preserve-unknown-fields: true
              source:
                description: An archive, held in place or by reference. The operator
                  builds source and writes deployment.
                properties:
                  checksum:
                    description: The digest of the archive's bytes.
                    properties:
                      sum:
                        description: The digest in hex.
                        type: string
                      type:
                        description: Always sha256.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: a checksum is either empty or of type sha256
                      rule: 'has(self.type) && self.type != '''' ? self.type == ''sha256''
                        : !has(self.sum) || self.sum == '''''
                  literal:
                    description: The archive's bytes, in base64.
                    format: byte
                    type: string
                  oci:
                    description: An archive kept as an image.
                    properties:
                      digest:
                        description: The manifest's digest.
                        pattern: ^sha256:[a-f0-9]{64}$
                        type: string
                      image:
                        description: The image reference.
                        minLength: 1
                        type: string
                      imagePullSecrets:
                        description: Secrets for the registry.
                        items:
                          properties:
                            name:
                              default: ""
                              description: The Secret's name.
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      subPath:
                        description: The folder of the image that is the archive's
                          root.
                        type: string
                    required:
                    - image
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  type:
                    description: A hint only. The payload decides.
                    enum:
                    - ""
                    - literal
                    - url
                    - oci
                    type: string
                  url:
                    description: Where to download the archive.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: an archive has either oci or url, not both
                  rule: '!has(self.oci) || !has(self.url) || self.url == '''''
            required:
            - environment
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: The outcome of the last build.
            properties:
              buildlog:
                description: The start and the end of the build's output.
                type: string
              buildstatus:
                default: pending
                description: The state of the build. Writing "pending" requests one.
                enum:
                - ""
                - pending
                - running
                - succeeded
                - failed
                - none
                type: string
              conditions:
                description: Ready and BuildSucceeded as Fission defines them. Build
                  gives the precise reason.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              contentHash:
                description: A digest of the source, kept for Fission's own builder
                  manager.
                type: string
              lastUpdateTimestamp:
                description: When the status last changed.
                format: date-time
                nullable: true
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - metadata
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
