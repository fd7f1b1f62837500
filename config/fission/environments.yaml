# Accepts and keeps whatever Fission's own CRD does, so that replacing that one loses no field.
# Of a container or pod spec it declares only what the safety rules read. The operator checks the rest.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: environments.fission.io
spec:
  group: fission.io
  scope: Namespaced
  names: {kind: Environment, listKind: EnvironmentList, plural: environments, singular: environment}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Builder, type: string, jsonPath: .spec.builder.image}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
    schema:
      openAPIV3Schema:
        description: Environment names the images that build and run one language's functions.
        type: object
        x-kubernetes-preserve-unknown-fields: true
        required: [metadata, spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: The images and their settings.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            required: [runtime, version]
            properties:
              version:
                description: The version of Fission's environment interface. Version 1 has no builder.
                type: integer
                minimum: 1
                maximum: 3
                x-kubernetes-validations:
                - {rule: self == oldSelf, message: version cannot be changed}
              runtime:
                description: The image in which Fission runs functions. It plays no part in builds.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                required: [image]
                properties:
                  image: {description: The runtime image., type: string}
                  container: &container
                    description: A core/v1 Container, merged into the main container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      securityContext:
                        description: The container's security settings.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          privileged:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - {rule: "!self", message: privileged containers are not allowed}
                          allowPrivilegeEscalation:
                            description: Must not be true.
                            type: boolean
                            x-kubernetes-validations:
                            - {rule: "!self", message: privilege escalation is not allowed}
                          capabilities:
                            description: Capabilities to add and drop.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              add:
                                description: Only NET_BIND_SERVICE may be added.
                                type: array
                                items: {type: string, enum: [NET_BIND_SERVICE]}
                  podspec: &podspec
                    description: A core/v1 PodSpec, merged into the pod.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      hostNetwork: &host
                        description: Must not be true.
                        type: boolean
                        x-kubernetes-validations:
                        - {rule: "!self", message: sharing a namespace with the host is not allowed}
                      hostPID: *host
                      hostIPC: *host
                      serviceAccountName: &account
                        description: Must be empty.
                        type: string
                        x-kubernetes-validations:
                        - {rule: "self == ''", message: choosing a service account is not allowed}
                      serviceAccount: *account
              builder:
                description: The pod that builds source Packages.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  image: {description: Any image that holds the language's tools. Empty means no builder., type: string}
                  command: {description: The build command of Packages that name none., type: string}
                  container: *container
                  podspec: *podspec
              keeparchive:
                description: Store the build's one output file as it is, such as a jar, instead of zipping it.
                type: boolean
              imagepullsecret:
                description: The Secret with which the images are pulled.
                type: string
              allowAccessToExternalNetwork:
                description: Under Istio, leave the sidecar out of the pods.
                type: boolean
              allowedFunctionsPerContainer:
                description: Read by Fission only.
                type: string
                enum: [single, infinite]
              resources:
                description: The resources of function pods. Read by Fission only.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              poolsize:
                description: The number of warm function pods. Read by Fission only.
                type: integer
                minimum: 0
              terminationGracePeriod:
                description: Seconds that a function pod gets to stop. Read by Fission only.
                type: integer
                format: int64
                minimum: 0
          status:
            description: Whether the builder is ready.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              observedGeneration:
                description: The generation that this status describes.
                type: integer
                format: int64
              conditions:
                description: Ready, with the cause when it is False.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  required: [type, status, reason, message, lastTransitionTime]
                  properties:
                    type: {type: string, maxLength: 316}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string, minLength: 1, maxLength: 1024}
                    message: {type: string, maxLength: 32768}
                    observedGeneration: {type: integer, format: int64, minimum: 0}
                    lastTransitionTime: {type: string, format: date-time}
