---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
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
              downloadBuild:
                description: 'DownloadBuild is the number of the build whose archive
                  is read. Default: the one that serves.'
                format: int64
                minimum: 1
                type: integer
              downloadLog:
                description: DownloadLog reads that build's log, compressed with gzip,
                  in place of its archive.
                type: boolean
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
              uploadPackage:
                description: UploadPackage names the Package that the source is for,
                  so that it is pruned with that Package's other sources.
                maxLength: 253
                type: string
              user:
                description: |-
                  User is the caller's name, as `kubectl auth whoami` gives it. The operator lets that user reach the path while the transfer is open.
                  Without it, the caller needs the right to proxy to the Service builder-manager-transfer.
                maxLength: 512
                type: string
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
              notAdmitted:
                description: NotAdmitted says why the operator could not let the user
                  reach the path, which then works only for those who have that right
                  anyway.
                type: string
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
    helm.sh/resource-policy: keep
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
          the install. If it is absent, the operator creates it with the settings that it last had.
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
            description: BuilderManagerSpec holds the admin's settings. A change takes
              effect by itself.
            properties:
              autoUpdate:
                description: |-
                  AutoUpdate rebuilds Packages whose builder has changed, and Knative functions whose middleware is outdated. Default: true.
                  An Environment, a Package, a GitSource or a Function can override it.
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
              functions:
                description: Functions holds the settings for Knative functions.
                properties:
                  env:
                    additionalProperties:
                      type: string
                    description: Env holds variables for every build of a function,
                      such as GOPROXY. Build code can read them.
                    maxProperties: 64
                    type: object
                  follow:
                    description: |-
                      Follow is deployed (default) to rebuild the source that runs, or branch to build the branch's tip and each later push.
                      A Function can override it.
                    enum:
                    - deployed
                    - branch
                    type: string
                  funcOperatorNamespace:
                    description: 'FuncOperatorNamespace is where func-operator would
                      run, besides the operator''s own namespace. Default: func-operator-system.'
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  goImage:
                    description: 'GoImage compiles the Go functions that func''s host
                      builder made. Default: golang:1.26.'
                    maxLength: 500
                    type: string
                  middleware:
                    additionalProperties:
                      description: MiddlewareVersion has three numbers, such as 0.22.0.
                      pattern: ^v?[0-9]+[.][0-9]+[.][0-9]+(-[0-9A-Za-z.-]+|[.]Final)?$
                      type: string
                    description: Middleware gives the newest version by runtime, such
                      as go, in place of the one that this release knows.
                    maxProperties: 6
                    type: object
                    x-kubernetes-validations:
                    - message: the runtimes are go, python, node, typescript, quarkus
                        and springboot
                      rule: self.all(runtime, runtime in ['go', 'python', 'node',
                        'typescript', 'quarkus', 'springboot'])
                type: object
              settings:
                description: |-
                  Settings holds limits, the host policy, registry delivery, the webhook and the proxy. Each wins over its variable.
                  The manager restarts itself to apply a change, and running builds go on.
                properties:
                  allowedHosts:
                    description: |-
                      The only Git servers and registries that tenants can make the manager reach. If unset, public and private networks.
                      Variable: BUILDERMGR_ALLOWED_HOSTS.
                    items:
                      type: string
                    type: array
                  buildTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The time for a build's command, unless its build-timeout annotation asks for another.
                      Default: 30m.
                      Variable: BUILDERMGR_BUILD_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  builderImagePullPolicy:
                    description: |-
                      The pull policy of builder images: IfNotPresent, Always or Never.
                      Default: IfNotPresent.
                      Variable: BUILDER_IMAGE_PULL_POLICY.
                    type: string
                  builderNamespace:
                    description: |-
                      Where the builders of the namespace default run. If unset, they run in default.
                      Variable: FISSION_BUILDER_NAMESPACE.
                    type: string
                  builtinStorage:
                    description: |-
                      Whether the operator may run its own storage. The OLM package builder-manager-fission sets the variable to false.
                      Default: true.
                      Variable: BUILDERMGR_BUILTIN_STORAGE.
                    type: boolean
                  concurrency:
                    description: |-
                      How many builds run at once in the whole cluster.
                      Default: 5.
                      Variable: BUILDERMGR_PACKAGE_CONCURRENCY.
                    format: int32
                    type: integer
                  deniedHosts:
                    description: |-
                      Git servers and registries that tenants cannot make the manager reach, even if they are allowed.
                      Variable: BUILDERMGR_DENIED_HOSTS.
                    items:
                      type: string
                    type: array
                  disableOwnerReferences:
                    description: |-
                      Whether to create builders with no owner reference to their Environment.
                      Default: false.
                      Variable: DISABLE_OWNER_REFERENCES.
                    type: boolean
                  fetchTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The time to fetch and unpack a source.
                      Default: 10m.
                      Variable: BUILDERMGR_FETCH_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  finalizerEnabled:
                    description: |-
                      Whether to put a finalizer on an Environment whose builders have no owner reference.
                      Default: true.
                      Variable: FINALIZER_ENABLED.
                    type: boolean
                  fissionAuthSecretName:
                    description: |-
                      The name of the Secret with Fission's signing key, where Fission's Deployment names none.
                      Default: fission-internal-auth.
                      Variable: FISSION_INTERNAL_AUTH_SECRET_NAME.
                    type: string
                  gitConcurrency:
                    description: |-
                      How many clones run at once. One namespace gets at most half of them.
                      Default: 4.
                      Variable: BUILDERMGR_GIT_CONCURRENCY.
                    format: int32
                    type: integer
                  gitMaxSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The disk for one clone of a whole commit with its submodules, uncompressed. LFS files may take as much again.
                      Default: 1Gi.
                      Variable: BUILDERMGR_GIT_MAX_SIZE.
                    x-kubernetes-int-or-string: true
                  gitMinInterval:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The shortest interval that a GitSource may ask for.
                      Default: 5s.
                      Variable: BUILDERMGR_GIT_MIN_INTERVAL.
                    x-kubernetes-int-or-string: true
                  gitTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The time for one clone, with its LFS files and its packing.
                      Default: 5m.
                      Variable: BUILDERMGR_GIT_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  gitWebhookEnabled:
                    description: |-
                      Whether to listen for pushes behind the Service builder-manager-git-webhook.
                      Default: false.
                      Variable: BUILDERMGR_GIT_WEBHOOK_ENABLED.
                    type: boolean
                  httpProxy:
                    description: |-
                      The proxy for plain HTTP, used by the manager and by builds.
                      Variable: HTTP_PROXY.
                    type: string
                  httpsProxy:
                    description: |-
                      The proxy for HTTPS, used by the manager and by builds.
                      Variable: HTTPS_PROXY.
                    type: string
                  imageCheckEnabled:
                    description: |-
                      Whether to ask registries if the tag of a builder, or of an image's base, has moved.
                      Default: true.
                      Variable: BUILDERMGR_IMAGE_CHECK_ENABLED.
                    type: boolean
                  imageCheckInterval:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      How often to ask registries about a tag.
                      Default: 10m.
                      Variable: BUILDERMGR_IMAGE_CHECK_INTERVAL.
                    x-kubernetes-int-or-string: true
                  imagePullSecrets:
                    description: |-
                      Secrets with which to pull the operator's image. They must exist in its namespace and in each that has builders.
                      Variable: BUILDERMGR_IMAGE_PULL_SECRETS.
                    items:
                      type: string
                    type: array
                  istio:
                    description: |-
                      Whether to leave Istio's sidecar out of the builders of an Environment that sets allowAccessToExternalNetwork.
                      Default: false.
                      Variable: ENABLE_ISTIO.
                    type: boolean
                  keepUnusedArchives:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      How long an archive is kept after its Package is gone.
                      Default: 168h.
                      Variable: BUILDERMGR_KEEP_UNUSED_ARCHIVES.
                    x-kubernetes-int-or-string: true
                  maxArchiveSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The largest source or deployment archive.
                      Default: 2Gi.
                      Variable: BUILDERMGR_MAX_ARCHIVE_SIZE.
                    x-kubernetes-int-or-string: true
                  maxBuildTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The most that a build-timeout annotation may ask for. If unset, there is no cap.
                      Variable: BUILDERMGR_MAX_BUILD_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  maxDepth:
                    description: |-
                      How deeply an archive's folders may be nested.
                      Default: 128.
                      Variable: BUILDERMGR_MAX_DEPTH.
                    format: int32
                    type: integer
                  maxEntries:
                    description: |-
                      The most files and folders in an archive.
                      Default: 250000.
                      Variable: BUILDERMGR_MAX_ENTRIES.
                    format: int32
                    type: integer
                  maxLogSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      How much of a log is kept in a Package's status, from 1Ki to 128Ki. A longer log is cut, and the build goes on.
                      Default: 64Ki.
                      Variable: BUILDERMGR_MAX_LOG_SIZE.
                    x-kubernetes-int-or-string: true
                  maxRetries:
                    description: |-
                      How often a build is tried again after a fault of the platform. The pause starts at 1 s and doubles to 32 s.
                      Default: 5.
                      Variable: BUILDERMGR_MAX_RETRIES.
                    format: int32
                    type: integer
                  maxUnpackedSize:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The most that an archive may hold once it is unpacked.
                      Default: 8Gi.
                      Variable: BUILDERMGR_MAX_UNPACKED_SIZE.
                    x-kubernetes-int-or-string: true
                  noProxy:
                    description: |-
                      The hosts that are reached without the proxy, separated by commas.
                      Variable: NO_PROXY.
                    type: string
                  packTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The time to pack a build's output.
                      Default: 10m.
                      Variable: BUILDERMGR_PACK_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  pruneEnabled:
                    description: |-
                      Whether to delete unused archives from the built-in storage.
                      Default: true.
                      Variable: PRUNE_ENABLED.
                    type: boolean
                  pruneInterval:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      How often to prune, and to look for lost archives. A bare number is minutes, as in Fission.
                      Default: 1h.
                      Variable: PRUNE_INTERVAL.
                    x-kubernetes-int-or-string: true
                  registryEnabled:
                    description: |-
                      Whether to push what is built to a registry, in place of storing it as an archive.
                      Default: false.
                      Variable: PACKAGE_REGISTRY_ENABLED.
                    type: boolean
                  registryFallbackToStorage:
                    description: |-
                      Whether to store an archive when its push fails.
                      Default: true.
                      Variable: PACKAGE_REGISTRY_FALLBACK_TO_STORAGE.
                    type: boolean
                  registryInsecureHosts:
                    description: |-
                      Each registry, as host or host:port, that may be reached over plain HTTP.
                      Variable: PACKAGE_REGISTRY_INSECURE_HOSTS.
                    items:
                      type: string
                    type: array
                  registryPublishedPrefix:
                    description: |-
                      The prefix that is written into Packages, if nodes know the registry by another name.
                      Variable: PACKAGE_REGISTRY_PUBLISHED_PREFIX.
                    type: string
                  registryPullSecret:
                    description: |-
                      The name of a Secret in each Package's namespace, which the Package's imagePullSecrets then names.
                      Variable: PACKAGE_REGISTRY_PULL_SECRET.
                    type: string
                  registryPushSecret:
                    description: |-
                      The name of the Secret with the login for pushes, in the builder's namespace or else in the operator's.
                      Variable: PACKAGE_REGISTRY_PUSH_SECRET.
                    type: string
                  registryRepositoryPrefix:
                    description: |-
                      The registry's host and path to push below. It is required for registry delivery.
                      Variable: PACKAGE_REGISTRY_REPOSITORY_PREFIX.
                    type: string
                  shareProxyLogin:
                    description: |-
                      Whether builds also get the proxy's user and password, which any build can then read.
                      Default: false.
                      Variable: BUILDERMGR_SHARE_PROXY_LOGIN.
                    type: boolean
                  storageMaxArchiveSizeMiB:
                    description: |-
                      The largest archive that the built-in storage takes, in MiB.
                      Default: 2048.
                      Variable: STORAGE_MAX_ARCHIVE_SIZE_MIB.
                    format: int32
                    type: integer
                  storageURL:
                    description: |-
                      A storage service to use in place of ours and Fission's.
                      Variable: BUILDERMGR_STORAGE_URL.
                    type: string
                  tracingEndpoint:
                    description: |-
                      Where to send a trace of each build. If unset, nowhere.
                      Variable: OTEL_EXPORTER_OTLP_ENDPOINT.
                    type: string
                  tracingProtocol:
                    description: |-
                      The protocol for traces: http/protobuf or grpc.
                      Default: http/protobuf.
                      Variable: OTEL_EXPORTER_OTLP_PROTOCOL.
                    type: string
                  uploadTimeout:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      The time to upload or push an archive, retries included.
                      Default: 10m.
                      Variable: BUILDERMGR_UPLOAD_TIMEOUT.
                    x-kubernetes-int-or-string: true
                  watchNamespaces:
                    description: |-
                      The namespaces to serve. If unset, all. OLM v0 sets the variable from the OperatorGroup.
                      Variable: WATCH_NAMESPACE.
                    items:
                      type: string
                    type: array
                type: object
              storage:
                description: Storage says where deployment archives go.
                properties:
                  ephemeral:
                    description: Ephemeral keeps archives in the storage pod and loses
                      them with it. For trials only.
                    type: boolean
                  leaveBucket:
                    description: LeaveBucket, with no s3, stops using the last bucket.
                      Its archives are not copied back, so Packages are built again.
                    type: boolean
                  mode:
                    description: Mode is Auto (default), Builtin or Fission. Auto
                      uses Fission's storage when Fission is installed.
                    enum:
                    - Auto
                    - Builtin
                    - Fission
                    type: string
                  resources:
                    description: |-
                      Resources replaces single requests and limits of the built-in storage's pod.
                      Default: requests of 10m CPU and 32Mi of memory, and a limit of 256Mi.
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Limits are amounts by resource, such as cpu and
                          memory.
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        description: Requests are amounts by resource, such as cpu
                          and memory.
                        type: object
                    type: object
                  s3:
                    description: |-
                      S3 keeps the built-in storage's archives in a bucket. Those of its volume are copied there.
                      Once a bucket has been in use, removing this changes nothing: see leaveBucket.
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
                        description: Prefix is a folder of the bucket.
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
                description: |-
                  Conditions are Ready, Active, SettingsApplied, StorageReady and, beside Fission, HandoverSafe.
                  FunctionsActive exists where the kind Function of functions.dev does.
                  SpaceAvailable and ObjectsReadable exist only while they are False.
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
              namespace:
                description: Namespace is the operator's own. The Lease "builder-manager"
                  there shows whether a manager runs.
                type: string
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
  annotations:
    helm.sh/resource-policy: keep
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
    helm.sh/resource-policy: keep
  name: functions.functions.dev
spec:
  group: functions.dev
  names:
    kind: Function
    listKind: FunctionList
    plural: functions
    shortNames:
    - func
    singular: function
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.middleware.current
      name: Middleware
      type: string
    - jsonPath: .status.middleware.pendingRebuild
      name: Pending Rebuild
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
        description: Function keeps the middleware of a function that Knative's func
          CLI has deployed up to date.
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
            description: FunctionSpec says where the source is. Each `func deploy`
              replaces all of it.
            properties:
              autoUpdateMiddleware:
                description: 'AutoUpdateMiddleware says whether outdated middleware
                  is updated. Default: the operator''s setting.'
                type: boolean
              registry:
                description: Registry holds the function's image.
                properties:
                  authSecretRef:
                    description: AuthSecretRef names a Secret with a Docker configuration
                      that may push to the image's repository.
                    properties:
                      name:
                        description: Name is the Secret's.
                        type: string
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
              repository:
                description: Repository holds the function's source.
                properties:
                  authSecretRef:
                    description: AuthSecretRef names a Secret with a token, a username
                      and password, or an SSH key.
                    properties:
                      name:
                        description: Name is the Secret's.
                        type: string
                    type: object
                  branch:
                    description: 'Branch is the one to read. Default: the repository''s
                      default branch.'
                    type: string
                  dir:
                    description: Dir is another name for path.
                    type: string
                  path:
                    description: 'Path is the folder that has func.yaml. Default:
                      the root, or else the folder whose func.yaml has this object''s
                      name.'
                    type: string
                  revision:
                    description: Revision is another name for branch. It also takes
                      a tag, a full ref or a whole commit hash.
                    type: string
                  url:
                    description: URL is an HTTP(S) or SSH address.
                    minLength: 1
                    type: string
                required:
                - url
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: FunctionStatus is what is deployed, and how it stands.
            properties:
              conditions:
                description: Conditions are SourceReady, Deployed, MiddlewareUpToDate,
                  ServiceReady and Ready. Update describes the latest rebuild.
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
              deployment:
                description: Deployment is the image that serves.
                properties:
                  deployer:
                    description: Deployer is knative, raw or keda.
                    type: string
                  image:
                    description: Image is its name.
                    type: string
                  imageBuilt:
                    description: ImageBuilt is when it was deployed or rebuilt.
                    format: date-time
                    type: string
                  revision:
                    description: Revision is the commit that its label names.
                    type: string
                  runtime:
                    description: Runtime is the function's language.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              git:
                description: Git is the tip of the branch.
                properties:
                  lastChecked:
                    description: LastChecked is the last check before this status
                      was written. A check that finds nothing new writes nothing.
                    format: date-time
                    type: string
                  observedCommit:
                    description: ObservedCommit is its tip.
                    type: string
                  resolvedBranch:
                    description: ResolvedBranch is the branch or tag that was read.
                    type: string
                  resolvedRevision:
                    description: ResolvedRevision is another name for resolvedBranch.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              history:
                description: History lists the last 20 deployments and updates, newest
                  first.
                items:
                  description: HistoryEntry is one deployment or update.
                  properties:
                    message:
                      description: Message says what happened.
                      type: string
                    time:
                      description: Time is when it ended.
                      format: date-time
                      type: string
                  required:
                  - message
                  - time
                  type: object
                type: array
              middleware:
                description: Middleware is the library that serves the function's
                  code.
                properties:
                  autoUpdate:
                    description: AutoUpdate is the setting in force.
                    properties:
                      enabled:
                        description: Enabled says whether they do.
                        type: boolean
                      source:
                        description: Source is function or operator.
                        type: string
                    type: object
                  available:
                    description: Available is the newest version, while the deployed
                      one is older.
                    type: string
                  current:
                    description: Current is the deployed version.
                    type: string
                  lastRebuild:
                    description: LastRebuild is when the operator last updated the
                      function.
                    format: date-time
                    type: string
                  pendingRebuild:
                    description: PendingRebuild says that the middleware is outdated,
                      and automatic updates are on.
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              name:
                description: Name is the one in func.yaml, which the workload bears.
                type: string
              service:
                description: Service is how the function is reached.
                properties:
                  ready:
                    description: Ready is true, false or unknown.
                    type: string
                  url:
                    description: URL is where it answers.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - name
            type: object
            x-kubernetes-preserve-unknown-fields: true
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
                description: CommitStatus reports each build to the repository's server.
                properties:
                  apiURL:
                    description: 'APIURL is the root of the server''s API, such as
                      https://git.example.com/api/v4. Default: the provider''s usual
                      one.'
                    maxLength: 900
                    pattern: ^https?://[^@?#]+$
                    type: string
                  context:
                    description: 'Context is the name of the status. Default: buildermgr/NAMESPACE/NAME.'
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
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
                  Environment, Builder, Request, ArchiveLost or Restored.'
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
              logURL:
                description: LogURL is where the whole log was stored, if it is longer
                  than that.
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
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
  name: packageimages.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: PackageImage
    listKind: PackageImageList
    plural: packageimages
    shortNames:
    - pkgimage
    singular: packageimage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.package
      name: Package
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
    - jsonPath: .status.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageImage keeps a runnable image of a Package's current archive,
          and rolls it out to the workloads that ask for it.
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
            description: Spec says what the image is made of, and where it goes.
            properties:
              base:
                description: 'Base is the image that the files are put on. Default:
                  the runtime image of the Package''s Environment.'
                maxLength: 512
                type: string
              command:
                description: 'Command starts the function. No shell runs it. Default:
                  the Procfile''s web, npm start, the only program, or the only jar.'
                items:
                  maxLength: 1024
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              entrypoint:
                description: Entrypoint is for a base that is a runtime of Fission's.
                  The image starts that runtime, and has it load this function.
                maxLength: 1024
                type: string
              package:
                description: Package is the name of the Package, in this namespace,
                  whose archive becomes the image's working directory.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              registryAuthSecretRef:
                description: RegistryAuthSecretRef names the dockerconfigjson Secret
                  with which the image is pushed, and a private base is read.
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
                description: Repository is where images are pushed, such as registry.example.com/team/hello.
                maxLength: 255
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: repository must have no scheme, login, tag or digest
                  rule: '!self.matches(''@|://|:[^/]*$'')'
            required:
            - package
            - repository
            type: object
          status:
            description: Status describes the latest image, and the workloads that
              run it.
            properties:
              architecture:
                description: Architecture is the one that the image runs on.
                type: string
              archive:
                description: Archive identifies the archive in that image, by its
                  checksum if it has one.
                type: string
              base:
                description: Base is what that image was put on.
                properties:
                  digest:
                    description: Digest is what that name stood for.
                    type: string
                  language:
                    description: Language is the version that the base declares, such
                      as "Python 3.13".
                    type: string
                  name:
                    description: Name is the base as the spec or the Environment names
                      it.
                    type: string
                type: object
              conditions:
                description: Conditions are Published, RolledOut, BaseUpToDate, and
                  Ready, which is derived from the first two.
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
              content:
                description: Content describes the layers above the base, so that
                  a rebase needs no archive.
                properties:
                  architectures:
                    description: Architectures are those of the machine code among
                      the files.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  command:
                    description: Command is the one that the files call for.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  file:
                    description: File is the name of the archive in the image, if
                      it was not unpacked.
                    type: string
                  key:
                    description: Key is a digest of the archive, and of the settings
                      that decide its layers.
                    type: string
                  layers:
                    description: Layers lie above the base, in this order.
                    items:
                      description: ImageLayer is a layer in the repository.
                      properties:
                        diffID:
                          description: DiffID is the digest of the layer before compression.
                          type: string
                        digest:
                          description: Digest is that of the compressed layer.
                          type: string
                        name:
                          description: Name is launcher, dependencies or code.
                          type: string
                        size:
                          description: Size is that of the compressed layer, in bytes.
                          format: int64
                          type: integer
                      required:
                      - diffID
                      - digest
                      - name
                      - size
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              history:
                description: History has the last 10 images, oldest first.
                items:
                  description: PushedImage is one image of the history.
                  properties:
                    archive:
                      description: Archive identifies the archive in it.
                      type: string
                    base:
                      description: Base is the digest of its base.
                      type: string
                    image:
                      description: Image names it by digest.
                      type: string
                    time:
                      description: Time is when it was pushed.
                      format: date-time
                      type: string
                    trigger:
                      description: 'Trigger is why it was made: Archive, Base, Spec
                        or Request.'
                      type: string
                  required:
                  - archive
                  - base
                  - image
                  - time
                  - trigger
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              image:
                description: Image is the latest image, by digest.
                type: string
              inputs:
                description: Inputs is a digest of all that decided the image.
                type: string
              lastHandledCheckNow:
                description: LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now
                  at the last check of the base.
                type: string
              lastHandledRebuild:
                description: LastHandledRebuild is the value of the annotation buildermgr.dev/rebuild
                  for which the image was made.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              workloads:
                description: Workloads are the Deployments and Knative Services whose
                  annotation buildermgr.dev/image names this object.
                items:
                  description: ImageWorkload is the latest rollout to one workload.
                  properties:
                    deadline:
                      description: Deadline is when the new image must be ready.
                      format: date-time
                      type: string
                    from:
                      description: From is the image that a failed rollout goes back
                        to.
                      type: string
                    kind:
                      description: Kind is Deployment, or Service for Knative's.
                      type: string
                    name:
                      description: Name is the workload's name.
                      type: string
                    phase:
                      description: Phase is Rolling, Done, Unproven, Undoing, Undone,
                        Refused, Reverted, Overtaken, Starting or Failing.
                      type: string
                    repeated:
                      description: Repeated says that the image was rolled out a second
                        time, after something else had replaced it.
                      type: boolean
                    seen:
                      description: Seen says that the workload has had the new image.
                      type: boolean
                    to:
                      description: To is the image that is rolled out.
                      type: string
                    uid:
                      description: UID tells the workload from an earlier one of that
                        name.
                      type: string
                    why:
                      description: Why explains a rollout that failed.
                      type: string
                  required:
                  - kind
                  - name
                  - uid
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
    helm.sh/resource-policy: keep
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
