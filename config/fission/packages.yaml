# Accepts and keeps whatever Fission's own CRD does, so that replacing that one loses no field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packages.fission.io
spec:
  group: fission.io
  scope: Namespaced
  names: {kind: Package, listKind: PackageList, plural: packages, singular: package, shortNames: [pkg]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Environment, type: string, jsonPath: .spec.environment.name}
    - {name: Status, type: string, jsonPath: .status.buildstatus}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Build")].reason'}
    - {name: Up-To-Date, type: string, jsonPath: '.status.conditions[?(@.type=="UpToDate")].status'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Build")].message'}
    schema:
      openAPIV3Schema:
        description: Package holds a function's source and the deployment archive built from it.
        type: object
        x-kubernetes-preserve-unknown-fields: true
        required: [metadata, spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            description: What to build, and with which Environment.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            required: [environment]
            properties:
              environment:
                description: The Environment whose builder is used. It must be in the Package's namespace.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  name:
                    description: The Environment's name.
                    type: string
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  namespace:
                    description: Empty, or the Package's own namespace.
                    type: string
              buildcmd:
                description: The build command, in place of the Environment's. It is split into words with shell quoting, but no shell runs it.
                type: string
              source: &archive
                description: An archive, held in place or by reference. The operator builds source and writes deployment.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - rule: "!has(self.oci) || !has(self.url) || self.url == ''"
                  message: an archive has either oci or url, not both
                properties:
                  type:
                    description: A hint only. The payload decides.
                    type: string
                    enum: ["", literal, url, oci]
                  literal:
                    description: The archive's bytes, in base64.
                    type: string
                    format: byte
                  url:
                    description: Where to download the archive.
                    type: string
                  checksum:
                    description: The digest of the archive's bytes.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - rule: "has(self.type) && self.type != '' ? self.type == 'sha256' : !has(self.sum) || self.sum == ''"
                      message: a checksum is either empty or of type sha256
                    properties:
                      type: {description: Always sha256., type: string}
                      sum: {description: The digest in hex., type: string}
                  oci:
                    description: An archive kept as an image.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    required: [image]
                    properties:
                      image: {description: The image reference., type: string, minLength: 1}
                      digest: {description: The manifest's digest., type: string, pattern: "^sha256:[a-f0-9]{64}$"}
                      subPath: {description: The folder of the image that is the archive's root., type: string}
                      imagePullSecrets:
                        description: Secrets for the registry.
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-map-type: atomic
                          properties:
                            name: {description: The Secret's name., type: string, default: ""}
              deployment: *archive
          status:
            description: The outcome of the last build.
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              buildstatus:
                description: The state of the build. Writing "pending" requests one.
                type: string
                default: pending
                enum: ["", pending, running, succeeded, failed, none]
              buildlog:
                description: The start and the end of the build's output.
                type: string
              contentHash:
                description: A digest of the source, kept for Fission's own builder manager.
                type: string
              lastUpdateTimestamp:
                description: When the status last changed.
                type: string
                format: date-time
                nullable: true
              conditions:
                description: Ready and BuildSucceeded as Fission defines them. Build gives the precise reason.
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
