apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: packagebuilds.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: PackageBuild
    listKind: PackageBuildList
    plural: packagebuilds
    shortNames:
    - pkgbuild
    singular: packagebuild
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.package
      name: Package
      type: string
    - jsonPath: .spec.attempt
      name: Attempt
      type: integer
    - jsonPath: .spec.trigger
      name: Trigger
      type: string
    - jsonPath: .status.result
      name: Result
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.timings.total
      name: Duration
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.pod
      name: Pod
      priority: 1
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PackageBuild is the history of one run of a Package's build. The operator
          writes it and keeps the last 20 for each Package. Creating, editing or
          deleting one starts and stops nothing.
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
            description: PackageBuildSpec holds the inputs of the run.
            properties:
              attempt:
                description: Attempt counts the Package's runs, retries included.
                format: int64
                type: integer
              command:
                description: Command is the build command.
                type: string
              commit:
                description: Commit is the repository and commit that the source came
                  from, as URL@COMMIT.
                type: string
              environment:
                description: Environment is the name of the Environment whose builder
                  ran it.
                type: string
              package:
                description: Package is the name of the Package that was built.
                type: string
              source:
                description: Source is the source's URL without credentials, or the
                  digest of its literal bytes.
                type: string
              trigger:
                description: 'Trigger says why it ran: Created, Source, Commit, Command,
                  Environment, Builder, Request, ArchiveLost or Restored.'
                type: string
            required:
            - package
            type: object
          status:
            description: Status is no subresource, so that a short build is recorded
              in one write.
            properties:
              archiveSHA256:
                description: ArchiveSHA256 is the deployment archive's checksum.
                type: string
              archiveURL:
                description: 'ArchiveURL is where the deployment archive was stored:
                  a URL, or an image by digest.'
                type: string
              builderImage:
                description: BuilderImage is the image that the pod ran, by digest.
                type: string
              completionTime:
                description: CompletionTime is when the run ended.
                format: date-time
                pattern: ^[0-9-]+T[0-9:]+Z$
                type: string
              exitCode:
                description: ExitCode is the build command's, if it failed by itself.
                type: integer
              logTail:
                description: LogTail is the end of the build's output.
                type: string
              logURL:
                description: LogURL is where the whole log was stored, if it is longer
                  than that.
                type: string
              message:
                description: Message is the cause of the result, and what to do about
                  it.
                type: string
              pod:
                description: Pod is the builder pod, as namespace/name.
                type: string
              reason:
                description: Reason is the cause of the result, in one word.
                type: string
              result:
                description: Result is Running, Succeeded, Failed or Cancelled.
                type: string
              reusedFrom:
                description: ReusedFrom names the Package of the same inputs whose
                  result was taken, in place of running the command.
                type: string
              startTime:
                description: StartTime is when the run was handed to the pod.
                format: date-time
                pattern: ^[0-9-]+T[0-9:]+Z$
                type: string
              timings:
                description: Timings says where the time went.
                properties:
                  build:
                    description: Build is the time that the command ran.
                    type: string
                  fetch:
                    description: Fetch is the time to get and unpack the source.
                    type: string
                  pack:
                    description: Pack is the time to make the archive.
                    type: string
                  queued:
                    description: Queued is the time from the request to the start.
                    type: string
                  total:
                    description: Total is the time from the start to the end.
                    type: string
                  upload:
                    description: Upload is the time to move the archive to storage.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
