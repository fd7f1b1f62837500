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
