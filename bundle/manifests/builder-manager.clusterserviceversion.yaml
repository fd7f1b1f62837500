apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "ArchiveTransfer",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "downloadPackage": "hello",
            "tokenSHA256": "0000000000000000000000000000000000000000000000000000000000000000"
          }
        },
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "BuilderManager",
          "metadata": {
            "name": "cluster"
          },
          "spec": {
            "fissionNamespace": "fission",
            "storage": {
              "mode": "Auto"
            }
          }
        },
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "CrashLogRequest",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "crash": {
              "container": "hello",
              "pod": "hello-6d4b75cb6d-x2x7k"
            },
            "user": "developer"
          }
        },
        {
          "apiVersion": "fission.io/v1",
          "kind": "Environment",
          "metadata": {
            "name": "shell"
          },
          "spec": {
            "builder": {
              "command": "sh build.sh",
              "image": "busybox:1.37"
            },
            "runtime": {
              "image": "busybox:1.37"
            },
            "version": 3
          }
        },
        {
          "apiVersion": "functions.dev/v1alpha1",
          "kind": "Function",
          "metadata": {
            "name": "hello"
          },
          "spec": {
            "registry": {
              "authSecretRef": {
                "name": "hello-registry-auth"
              }
            },
            "repository": {
              "branch": "main",
              "url": "https://git.example.com/team/hello.git"
            }
          }
        },
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "GitSource",
          "metadata": {
            "name": "hello-from-git"
          },
          "spec": {
            "environment": "shell",
            "interval": "5m",
            "repository": {
              "branch": "main",
              "path": "hello",
              "url": "https://git.example.com/team/functions.git"
            },
            "suspend": true
          }
        },
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "PackageBuild",
          "metadata": {
            "name": "example"
          },
          "spec": {
            "attempt": 1,
            "command": "sh build.sh",
            "environment": "shell",
            "package": "hello",
            "trigger": "Created"
          }
        },
        {
          "apiVersion": "buildermgr.dev/v1alpha1",
          "kind": "PackageImage",
          "metadata": {
            "name": "my-function"
          },
          "spec": {
            "package": "my-function",
            "registryAuthSecretRef": {
              "name": "registry-login"
            },
            "repository": "registry.example.com/team/my-function"
          }
        },
        {
          "apiVersion": "fission.io/v1",
          "kind": "Package",
          "metadata": {
            "name": "hello"
          },
          "spec": {
            "environment": {
              "name": "shell",
              "namespace": ""
            },
            "source": {
              "literal": "UEsDBBQAAAAAAAAAIQCLcsBaPwAAAD8AAAAIAAAAYnVpbGQuc2hta2RpciAtcCAiJERFUExPWV9QS0ciICYmIGVjaG8gaGVsbG8gPiAiJERFUExPWV9QS0cvaGVsbG8udHh0IgpQSwECFAMUAAAAAAAAACEAi3LAWj8AAAA/AAAACAAAAAAAAAAAAAAApIEAAAAAYnVpbGQuc2hQSwUGAAAAAAEAAQA2AAAAZQAAAAAA",
              "type": "literal"
            }
          }
        }
      ]
    capabilities: Seamless Upgrades
    categories: Developer Tools,Integration & Delivery
    containerImage: buildermgr/builder-manager:v0.3.0
    description: Builds function source into deployment archives, with Fission's API,
      on a cluster that has no Fission.
    features.operators.openshift.io/disconnected: "true"
    features.operators.openshift.io/proxy-aware: "true"
    olm.skipRange: '>=0.0.0 <0.3.0'
    operatorframework.io/suggested-namespace: builder-manager-system
    repository: https://github.com/buildermgr/builder-manager
    support: The builder-manager project
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: builder-manager.v0.3.0
spec:
  apiservicedefinitions: {}
  cleanup:
    enabled: false
  customresourcedefinitions:
    owned:
    - description: ArchiveTransfer lets the holder of a token move one archive to
        or from storage, for its namespace. The kubectl plugin creates it, so that
        a user's own RBAC decides and no user needs storage's key. The operator deletes
        it when it is used, or after ten minutes.
      displayName: Archive Transfer
      kind: ArchiveTransfer
      name: archivetransfers.buildermgr.dev
      resources:
      - kind: Service
        name: ""
        version: v1
      specDescriptors:
      - description: 'DownloadBuild is the number of the build whose archive is read.
          Default: the one that serves.'
        displayName: Download Build
        path: downloadBuild
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: DownloadLog reads that build's log, compressed with gzip, in
          place of its archive.
        displayName: Download Log
        path: downloadLog
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: DownloadPackage names the Package whose deployment archive is
          read.
        displayName: Download Package
        path: downloadPackage
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: TokenSHA256 is the hex digest of the token that the caller presents.
        displayName: Token SHA256
        path: tokenSHA256
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: UploadBytes is the size of the source archive to store.
        displayName: Upload Bytes
        path: uploadBytes
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: UploadPackage names the Package that the source is for, so that
          it is pruned with that Package's other sources.
        displayName: Upload Package
        path: uploadPackage
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: User is the caller's name, as `kubectl auth whoami` gives it.
          The operator lets that user reach the path while the transfer is open. Without
          it, the caller needs the right to proxy to the Service builder-manager-transfer.
        displayName: User
        path: user
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: NotAdmitted says why the operator could not let the user reach
          the path, which then works only for those who have that right anyway.
        displayName: Not Admitted
        path: notAdmitted
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Path is the address of the transfer below the API server's, which
          passes it on to the operator.
        displayName: Path
        path: path
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Refusal says why the transfer cannot be made.
        displayName: Refusal
        path: refusal
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: BuilderManager holds the operator's live settings and shows the
        health of the install. If it is absent, the operator creates it with the settings
        that it last had.
      displayName: Builder Manager
      kind: BuilderManager
      name: buildermanagers.buildermgr.dev
      resources:
      - kind: Deployment
        name: ""
        version: v1
      - kind: Service
        name: ""
        version: v1
      - kind: PersistentVolumeClaim
        name: ""
        version: v1
      - kind: Secret
        name: ""
        version: v1
      specDescriptors:
      - description: 'AutoUpdate rebuilds Packages whose builder has changed, and
          Knative functions whose middleware is outdated. Default: true. An Environment,
          a Package, a GitSource or a Function can override it.'
        displayName: Auto Update
        path: autoUpdate
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: DisableEnvironmentStatus stops the operator from writing the
          status of Environments. Any write to one can later make Fission roll its
          warm pool.
        displayName: Disable Environment Status
        path: disableEnvironmentStatus
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'FissionNamespace is the only namespace in which the operator
          looks for Fission. Default: "fission".'
        displayName: Fission Namespace
        path: fissionNamespace
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Functions holds the settings for Knative functions.
        displayName: Functions
        path: functions
      - description: Env holds variables for every build of a function, such as GOPROXY.
          Build code can read them.
        displayName: Env
        path: functions.env
      - description: Follow is deployed (default) to rebuild the source that runs,
          or branch to build the branch's tip and each later push. A Function can
          override it.
        displayName: Follow
        path: functions.follow
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:deployed
        - urn:alm:descriptor:com.tectonic.ui:select:branch
      - description: 'FuncOperatorNamespace is where func-operator would run, besides
          the operator''s own namespace. Default: func-operator-system.'
        displayName: Func Operator Namespace
        path: functions.funcOperatorNamespace
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'GoImage compiles the Go functions that func''s host builder
          made. Default: golang:1.27.'
        displayName: Go Image
        path: functions.goImage
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Middleware gives the newest version by runtime, such as go, in
          place of the one that this release knows.
        displayName: Middleware
        path: functions.middleware
      - description: Settings holds limits, the host policy, registry delivery, the
          webhook and the proxy. Each wins over its variable. The manager restarts
          itself to apply a change, and running builds go on.
        displayName: Settings
        path: settings
      - description: 'The only Git servers and registries that tenants can make the
          manager reach. If unset, public and private networks. Variable: BUILDERMGR_ALLOWED_HOSTS.'
        displayName: Allowed Hosts
        path: settings.allowedHosts
      - description: 'The time for a build''s command, unless its build-timeout annotation
          asks for another. Default: 30m. Variable: BUILDERMGR_BUILD_TIMEOUT.'
        displayName: Build Timeout
        path: settings.buildTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The pull policy of builder images: IfNotPresent, Always or Never.
          Default: IfNotPresent. Variable: BUILDER_IMAGE_PULL_POLICY.'
        displayName: Builder Image Pull Policy
        path: settings.builderImagePullPolicy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Where the builders of the namespace default run. If unset, they
          run in default. Variable: FISSION_BUILDER_NAMESPACE.'
        displayName: Builder Namespace
        path: settings.builderNamespace
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether the operator may run its own storage. The OLM package
          builder-manager-fission sets the variable to false. Default: true. Variable:
          BUILDERMGR_BUILTIN_STORAGE.'
        displayName: Builtin Storage
        path: settings.builtinStorage
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'How many builds run at once in the whole cluster. Default: 5.
          Variable: BUILDERMGR_PACKAGE_CONCURRENCY.'
        displayName: Concurrency
        path: settings.concurrency
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'Git servers and registries that tenants cannot make the manager
          reach, even if they are allowed. Variable: BUILDERMGR_DENIED_HOSTS.'
        displayName: Denied Hosts
        path: settings.deniedHosts
      - description: 'Whether to create builders with no owner reference to their
          Environment. Default: false. Variable: DISABLE_OWNER_REFERENCES.'
        displayName: Disable Owner References
        path: settings.disableOwnerReferences
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'The time to fetch and unpack a source. Default: 10m. Variable:
          BUILDERMGR_FETCH_TIMEOUT.'
        displayName: Fetch Timeout
        path: settings.fetchTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether to put a finalizer on an Environment whose builders
          have no owner reference. Default: true. Variable: FINALIZER_ENABLED.'
        displayName: Finalizer Enabled
        path: settings.finalizerEnabled
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'The name of the Secret with Fission''s signing key, where Fission''s
          Deployment names none. Default: fission-internal-auth. Variable: FISSION_INTERNAL_AUTH_SECRET_NAME.'
        displayName: Fission Auth Secret Name
        path: settings.fissionAuthSecretName
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'How many clones run at once. One namespace gets at most half
          of them. Default: 4. Variable: BUILDERMGR_GIT_CONCURRENCY.'
        displayName: Git Concurrency
        path: settings.gitConcurrency
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'The disk for one clone of a whole commit with its submodules,
          uncompressed. LFS files may take as much again. Default: 1Gi. Variable:
          BUILDERMGR_GIT_MAX_SIZE.'
        displayName: Git Max Size
        path: settings.gitMaxSize
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The shortest interval that a GitSource may ask for. Default:
          5s. Variable: BUILDERMGR_GIT_MIN_INTERVAL.'
        displayName: Git Min Interval
        path: settings.gitMinInterval
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The time for one clone, with its LFS files and its packing.
          Default: 5m. Variable: BUILDERMGR_GIT_TIMEOUT.'
        displayName: Git Timeout
        path: settings.gitTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether to listen for pushes behind the Service builder-manager-git-webhook.
          Default: false. Variable: BUILDERMGR_GIT_WEBHOOK_ENABLED.'
        displayName: Git Webhook Enabled
        path: settings.gitWebhookEnabled
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'The proxy for plain HTTP, used by the manager and by builds.
          Variable: HTTP_PROXY.'
        displayName: Http Proxy
        path: settings.httpProxy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The proxy for HTTPS, used by the manager and by builds. Variable:
          HTTPS_PROXY.'
        displayName: Https Proxy
        path: settings.httpsProxy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether to ask registries if the tag of a builder, or of an
          image''s base, has moved. Default: true. Variable: BUILDERMGR_IMAGE_CHECK_ENABLED.'
        displayName: Image Check Enabled
        path: settings.imageCheckEnabled
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'How often to ask registries about a tag. Default: 10m. Variable:
          BUILDERMGR_IMAGE_CHECK_INTERVAL.'
        displayName: Image Check Interval
        path: settings.imageCheckInterval
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Secrets with which to pull the operator''s image. They must
          exist in its namespace and in each that has builders. Variable: BUILDERMGR_IMAGE_PULL_SECRETS.'
        displayName: Image Pull Secrets
        path: settings.imagePullSecrets
      - description: 'Whether to leave Istio''s sidecar out of the builders of an
          Environment that sets allowAccessToExternalNetwork. Default: false. Variable:
          ENABLE_ISTIO.'
        displayName: Istio
        path: settings.istio
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'How long an archive is kept after its Package is gone. Default:
          168h. Variable: BUILDERMGR_KEEP_UNUSED_ARCHIVES.'
        displayName: Keep Unused Archives
        path: settings.keepUnusedArchives
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The largest source or deployment archive. Default: 2Gi. Variable:
          BUILDERMGR_MAX_ARCHIVE_SIZE.'
        displayName: Max Archive Size
        path: settings.maxArchiveSize
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The most that a build-timeout annotation may ask for. If unset,
          there is no cap. Variable: BUILDERMGR_MAX_BUILD_TIMEOUT.'
        displayName: Max Build Timeout
        path: settings.maxBuildTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'How deeply an archive''s folders may be nested. Default: 128.
          Variable: BUILDERMGR_MAX_DEPTH.'
        displayName: Max Depth
        path: settings.maxDepth
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'The most files and folders in an archive. Default: 250000. Variable:
          BUILDERMGR_MAX_ENTRIES.'
        displayName: Max Entries
        path: settings.maxEntries
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'How much of a log is kept in a Package''s status, from 1Ki to
          128Ki. A longer log is cut, and the build goes on. Default: 64Ki. Variable:
          BUILDERMGR_MAX_LOG_SIZE.'
        displayName: Max Log Size
        path: settings.maxLogSize
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'How often a build is tried again after a fault of the platform.
          The pause starts at 1 s and doubles to 32 s. Default: 5. Variable: BUILDERMGR_MAX_RETRIES.'
        displayName: Max Retries
        path: settings.maxRetries
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'The most that an archive may hold once it is unpacked. Default:
          8Gi. Variable: BUILDERMGR_MAX_UNPACKED_SIZE.'
        displayName: Max Unpacked Size
        path: settings.maxUnpackedSize
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The hosts that are reached without the proxy, separated by commas.
          Variable: NO_PROXY.'
        displayName: No Proxy
        path: settings.noProxy
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The time to pack a build''s output. Default: 10m. Variable:
          BUILDERMGR_PACK_TIMEOUT.'
        displayName: Pack Timeout
        path: settings.packTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether to delete unused archives from the built-in storage.
          Default: true. Variable: PRUNE_ENABLED.'
        displayName: Prune Enabled
        path: settings.pruneEnabled
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'How often to prune, and to look for lost archives. A bare number
          is minutes, as in Fission. Default: 1h. Variable: PRUNE_INTERVAL.'
        displayName: Prune Interval
        path: settings.pruneInterval
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether to push what is built to a registry, in place of storing
          it as an archive. Default: false. Variable: PACKAGE_REGISTRY_ENABLED.'
        displayName: Registry Enabled
        path: settings.registryEnabled
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'Whether to store an archive when its push fails. Default: true.
          Variable: PACKAGE_REGISTRY_FALLBACK_TO_STORAGE.'
        displayName: Registry Fallback To Storage
        path: settings.registryFallbackToStorage
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'Each registry, as host or host:port, that may be reached over
          plain HTTP. Variable: PACKAGE_REGISTRY_INSECURE_HOSTS.'
        displayName: Registry Insecure Hosts
        path: settings.registryInsecureHosts
      - description: 'The prefix that is written into Packages, if nodes know the
          registry by another name. Variable: PACKAGE_REGISTRY_PUBLISHED_PREFIX.'
        displayName: Registry Published Prefix
        path: settings.registryPublishedPrefix
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The name of a Secret in each Package''s namespace, which the
          Package''s imagePullSecrets then names. Variable: PACKAGE_REGISTRY_PULL_SECRET.'
        displayName: Registry Pull Secret
        path: settings.registryPullSecret
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The name of the Secret with the login for pushes, in the builder''s
          namespace or else in the operator''s. Variable: PACKAGE_REGISTRY_PUSH_SECRET.'
        displayName: Registry Push Secret
        path: settings.registryPushSecret
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The registry''s host and path to push below. It is required
          for registry delivery. Variable: PACKAGE_REGISTRY_REPOSITORY_PREFIX.'
        displayName: Registry Repository Prefix
        path: settings.registryRepositoryPrefix
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Whether builds also get the proxy''s user and password, which
          any build can then read. Default: false. Variable: BUILDERMGR_SHARE_PROXY_LOGIN.'
        displayName: Share Proxy Login
        path: settings.shareProxyLogin
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'The largest archive that the built-in storage takes, in MiB.
          Default: 2048. Variable: STORAGE_MAX_ARCHIVE_SIZE_MIB.'
        displayName: Storage Max Archive Size Mi B
        path: settings.storageMaxArchiveSizeMiB
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: 'A storage service to use in place of ours and Fission''s. Variable:
          BUILDERMGR_STORAGE_URL.'
        displayName: Storage URL
        path: settings.storageURL
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Where to send a trace of each build. If unset, nowhere. Variable:
          OTEL_EXPORTER_OTLP_ENDPOINT.'
        displayName: Tracing Endpoint
        path: settings.tracingEndpoint
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The protocol for traces: http/protobuf or grpc. Default: http/protobuf.
          Variable: OTEL_EXPORTER_OTLP_PROTOCOL.'
        displayName: Tracing Protocol
        path: settings.tracingProtocol
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The time to upload or push an archive, retries included. Default:
          10m. Variable: BUILDERMGR_UPLOAD_TIMEOUT.'
        displayName: Upload Timeout
        path: settings.uploadTimeout
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'The namespaces to serve. If unset, all. OLM v0 sets the variable
          from the OperatorGroup. Variable: WATCH_NAMESPACE.'
        displayName: Watch Namespaces
        path: settings.watchNamespaces
      - description: Storage says where deployment archives go.
        displayName: Storage
        path: storage
      - description: Ephemeral keeps archives in the storage pod and loses them with
          it. For trials only.
        displayName: Ephemeral
        path: storage.ephemeral
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: LeaveBucket, with no s3, stops using the last bucket. Its archives
          are not copied back, so Packages are built again.
        displayName: Leave Bucket
        path: storage.leaveBucket
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Mode is Auto (default), Builtin or Fission. Auto uses Fission's
          storage when Fission is installed.
        displayName: Mode
        path: storage.mode
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:Auto
        - urn:alm:descriptor:com.tectonic.ui:select:Builtin
        - urn:alm:descriptor:com.tectonic.ui:select:Fission
      - description: 'Resources replaces single requests and limits of the built-in
          storage''s pod. Default: requests of 10m CPU and 32Mi of memory, and a limit
          of 256Mi.'
        displayName: Resources
        path: storage.resources
      - description: 'S3 keeps the built-in storage''s archives in a bucket. Those
          of its volume are copied there. Once a bucket has been in use, removing
          this changes nothing: see leaveBucket.'
        displayName: S3
        path: storage.s3
      - description: 'Size of the built-in storage''s volume. Default: 10Gi. It can
          grow if the class allows, and never shrinks.'
        displayName: Size
        path: storage.size
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'StorageClassName is the class of the built-in storage''s volume.
          Default: the cluster''s default class. "" binds a PersistentVolume that
          has no class. A claim that is already bound keeps its class.'
        displayName: Storage Class Name
        path: storage.storageClassName
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:StorageClass
      statusDescriptors:
      - description: Conditions are Ready, Active, SettingsApplied, StorageReady and,
          beside Fission, HandoverSafe. FunctionsActive exists where the kind Function
          of functions.dev does. SpaceAvailable and ObjectsReadable exist only while
          they are False.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: Namespace is the operator's own. The Lease "builder-manager"
          there shows whether a manager runs.
        displayName: Namespace
        path: namespace
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ObservedGeneration is the generation that this status describes.
        displayName: Observed Generation
        path: observedGeneration
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Storage is the service that new archives go to.
        displayName: Storage
        path: storage
      - description: Mode is Builtin, Fission or External.
        displayName: Mode
        path: storage.mode
        x-descriptors:
        - urn:alm:descriptor:text
      - description: URL is the service's base address.
        displayName: URL
        path: storage.url
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Version is the release of the running operator.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: CrashLogRequest requests the plain text of a failed release's crash
        output. The kubectl plugin creates it. The operator stores the text in a Secret
        that only a user or group with the right to read that pod's log can get. It
        deletes the request and the Secret after one minute.
      displayName: Crash Log Request
      kind: CrashLogRequest
      name: crashlogrequests.buildermgr.dev
      resources:
      - kind: Secret
        name: ""
        version: v1
      specDescriptors:
      - description: Crash is a copy of the field of that name in a rejection, from
          this namespace.
        displayName: Crash
        path: crash
      - description: Container is the name of the container.
        displayName: Container
        path: crash.container
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: EncryptedOutput is the end of the container's log. The plugin
          shows it to users who may read that pod's log.
        displayName: Encrypted Output
        path: crash.encryptedOutput
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Pod is the name of the pod, which may no longer exist.
        displayName: Pod
        path: crash.pod
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Groups are the reader's groups.
        displayName: Groups
        path: groups
      - description: User is the reader's name, as `kubectl auth whoami` prints it.
        displayName: User
        path: user
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: Error is the reason why the request was rejected.
        displayName: Error
        path: error
        x-descriptors:
        - urn:alm:descriptor:text
      - description: SecretName is the Secret whose key "output" has the text.
        displayName: Secret Name
        path: secretName
        x-descriptors:
        - urn:alm:descriptor:text
      - description: SecretNamespace is the operator's namespace.
        displayName: Secret Namespace
        path: secretNamespace
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: Environment names the images that build and run one language's
        functions.
      displayName: Environment
      kind: Environment
      name: environments.fission.io
      resources:
      - kind: Deployment
        name: ""
        version: v1
      - kind: Service
        name: ""
        version: v1
      - kind: Pod
        name: ""
        version: v1
      - kind: PersistentVolumeClaim
        name: ""
        version: v1
      specDescriptors:
      - description: Under Istio, leave the sidecar out of the pods.
        displayName: Allow Access To External Network
        path: allowAccessToExternalNetwork
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Read by Fission only.
        displayName: Allowed Functions Per Container
        path: allowedFunctionsPerContainer
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:single
        - urn:alm:descriptor:com.tectonic.ui:select:infinite
      - description: The pod that builds source Packages.
        displayName: Builder
        path: builder
      - description: The build command of Packages that name none.
        displayName: Command
        path: builder.command
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: A core/v1 Container, merged into the main container.
        displayName: Container
        path: builder.container
      - description: Any image that holds the language's tools. Empty means no builder.
        displayName: Image
        path: builder.image
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: A core/v1 PodSpec, merged into the pod.
        displayName: Pod Spec
        path: builder.podspec
      - description: The Secret with which the images are pulled.
        displayName: Image Pull Secret
        path: imagepullsecret
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Store the build's one output file as it is, such as a jar, instead
          of zipping it.
        displayName: Keep Archive
        path: keeparchive
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The number of warm function pods. Read by Fission only.
        displayName: Pool Size
        path: poolsize
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: The resources of function pods. Read by Fission only.
        displayName: Resources
        path: resources
      - description: The image in which Fission runs functions. It plays no part in
          builds.
        displayName: Runtime
        path: runtime
      - description: A core/v1 Container, merged into the main container.
        displayName: Container
        path: runtime.container
      - description: The runtime image.
        displayName: Image
        path: runtime.image
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: A core/v1 PodSpec, merged into the pod.
        displayName: Pod Spec
        path: runtime.podspec
      - description: Seconds that a function pod gets to stop. Read by Fission only.
        displayName: Termination Grace Period
        path: terminationGracePeriod
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: The version of Fission's environment interface. Version 1 has
          no builder.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      statusDescriptors:
      - description: Ready, with the cause when it is False.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The generation that this status describes.
        displayName: Observed Generation
        path: observedGeneration
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
    - description: Function keeps the middleware of a function that Knative's func
        CLI has deployed up to date.
      displayName: Function
      kind: Function
      name: functions.functions.dev
      resources:
      - kind: Deployment
        name: ""
        version: v1
      - kind: Pod
        name: ""
        version: v1
      specDescriptors:
      - description: 'AutoUpdateMiddleware says whether outdated middleware is updated.
          Default: the operator''s setting.'
        displayName: Auto Update Middleware
        path: autoUpdateMiddleware
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Registry holds the function's image.
        displayName: Registry
        path: registry
      - description: AuthSecretRef names a Secret with a Docker configuration that
          may push to the image's repository.
        displayName: Auth Secret Ref
        path: registry.authSecretRef
      - description: Repository holds the function's source.
        displayName: Repository
        path: repository
      - description: AuthSecretRef names a Secret with a token, a username and password,
          or an SSH key.
        displayName: Auth Secret Ref
        path: repository.authSecretRef
      - description: 'Branch is the one to read. Default: the repository''s default
          branch.'
        displayName: Branch
        path: repository.branch
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Dir is another name for path.
        displayName: Dir
        path: repository.dir
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Path is the folder that has func.yaml. Default: the root, or
          else the folder whose func.yaml has this object''s name.'
        displayName: Path
        path: repository.path
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Revision is another name for branch. It also takes a tag, a full
          ref or a whole commit hash.
        displayName: Revision
        path: repository.revision
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: URL is an HTTP(S) or SSH address.
        displayName: URL
        path: repository.url
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: Conditions are SourceReady, Deployed, MiddlewareUpToDate, ServiceReady
          and Ready. Update describes the latest rebuild.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: Deployment is the image that serves.
        displayName: Deployment
        path: deployment
      - description: Deployer is knative, raw or keda.
        displayName: Deployer
        path: deployment.deployer
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Image is its name.
        displayName: Image
        path: deployment.image
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ImageBuilt is when it was deployed or rebuilt.
        displayName: Image Built
        path: deployment.imageBuilt
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Revision is the commit that its label names.
        displayName: Revision
        path: deployment.revision
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Runtime is the function's language.
        displayName: Runtime
        path: deployment.runtime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Git is the tip of the branch.
        displayName: Git
        path: git
      - description: LastChecked is the last check before this status was written.
          A check that finds nothing new writes nothing.
        displayName: Last Checked
        path: git.lastChecked
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ObservedCommit is its tip.
        displayName: Observed Commit
        path: git.observedCommit
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ResolvedBranch is the branch or tag that was read.
        displayName: Resolved Branch
        path: git.resolvedBranch
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ResolvedRevision is another name for resolvedBranch.
        displayName: Resolved Revision
        path: git.resolvedRevision
        x-descriptors:
        - urn:alm:descriptor:text
      - description: History lists the last 20 deployments and updates, newest first.
        displayName: History
        path: history
      - description: Middleware is the library that serves the function's code.
        displayName: Middleware
        path: middleware
      - description: AutoUpdate is the setting in force.
        displayName: Auto Update
        path: middleware.autoUpdate
      - description: Available is the newest version, while the deployed one is older.
        displayName: Available
        path: middleware.available
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Current is the deployed version.
        displayName: Current
        path: middleware.current
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LastRebuild is when the operator last updated the function.
        displayName: Last Rebuild
        path: middleware.lastRebuild
        x-descriptors:
        - urn:alm:descriptor:text
      - description: PendingRebuild says that the middleware is outdated, and automatic
          updates are on.
        displayName: Pending Rebuild
        path: middleware.pendingRebuild
      - description: Name is the one in func.yaml, which the workload bears.
        displayName: Name
        path: name
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Service is how the function is reached.
        displayName: Service
        path: service
      - description: Ready is true, false or unknown.
        displayName: Ready
        path: service.ready
        x-descriptors:
        - urn:alm:descriptor:text
      - description: URL is where it answers.
        displayName: URL
        path: service.url
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: GitSource follows a Git repository into a Package of the same name,
        which it creates and keeps.
      displayName: Git Source
      kind: GitSource
      name: gitsources.buildermgr.dev
      resources:
      - kind: Package
        name: packages.fission.io
        version: v1
      specDescriptors:
      - description: 'AutoUpdate says whether a changed builder rebuilds the Package.
          New commits are built either way. Default: the Environment''s setting, and
          then the BuilderManager''s.'
        displayName: Auto Update
        path: autoUpdate
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'BuildCommand is the Package''s build command. Default: the Environment''s.'
        displayName: Build Command
        path: buildcmd
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: CommitStatus reports each build and rollout to the repository's
          server.
        displayName: Commit Status
        path: commitStatus
      - description: 'APIURL is the root of the server''s API, such as https://git.example.com/api/v4.
          Default: the provider''s usual one.'
        displayName: Api URL
        path: commitStatus.apiURL
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Context is the name of the build''s status. Default: buildermgr/NAMESPACE/NAME.
          The rollout''s status appends /rollout.'
        displayName: Context
        path: commitStatus.context
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Provider is github, gitlab or gitea. Default: the one of these
          words that the host''s name has.'
        displayName: Provider
        path: commitStatus.provider
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:github
        - urn:alm:descriptor:com.tectonic.ui:select:gitlab
        - urn:alm:descriptor:com.tectonic.ui:select:gitea
      - description: SecretRef names a Secret with an access token under "token",
          "password" or "bearerToken", and optionally "ca.crt". Its annotation buildermgr.dev/git-hosts
          must list the repository's host.
        displayName: Secret Ref
        path: commitStatus.secretRef
      - description: Environment is the name of the Environment, in this namespace,
          whose builder builds the source.
        displayName: Environment
        path: environment
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Interval is the time between two checks of the repository, such
          as "30s" or "1h30m". Default: 1m. A value below the operator''s minimum
          counts as that minimum.'
        displayName: Interval
        path: interval
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: RegistryAuthSecretRef names the dockerconfigjson Secret with
          which the built archive is pushed to a registry.
        displayName: Registry Auth Secret Ref
        path: registryAuthSecretRef
      - description: Name is the Secret's name.
        displayName: Name
        path: registryAuthSecretRef.name
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Repository says where the source is.
        displayName: Repository
        path: repository
      - description: AuthSecretRef names a Secret with "username" and "password",
          "bearerToken", or "identity" and "known_hosts", and optionally "ca.crt".
          Its annotation buildermgr.dev/git-hosts must list the repository's host.
        displayName: Auth Secret Ref
        path: repository.authSecretRef
      - description: 'Branch is the branch to follow. Default: the repository''s own
          default branch.'
        displayName: Branch
        path: repository.branch
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Commit pins one commit, by all 40 digits of its hash.
        displayName: Commit
        path: repository.commit
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Include names further folders and files, from the top of the
          repository. The build finds them where they lie in the repository, as at
          ../../lib, and a commit to one starts a build.
        displayName: Include
        path: repository.include
      - description: InsecureAcceptUnknownHostKey accepts an SSH server that "known_hosts"
          does not list. A server that it lists with another key is still refused.
        displayName: Insecure Accept Unknown Host Key
        path: repository.insecureAcceptUnknownHostKey
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: InsecureAllowHTTPCredentials lets credentials be sent to an http://
          URL, unencrypted.
        displayName: Insecure Allow HTTPCredentials
        path: repository.insecureAllowHTTPCredentials
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: 'Path is the folder to build. Commits that change nothing in
          it start no build. Default: the whole repository.'
        displayName: Path
        path: repository.path
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Ref follows any ref by its whole name, such as refs/pull/1/head.
          It cannot be set beside branch, tag, semver or commit.
        displayName: Ref
        path: repository.ref
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: SemVer follows the highest tag in a range of versions, such as
          "1.x" or ">=1.2 <2".
        displayName: Version Range
        path: repository.semver
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Submodules says whether the submodules under Path are fetched.
          Default: true.'
        displayName: Submodules
        path: repository.submodules
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Tag is the tag to follow.
        displayName: Tag
        path: repository.tag
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: URL is https://HOST/PATH, http://HOST/PATH, ssh://USER@HOST[:PORT]/PATH
          or USER@HOST:PATH. It holds no password.
        displayName: URL
        path: repository.url
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Suspend stops all checks and leaves the Package as it is.
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: WebhookSecretRef names a Secret whose key "token" signs the push
          webhooks for this source. Its annotation buildermgr.dev/git-hosts must list
          the repository's host.
        displayName: Webhook Secret Ref
        path: webhookSecretRef
      - description: Name is the Secret's name.
        displayName: Name
        path: webhookSecretRef.name
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: Archive is the last good deployment archive.
        displayName: Archive
        path: archive
      - description: BuildTime is when its build ended.
        displayName: Build Time
        path: archive.buildTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Commit is the one that it was built from, and so the one that
          is serving.
        displayName: Commit
        path: archive.commit
        x-descriptors:
        - urn:alm:descriptor:text
      - description: SHA256 is its checksum, unless it is an image.
        displayName: Sha256
        path: archive.sha256
        x-descriptors:
        - urn:alm:descriptor:text
      - description: 'URL is where it is stored: a URL, or an image by digest.'
        displayName: URL
        path: archive.url
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Asked answers a value of check-now that names a commit.
        displayName: Asked
        path: asked
      - description: Commit has all its digits. It is empty if the commit is not in
          the history of what is followed.
        displayName: Commit
        path: asked.commit
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Content identifies the files that the source has at that commit.
        displayName: Content
        path: asked.content
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Problem says why either is not known.
        displayName: Problem
        path: asked.problem
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Branch is the branch that is followed, also when it is the repository's
          default.
        displayName: Branch
        path: branch
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Builder compares the builder of that archive with the Environment's.
        displayName: Builder
        path: builder
      - description: Available is the one that a new build would get.
        displayName: Available
        path: builder.available
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Current built the deployment archive.
        displayName: Current
        path: builder.current
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Commit is the latest commit that was fetched.
        displayName: Commit
        path: commit
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Conditions are SourceReady, Built, UpToDate, and Ready, which
          is derived from them.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: EarlierSources are the last 10 that were replaced, oldest first.
        displayName: Earlier Sources
        path: earlierSources
      - description: Events are the last 20 things that happened, oldest first.
        displayName: Events
        path: events
      - description: Forwarded holds digests of the rebuild and cancel annotations
          that were last passed on to the Package.
        displayName: Forwarded
        path: forwarded
      - description: LastCheckTime is when the last check of the repository ended.
        displayName: Last Check Time
        path: lastCheckTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now
          at the last check.
        displayName: Last Handled Check Now
        path: lastHandledCheckNow
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LastPushTime is when the last signed push webhook arrived.
        displayName: Last Push Time
        path: lastPushTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ObservedGeneration is the generation that this status describes.
        displayName: Observed Generation
        path: observedGeneration
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Ref is the ref that is followed, if it is neither a branch nor
          a tag.
        displayName: Ref
        path: ref
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Reported is the last commit status that was sent, as the commit
          and its state.
        displayName: Reported
        path: reported
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ReportedRollout is the last commit status that was sent for a
          rollout.
        displayName: Reported Rollout
        path: reportedRollout
      - description: Archive identifies the archive, as in a PackageImage's status.
        displayName: Archive
        path: reportedRollout.archive
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Commit is the commit that has the status.
        displayName: Commit
        path: reportedRollout.commit
        x-descriptors:
        - urn:alm:descriptor:text
      - description: State is pending, success, failure or error.
        displayName: State
        path: reportedRollout.state
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Revision is the branch or tag and the commit, shortened for display.
        displayName: Revision
        path: revision
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Source is the archive of the folder, which is the Package's source.
        displayName: Source
        path: source
      - description: Content identifies the names, modes and bytes of its files.
        displayName: Content
        path: source.content
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LeftOut has a line for each of the first paths that a .sourceignore
          hides, with its rule.
        displayName: Left Out
        path: source.leftOut
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Origin is URL@COMMIT of the commit that it was packed from. Later
          commits have left the folder as it was.
        displayName: Origin
        path: source.origin
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Selection identifies the URL, ref, path and submodule setting
          under which it was last compared with the repository.
        displayName: Selection
        path: source.selection
        x-descriptors:
        - urn:alm:descriptor:text
      - description: SHA256 is its checksum.
        displayName: Sha256
        path: source.sha256
        x-descriptors:
        - urn:alm:descriptor:text
      - description: URL is where it is stored.
        displayName: URL
        path: source.url
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Tag is the tag that is followed, or that the range of versions
          chose.
        displayName: Tag
        path: tag
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: PackageBuild is the history of one run of a Package's build. The
        operator writes it and keeps the last 20 for each Package. Creating, editing
        or deleting one starts and stops nothing.
      displayName: Package Build
      kind: PackageBuild
      name: packagebuilds.buildermgr.dev
      resources:
      - kind: Pod
        name: ""
        version: v1
      - kind: Event
        name: ""
        version: v1
      specDescriptors:
      - description: Attempt counts the Package's runs, retries included.
        displayName: Attempt
        path: attempt
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:number
      - description: Command is the build command.
        displayName: Command
        path: command
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Commit is the repository and commit that the source came from,
          as URL@COMMIT.
        displayName: Commit
        path: commit
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Environment is the name of the Environment whose builder ran
          it.
        displayName: Environment
        path: environment
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Package is the name of the Package that was built.
        displayName: Package
        path: package
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Source is the source's URL without credentials, or the digest
          of its literal bytes.
        displayName: Source
        path: source
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Trigger says why it ran: Created, Source, Commit, Command, Environment,
          Builder, Request, ArchiveLost or Restored.'
        displayName: Trigger
        path: trigger
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: ArchiveSHA256 is the deployment archive's checksum.
        displayName: Archive SHA256
        path: archiveSHA256
        x-descriptors:
        - urn:alm:descriptor:text
      - description: 'ArchiveURL is where the deployment archive was stored: a URL,
          or an image by digest.'
        displayName: Archive URL
        path: archiveURL
        x-descriptors:
        - urn:alm:descriptor:text
      - description: BuilderImage is the image that the pod ran, by digest.
        displayName: Builder Image
        path: builderImage
        x-descriptors:
        - urn:alm:descriptor:text
      - description: CompletionTime is when the run ended.
        displayName: Completion Time
        path: completionTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ExitCode is the build command's, if it failed by itself.
        displayName: Exit Code
        path: exitCode
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LogTail is the end of the build's output.
        displayName: Log Tail
        path: logTail
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LogURL is where the whole log was stored, if it is longer than
          that.
        displayName: Log URL
        path: logURL
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Message is the cause of the result, and what to do about it.
        displayName: Message
        path: message
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Pod is the builder pod, as namespace/name.
        displayName: Pod
        path: pod
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Reason is the cause of the result, in one word.
        displayName: Reason
        path: reason
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Result is Running, Succeeded, Failed or Cancelled.
        displayName: Result
        path: result
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.phase
      - description: ReusedFrom names the Package of the same inputs whose result
          was taken, in place of running the command.
        displayName: Reused From
        path: reusedFrom
        x-descriptors:
        - urn:alm:descriptor:text
      - description: StartTime is when the run was handed to the pod.
        displayName: Start Time
        path: startTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Timings says where the time went.
        displayName: Timings
        path: timings
      - description: Build is the time that the command ran.
        displayName: Build
        path: timings.build
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Fetch is the time to get and unpack the source.
        displayName: Fetch
        path: timings.fetch
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Pack is the time to make the archive.
        displayName: Pack
        path: timings.pack
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Queued is the time from the request to the start.
        displayName: Queued
        path: timings.queued
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Total is the time from the start to the end.
        displayName: Total
        path: timings.total
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Upload is the time to move the archive to storage.
        displayName: Upload
        path: timings.upload
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1alpha1
    - description: PackageImage keeps a runnable image of a Package's current archive,
        and rolls it out to the workloads that ask for it.
      displayName: Package Image
      kind: PackageImage
      name: packageimages.buildermgr.dev
      resources:
      - kind: Deployment
        name: ""
        version: v1
      - kind: StatefulSet
        name: ""
        version: v1
      - kind: CronJob
        name: ""
        version: v1
      specDescriptors:
      - description: 'Base is the image that the files are put on. Default: the runtime
          image of the Package''s Environment.'
        displayName: Base
        path: base
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: 'Command starts the function. No shell runs it. Default: the
          Procfile''s web, npm start, the only program, or the only jar.'
        displayName: Command
        path: command
      - description: Entrypoint is for a base that is a runtime of Fission's. The
          image starts that runtime, and has it load this function.
        displayName: Entrypoint
        path: entrypoint
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Package is the name of the Package, in this namespace, whose
          archive becomes the image's working directory.
        displayName: Package
        path: package
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: RegistryAuthSecretRef names the dockerconfigjson Secret with
          which the image is pushed, and a private base is read.
        displayName: Registry Auth Secret Ref
        path: registryAuthSecretRef
      - description: Name is the Secret's name.
        displayName: Name
        path: registryAuthSecretRef.name
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Repository is where images are pushed, such as registry.example.com/team/hello.
        displayName: Repository
        path: repository
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: Architecture is the one that the image runs on.
        displayName: Architecture
        path: architecture
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Archive identifies the archive in that image, by its checksum
          if it has one.
        displayName: Archive
        path: archive
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Base is what that image was put on.
        displayName: Base
        path: base
      - description: Digest is what that name stood for.
        displayName: Digest
        path: base.digest
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Language is the version that the base declares, such as "Python
          3.13".
        displayName: Language
        path: base.language
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Name is the base as the spec or the Environment names it.
        displayName: Name
        path: base.name
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Conditions are Published, RolledOut, BaseUpToDate, and Ready,
          which is derived from the first two.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: Content describes the layers above the base, so that a rebase
          needs no archive.
        displayName: Content
        path: content
      - description: Architectures are those of the machine code among the files.
        displayName: Architectures
        path: content.architectures
      - description: Command is the one that the files call for.
        displayName: Command
        path: content.command
      - description: File is the name of the archive in the image, if it was not unpacked.
        displayName: File
        path: content.file
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Key is a digest of the archive, and of the settings that decide
          its layers.
        displayName: Key
        path: content.key
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Language is the version that the archive needs of its base, such
          as "Python 3.13".
        displayName: Language
        path: content.language
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Layers lie above the base, in this order.
        displayName: Layers
        path: content.layers
      - description: History has the last 10 images, oldest first.
        displayName: History
        path: history
      - description: Image is the latest image, by digest.
        displayName: Image
        path: image
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Inputs is a digest of all that decided the image.
        displayName: Inputs
        path: inputs
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now
          at the last check of the base.
        displayName: Last Handled Check Now
        path: lastHandledCheckNow
        x-descriptors:
        - urn:alm:descriptor:text
      - description: LastHandledRebuild is the value of the annotation buildermgr.dev/rebuild
          for which the image was made.
        displayName: Last Handled Rebuild
        path: lastHandledRebuild
        x-descriptors:
        - urn:alm:descriptor:text
      - description: ObservedGeneration is the generation that this status describes.
        displayName: Observed Generation
        path: observedGeneration
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Rejections lists the last releases that failed or that a user
          undid, oldest first. They are not rolled out again unless requested.
        displayName: Rejections
        path: rejections
      - description: Releases describes the latest image, and each that a workload
          has or can be rolled back to.
        displayName: Releases
        path: releases
      - description: Unpublished is set while the Package's archive cannot become
          an image.
        displayName: Unpublished
        path: unpublished
      - description: Archive identifies the archive.
        displayName: Archive
        path: unpublished.archive
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Language is the version that the archive needs of its base, if
          that is known.
        displayName: Language
        path: unpublished.language
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Workloads are those whose annotation buildermgr.dev/image names
          this object.
        displayName: Workloads
        path: workloads
      version: v1alpha1
    - description: Package holds a function's source and the deployment archive built
        from it.
      displayName: Package
      kind: Package
      name: packages.fission.io
      resources:
      - kind: PackageBuild
        name: packagebuilds.buildermgr.dev
        version: v1alpha1
      specDescriptors:
      - description: The build command, in place of the Environment's. It is split
          into words with shell quoting, but no shell runs it.
        displayName: Build Command
        path: buildcmd
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: An archive, held in place or by reference. The operator builds
          source and writes deployment.
        displayName: Deployment
        path: deployment
      - description: The digest of the archive's bytes.
        displayName: Checksum
        path: deployment.checksum
      - description: The archive's bytes, in base64.
        displayName: Literal
        path: deployment.literal
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: An archive kept as an image.
        displayName: OCI
        path: deployment.oci
      - description: A hint only. The payload decides.
        displayName: Type
        path: deployment.type
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:literal
        - urn:alm:descriptor:com.tectonic.ui:select:url
        - urn:alm:descriptor:com.tectonic.ui:select:oci
      - description: Where to download the archive.
        displayName: URL
        path: deployment.url
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The Environment whose builder is used. It must be in the Package's
          namespace.
        displayName: Environment
        path: environment
      - description: The Environment's name.
        displayName: Name
        path: environment.name
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Empty, or the Package's own namespace.
        displayName: Namespace
        path: environment.namespace
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: An archive, held in place or by reference. The operator builds
          source and writes deployment.
        displayName: Source
        path: source
      - description: The digest of the archive's bytes.
        displayName: Checksum
        path: source.checksum
      - description: The archive's bytes, in base64.
        displayName: Literal
        path: source.literal
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: An archive kept as an image.
        displayName: OCI
        path: source.oci
      - description: A hint only. The payload decides.
        displayName: Type
        path: source.type
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:select:literal
        - urn:alm:descriptor:com.tectonic.ui:select:url
        - urn:alm:descriptor:com.tectonic.ui:select:oci
      - description: Where to download the archive.
        displayName: URL
        path: source.url
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: The start and the end of the build's output.
        displayName: Build Log
        path: buildlog
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The state of the build. Writing "pending" requests one.
        displayName: Build Status
        path: buildstatus
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.phase
      - description: Ready and BuildSucceeded as Fission defines them. Build gives
          the precise reason.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: A digest of the source, kept for Fission's own builder manager.
        displayName: Content Hash
        path: contentHash
        x-descriptors:
        - urn:alm:descriptor:text
      - description: When the status last changed.
        displayName: Last Update Timestamp
        path: lastUpdateTimestamp
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
  description: |
    Builder Manager turns function source into deployment archives. An **Environment** names a builder image, and gets
    a warm builder pod. A **Package** names source and an Environment, and gets a stored archive, a checksum and a build
    log. Any image can be a builder. Each run leaves a **PackageBuild**.

    It also keeps the functions that Knative's `func` CLI deploys up to date, in place of func-operator. When the
    middleware of a **Function** is outdated, it rebuilds the deployed source, and rolls back an image that does not start.

    ### Which package?
    This one is self-contained: it installs the `fission.io` Environment and Package CRDs and the `functions.dev` Function
    CRD, and runs its own archive storage.
    **If Fission is installed, use `builder-manager-fission`**, which leaves Fission's CRDs alone.

    ### Before you install
    * Archives go to a volume of the default storage class. The BuilderManager can name another.
    * Install it once for each cluster. The OperatorGroup chooses the namespaces that it serves.

    ### After you install
    `kubectl get buildermanager cluster` shows whether it is ready and, if not, why. Create the example Environment and
    Package to see a build. Limits, the proxy and all other settings go in the BuilderManager's `spec.settings`.

    Builds go on through an upgrade. Uninstalling leaves Packages and their archives in place.
  displayName: Builder Manager
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxNzMyNGQiLz48cGF0aCBkPSJNMzIgMTBsMTkgMTEtMTkgMTEtMTktMTF6IiBmaWxsPSIjZmZkMTY2Ii8+PHBhdGggZD0iTTEzIDI0bDE3LjUgMTB2MjBMMTMgNDR6IiBmaWxsPSIjZjRhMjU5Ii8+PHBhdGggZD0iTTUxIDI0TDMzLjUgMzR2MjBMNTEgNDR6IiBmaWxsPSIjZTA3YTNmIi8+PC9zdmc+Cg==
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          - pods/log
          - secrets
          verbs:
          - get
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - list
        - apiGroups:
          - ""
          resources:
          - namespaces
          verbs:
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - persistentvolumeclaims
          verbs:
          - create
          - delete
          - get
          - list
          - watch
        - apiGroups:
          - ""
          resources:
          - persistentvolumes
          verbs:
          - get
          - list
          - patch
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - ""
          resourceNames:
          - default
          - fission-builder
          resources:
          - serviceaccounts
          verbs:
          - get
        - apiGroups:
          - ""
          resources:
          - services
          verbs:
          - create
          - delete
          - get
          - list
          - update
          - watch
        - apiGroups:
          - apiextensions.k8s.io
          resourceNames:
          - gitsources.buildermgr.dev
          resources:
          - customresourcedefinitions
          verbs:
          - get
        - apiGroups:
          - apps
          resources:
          - deployments
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - apps
          resources:
          - statefulsets
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        - apiGroups:
          - batch
          resources:
          - cronjobs
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - batch
          resources:
          - jobs
          verbs:
          - list
        - apiGroups:
          - buildermgr.dev
          resources:
          - archivetransfers
          - crashlogrequests
          verbs:
          - delete
          - list
          - watch
        - apiGroups:
          - buildermgr.dev
          resources:
          - archivetransfers/status
          - buildermanagers/status
          - crashlogrequests/status
          - gitsources/status
          - packageimages/status
          verbs:
          - patch
        - apiGroups:
          - buildermgr.dev
          resources:
          - buildermanagers
          verbs:
          - create
          - get
          - list
          - watch
        - apiGroups:
          - buildermgr.dev
          resources:
          - gitsources
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - buildermgr.dev
          resources:
          - packagebuilds
          verbs:
          - create
          - delete
          - list
          - patch
          - watch
        - apiGroups:
          - buildermgr.dev
          resources:
          - packageimages
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - fission.io
          resources:
          - environments
          - functions
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - fission.io
          resources:
          - environments/status
          - functions/status
          - packages/status
          verbs:
          - patch
        - apiGroups:
          - fission.io
          resources:
          - packages
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - functions.dev
          resources:
          - functions
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - functions.dev
          resources:
          - functions/status
          verbs:
          - patch
        - apiGroups:
          - http.keda.sh
          resources:
          - httpscaledobjects
          verbs:
          - list
          - watch
        - apiGroups:
          - serving.knative.dev
          resources:
          - revisions
          verbs:
          - list
          - watch
        - apiGroups:
          - serving.knative.dev
          resources:
          - services
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - storageclasses
          verbs:
          - list
        serviceAccountName: builder-manager-controller-manager
      deployments:
      - label:
          app.kubernetes.io/name: builder-manager
          control-plane: controller-manager
        name: builder-manager-controller-manager
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: builder-manager
              control-plane: controller-manager
          strategy: {}
          template:
            metadata:
              annotations:
                kubectl.kubernetes.io/default-container: manager
                proxy.istio.io/config: '{"holdApplicationUntilProxyStarts": true}'
                traffic.sidecar.istio.io/excludeInboundPorts: 8083,8443
                traffic.sidecar.istio.io/excludeOutboundPorts: "8001"
              labels:
                app.kubernetes.io/name: builder-manager
                control-plane: controller-manager
                owner: buildermgr
                svc: buildermgr
            spec:
              containers:
              - command:
                - /manager
                env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                - name: RELATED_IMAGE_OPERATOR
                  value: buildermgr/builder-manager:v0.3.0
                - name: GOGC
                  value: "40"
                - name: GOMEMLIMIT
                  valueFrom:
                    resourceFieldRef:
                      divisor: "1"
                      resource: limits.memory
                image: buildermgr/builder-manager:v0.3.0
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: health
                  initialDelaySeconds: 45
                  periodSeconds: 20
                  timeoutSeconds: 10
                name: manager
                ports:
                - containerPort: 8443
                  name: metrics
                - containerPort: 8081
                  name: health
                - containerPort: 8082
                  name: git-webhook
                - containerPort: 8083
                  name: transfer
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 2
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 512Mi
                  requests:
                    cpu: 50m
                    memory: 64Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                volumeMounts:
                - mountPath: /tmp
                  name: spool
                - mountPath: /etc/fission
                  name: builder-podspec-patch
                  readOnly: true
                - mountPath: /etc/builder-manager/ca
                  name: ca-bundle
                  readOnly: true
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: builder-manager-controller-manager
              terminationGracePeriodSeconds: 10
              volumes:
              - emptyDir: {}
                name: spool
              - configMap:
                  name: builder-podspec-patch
                  optional: true
                name: builder-podspec-patch
              - configMap:
                  name: builder-manager-ca-bundle
                  optional: true
                name: ca-bundle
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: true
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - fission
  - knative
  - serverless
  - functions
  - build
  links:
  - name: Source code
    url: https://github.com/buildermgr/builder-manager
  - name: Manual
    url: https://github.com/buildermgr/builder-manager#readme
  maintainers:
  - email: maintainers@buildermgr.dev
    name: The builder-manager project
  maturity: alpha
  minKubeVersion: 1.29.0
  provider:
    name: The builder-manager project
    url: https://github.com/buildermgr/builder-manager
  relatedImages:
  - image: buildermgr/builder-manager:v0.3.0
    name: operator
  replaces: builder-manager.v0.2.0
  version: 0.3.0
