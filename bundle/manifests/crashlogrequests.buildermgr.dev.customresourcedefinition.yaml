apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: crashlogrequests.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: CrashLogRequest
    listKind: CrashLogRequestList
    plural: crashlogrequests
    singular: crashlogrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.crash.pod
      name: Pod
      type: string
    - jsonPath: .spec.user
      name: User
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CrashLogRequest requests the plain text of a failed release's crash output. The kubectl plugin creates it.
          The operator stores the text in a Secret that only a user or group with the right to read that pod's log can get.
          It deletes the request and the Secret after one minute.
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
            description: Spec names the crash and the reader.
            properties:
              crash:
                description: Crash is a copy of the field of that name in a rejection,
                  from this namespace.
                properties:
                  container:
                    description: Container is the name of the container.
                    type: string
                  encryptedOutput:
                    description: EncryptedOutput is the end of the container's log.
                      The plugin shows it to users who may read that pod's log.
                    format: byte
                    type: string
                  pod:
                    description: Pod is the name of the pod, which may no longer exist.
                    type: string
                required:
                - container
                - pod
                type: object
              groups:
                description: Groups are the reader's groups.
                items:
                  maxLength: 512
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
              user:
                description: User is the reader's name, as `kubectl auth whoami` prints
                  it.
                maxLength: 512
                minLength: 1
                type: string
            required:
            - crash
            - user
            type: object
          status:
            description: Status names the Secret, or gives the reason why there is
              none.
            properties:
              error:
                description: Error is the reason why the request was rejected.
                type: string
              secretName:
                description: SecretName is the Secret whose key "output" has the text.
                type: string
              secretNamespace:
                description: SecretNamespace is the operator's namespace.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
