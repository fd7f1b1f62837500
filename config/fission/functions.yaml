# A stand-in for clusters without Fission. It declares only what the operator reads, and is in no bundle.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: functions.fission.io
spec:
  group: fission.io
  scope: Namespaced
  names: {kind: Function, listKind: FunctionList, plural: functions, singular: function, shortNames: [fn]}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Package, type: string, jsonPath: .spec.package.packageref.name}
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: Function is a Fission function. It is Ready when its Package is built.
        type: object
        x-kubernetes-preserve-unknown-fields: true
        required: [metadata, spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              package:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  packageref:
                    description: The Package that holds the function's code.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      name: {description: The Package's name., type: string}
                      namespace: {description: Must be the Function's own namespace., type: string}
                      resourceversion: {description: Changed by the operator when the archive changes., type: string}
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              conditions:
                description: Ready and PackageReady.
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
