apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
                      builder made. Default: golang:1.27.'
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
