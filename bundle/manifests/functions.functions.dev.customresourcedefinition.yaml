apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
