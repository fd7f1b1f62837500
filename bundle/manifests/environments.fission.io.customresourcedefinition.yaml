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
