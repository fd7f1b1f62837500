---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: packageimages.buildermgr.dev
spec:
  group: buildermgr.dev
  names:
    kind: PackageImage
    listKind: PackageImageList
    plural: packageimages
    shortNames:
    - pkgimage
    singular: packageimage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.package
      name: Package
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
    - jsonPath: .status.image
      name: Image
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: PackageImage keeps a runnable image of a Package's current archive,
          and rolls it out to the workloads that ask for it.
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
            description: Spec says what the image is made of, and where it goes.
            properties:
              base:
                description: 'Base is the image that the files are put on. Default:
                  the runtime image of the Package''s Environment.'
                maxLength: 512
                type: string
              command:
                description: 'Command starts the function. No shell runs it. Default:
                  the Procfile''s web, npm start, the only program, or the only jar.'
                items:
                  maxLength: 1024
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              entrypoint:
                description: Entrypoint is for a base that is a runtime of Fission's.
                  The image starts that runtime, and has it load this function.
                maxLength: 1024
                type: string
              package:
                description: Package is the name of the Package, in this namespace,
                  whose archive becomes the image's working directory.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              registryAuthSecretRef:
                description: RegistryAuthSecretRef names the dockerconfigjson Secret
                  with which the image is pushed, and a private base is read.
                properties:
                  name:
                    description: Name is the Secret's name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              repository:
                description: Repository is where images are pushed, such as registry.example.com/team/hello.
                maxLength: 255
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: repository must have no scheme, login, tag or digest
                  rule: '!self.matches(''@|://|:[^/]*$'')'
            required:
            - package
            - repository
            type: object
          status:
            description: Status describes the latest image, and the workloads that
              run it.
            properties:
              architecture:
                description: Architecture is the one that the image runs on.
                type: string
              archive:
                description: Archive identifies the archive in that image, by its
                  checksum if it has one.
                type: string
              base:
                description: Base is what that image was put on.
                properties:
                  digest:
                    description: Digest is what that name stood for.
                    type: string
                  language:
                    description: Language is the version that the base declares, such
                      as "Python 3.13".
                    type: string
                  name:
                    description: Name is the base as the spec or the Environment names
                      it.
                    type: string
                type: object
              conditions:
                description: Conditions are Published, RolledOut, BaseUpToDate, and
                  Ready, which is derived from the first two.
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
              content:
                description: Content describes the layers above the base, so that
                  a rebase needs no archive.
                properties:
                  architectures:
                    description: Architectures are those of the machine code among
                      the files.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  command:
                    description: Command is the one that the files call for.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  file:
                    description: File is the name of the archive in the image, if
                      it was not unpacked.
                    type: string
                  key:
                    description: Key is a digest of the archive, and of the settings
                      that decide its layers.
                    type: string
                  language:
                    description: Language is the version that the archive needs of
                      its base, such as "Python 3.13".
                    type: string
                  layers:
                    description: Layers lie above the base, in this order.
                    items:
                      description: ImageLayer is a layer in the repository.
                      properties:
                        diffID:
                          description: DiffID is the digest of the layer before compression.
                          type: string
                        digest:
                          description: Digest is that of the compressed layer.
                          type: string
                        name:
                          description: Name is launcher, dependencies or code.
                          type: string
                        size:
                          description: Size is that of the compressed layer, in bytes.
                          format: int64
                          type: integer
                      required:
                      - diffID
                      - digest
                      - name
                      - size
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              history:
                description: History has the last 10 images, oldest first.
                items:
                  description: PushedImage is one image of the history.
                  properties:
                    archive:
                      description: Archive identifies the archive in it.
                      type: string
                    base:
                      description: Base is the digest of its base.
                      type: string
                    image:
                      description: Image names it by digest.
                      type: string
                    time:
                      description: Time is when it was pushed.
                      format: date-time
                      type: string
                    trigger:
                      description: 'Trigger is why it was made: Archive, Base, Spec
                        or Request.'
                      type: string
                  required:
                  - archive
                  - base
                  - image
                  - time
                  - trigger
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              image:
                description: Image is the latest image, by digest.
                type: string
              inputs:
                description: Inputs is a digest of all that decided the image.
                type: string
              lastHandledCheckNow:
                description: LastHandledCheckNow is the value of the annotation buildermgr.dev/check-now
                  at the last check of the base.
                type: string
              lastHandledRebuild:
                description: LastHandledRebuild is the value of the annotation buildermgr.dev/rebuild
                  for which the image was made.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              rejections:
                description: Rejections lists the last releases that failed or that
                  a user undid, oldest first. They are not rolled out again unless
                  requested.
                items:
                  description: Rejection is a release that failed, or that a user
                    undid.
                  properties:
                    archive:
                      description: Archive identifies the release's archive.
                      type: string
                    base:
                      description: Base identifies the release's base.
                      type: string
                    code:
                      description: Code is a digest of the release's archive and start
                        command.
                      type: string
                    crash:
                      description: Crash names the container that crashed, if one
                        did.
                      properties:
                        container:
                          description: Container is the name of the container.
                          type: string
                        encryptedOutput:
                          description: EncryptedOutput is the end of the container's
                            log. The plugin shows it to users who may read that pod's
                            log.
                          format: byte
                          type: string
                        pod:
                          description: Pod is the name of the pod, which may no longer
                            exist.
                          type: string
                      required:
                      - container
                      - pod
                      type: object
                    image:
                      description: Image names the release by digest.
                      type: string
                    manual:
                      description: Manual is true if a user put an earlier release
                        back.
                      type: boolean
                    message:
                      description: Message says how the release failed.
                      type: string
                    part:
                      description: 'Part is what the failure is attributed to: Code,
                        Base or Both.'
                      type: string
                    source:
                      description: Source is the digest of the source that the archive
                        was built from, if it is known.
                      type: string
                    workload:
                      description: Workload is where the release failed, as in "Deployment
                        hello".
                      type: string
                  required:
                  - part
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              releases:
                description: Releases describes the latest image, and each that a
                  workload has or can be rolled back to.
                items:
                  description: ImageRelease is an archive on a base, with all that
                    is needed to put it on another base.
                  properties:
                    architecture:
                      description: Architecture is the one that the image runs on.
                      type: string
                    archive:
                      description: Archive identifies the archive in the image.
                      type: string
                    base:
                      description: Base is the image below the archive.
                      properties:
                        digest:
                          description: Digest is what that name stood for.
                          type: string
                        language:
                          description: Language is the version that the base declares,
                            such as "Python 3.13".
                          type: string
                        name:
                          description: Name is the base as the spec or the Environment
                            names it.
                          type: string
                      type: object
                    command:
                      description: Command is the value of spec.command that the image
                        was made with.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    content:
                      description: Content describes the layers above the base.
                      properties:
                        architectures:
                          description: Architectures are those of the machine code
                            among the files.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        command:
                          description: Command is the one that the files call for.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        file:
                          description: File is the name of the archive in the image,
                            if it was not unpacked.
                          type: string
                        key:
                          description: Key is a digest of the archive, and of the
                            settings that decide its layers.
                          type: string
                        language:
                          description: Language is the version that the archive needs
                            of its base, such as "Python 3.13".
                          type: string
                        layers:
                          description: Layers lie above the base, in this order.
                          items:
                            description: ImageLayer is a layer in the repository.
                            properties:
                              diffID:
                                description: DiffID is the digest of the layer before
                                  compression.
                                type: string
                              digest:
                                description: Digest is that of the compressed layer.
                                type: string
                              name:
                                description: Name is launcher, dependencies or code.
                                type: string
                              size:
                                description: Size is that of the compressed layer,
                                  in bytes.
                                format: int64
                                type: integer
                            required:
                            - diffID
                            - digest
                            - name
                            - size
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    entrypoint:
                      description: Entrypoint is the value of spec.entrypoint that
                        the image was made with.
                      type: string
                    image:
                      description: Image names the release by digest.
                      type: string
                    keepArchive:
                      description: KeepArchive is true if the Environment had the
                        archive kept as one file.
                      type: boolean
                    source:
                      description: Source is the digest of the source that the archive
                        was built from, if it is known.
                      type: string
                  required:
                  - archive
                  - base
                  - image
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              unpublished:
                description: Unpublished is set while the Package's archive cannot
                  become an image.
                properties:
                  archive:
                    description: Archive identifies the archive.
                    type: string
                  language:
                    description: Language is the version that the archive needs of
                      its base, if that is known.
                    type: string
                required:
                - archive
                type: object
              workloads:
                description: Workloads are those whose annotation buildermgr.dev/image
                  names this object.
                items:
                  description: ImageWorkload is the state of one workload.
                  properties:
                    admissionError:
                      description: AdmissionError is the API server's last rejection
                        of the change to the workload.
                      type: string
                    armedUntil:
                      description: ArmedUntil is when automatic rollback of the stable
                        image ends. It outlasts a later candidate that fails.
                      format: date-time
                      type: string
                    crash:
                      description: Crash names a container of the workload's image
                        that has crashed, while the workload is not ready.
                      properties:
                        container:
                          description: Container is the name of the container.
                          type: string
                        encryptedOutput:
                          description: EncryptedOutput is the end of the container's
                            log. The plugin shows it to users who may read that pod's
                            log.
                          format: byte
                          type: string
                        pod:
                          description: Pod is the name of the pod, which may no longer
                            exist.
                          type: string
                      required:
                      - container
                      - pod
                      type: object
                    deadline:
                      description: Deadline is when the rollout fails unless it makes
                        progress. Once the image is ready, it is when automatic rollback
                        ends.
                      format: date-time
                      type: string
                    fallbacks:
                      description: Fallbacks lists the last images that were ready
                        on this workload and have not failed, oldest first.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    from:
                      description: From is the image that a failed rollout goes back
                        to.
                      type: string
                    image:
                      description: Image is the image that the workload has.
                      type: string
                    kind:
                      description: Kind is Deployment, StatefulSet, CronJob, or Service
                        for Knative's.
                      type: string
                    name:
                      description: Name is the workload's name.
                      type: string
                    phase:
                      description: Phase is Rolling, Stabilizing, Done, Unproven,
                        Undoing, Undone, Refused, Reverted or Failing.
                      type: string
                    progress:
                      description: Progress is the highest number of ready pods that
                        the image has had during the rollout.
                      format: int32
                      type: integer
                    progressedAt:
                      description: ProgressedAt is when the rollout began, or last
                        got another ready pod.
                      format: date-time
                      type: string
                    ready:
                      description: Ready is true while the workload's pods run that
                        image and are ready, or it needs no pod.
                      type: boolean
                    readySince:
                      description: ReadySince is when all of the workload's pods became
                        ready on the image.
                      format: date-time
                      type: string
                    repeated:
                      description: Repeated is true if the image was rolled out a
                        second time, after something else had replaced it.
                      type: boolean
                    retries:
                      description: Retries counts those rejections.
                      format: int32
                      type: integer
                    retryAt:
                      description: RetryAt is when the change is sent again.
                      format: date-time
                      type: string
                    seen:
                      description: Seen is true once the workload has had the image
                        that it was last given.
                      type: boolean
                    stable:
                      description: Stable is the last image that proved healthy on
                        this workload.
                      type: string
                    to:
                      description: To is the image that is rolled out.
                      type: string
                    uid:
                      description: UID tells the workload from an earlier one of that
                        name.
                      type: string
                    why:
                      description: Why explains a rollout that failed.
                      type: string
                  required:
                  - kind
                  - name
                  - uid
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
