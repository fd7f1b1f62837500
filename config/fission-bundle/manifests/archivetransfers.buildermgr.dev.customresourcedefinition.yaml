apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
