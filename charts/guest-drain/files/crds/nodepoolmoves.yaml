# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepoolmoves.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Namespaced
  names:
    kind: NodePoolMove
    plural: nodepoolmoves
    shortNames:
      - npmove
    categories:
      - guestdrain
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: From
          jsonPath: .spec.from
        - type: string
          name: To
          jsonPath: .spec.to
        - type: integer
          name: Nodes
          jsonPath: .spec.nodes
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: integer
          name: Progress
          jsonPath: .status.progress
        - type: string
          name: Status
          jsonPath: .status.message
        - type: string
          name: Requester
          jsonPath: .status.requester
          priority: 1
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                from:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: from cannot be changed
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "from must be an object's name: lower-case letters, digits, dashes and
                        dots, with no spaces"
                  description: The NodePool that shrinks, in this namespace.
                to:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: to cannot be changed
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "to must be an object's name: lower-case letters, digits, dashes and
                        dots, with no spaces"
                  description: The NodePool that grows. It belongs to the same tenant.
                nodes:
                  type: integer
                  minimum: 1
                  maximum: 100
                  description: How many nodes leave the source.
                sourceNodes:
                  description: "Nodes that must be among them. The rest are chosen: broken nodes
                    first, then the easiest to empty."
                  x-kubernetes-list-type: set
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    maxLength: 253
                addNodes:
                  description: How many nodes the target gains. Unset, as many as leave.
                  type: integer
                  minimum: 0
                  maximum: 100
                targetTimeout:
                  default: 1h
                  description: How long the target may take to be Ready before the move fails, not
                    counting pauses; 0s is no limit.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                      message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                release:
                  default: Immediately
                  description: When drained nodes are removed. With Manual they stay, cordoned,
                    until this is set to Immediately, which removes them, or the
                    move is ended, which uncordons them.
                  type: string
                  enum:
                    - Immediately
                    - Manual
                allowStrandedPods:
                  default: false
                  description: Go ahead even if some pods could run nowhere afterwards.
                  type: boolean
                paused:
                  default: false
                  description: Start nothing new. A node that Cluster API is already draining
                    still leaves.
                  type: boolean
                dryRun:
                  default: false
                  description: Publish the plan in the status and change nothing. Set it to false
                    to carry the plan out.
                  x-kubernetes-validations:
                    - rule: oldSelf || !self
                      message: a request that has started cannot become a dry run; end it to cancel
                  type: boolean
                ended:
                  description: Set it to true to end or cancel the request as deleting would, and
                    keep the object as a record.
                  type: boolean
              required:
                - from
                - to
                - nodes
              description: What is asked for.
              x-kubernetes-validations:
                - rule: self.from != self.to
                  message: from and to must be different NodePools
                - rule: "!has(self.sourceNodes) || size(self.sourceNodes) <= self.nodes"
                  message: sourceNodes names more nodes than leave
                - rule: "oldSelf.dryRun || (has(self.nodes) ? has(oldSelf.nodes) && self.nodes ==
                    oldSelf.nodes : !has(oldSelf.nodes))"
                  message: nodes can be changed only during a dry run
                - rule: "oldSelf.dryRun || (has(self.addNodes) ? has(oldSelf.addNodes) &&
                    self.addNodes == oldSelf.addNodes : !has(oldSelf.addNodes))"
                  message: addNodes can be changed only during a dry run
                - rule: "oldSelf.dryRun || (has(self.sourceNodes) ? has(oldSelf.sourceNodes) &&
                    self.sourceNodes == oldSelf.sourceNodes :
                    !has(oldSelf.sourceNodes))"
                  message: sourceNodes can be changed only during a dry run
                - rule: "!has(oldSelf.ended) || !oldSelf.ended || (has(self.ended) && self.ended)"
                  message: a request that has ended cannot be resumed; create a new one
                - rule: "!(has(self.ended) && self.ended && self.dryRun)"
                  message: a dry run has nothing to end; delete it instead
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status describes.
                phase:
                  type: string
                  enum:
                    - Planned
                    - Pending
                    - Growing
                    - Draining
                    - Held
                    - Succeeded
                    - Cancelled
                    - Failed
                  description: Planned is a dry run. Pending has changed nothing yet. Held awaits
                    a manual release.
                message:
                  type: string
                  description: One line on where things stand.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: The aspect that this condition reports.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, as one word for programs.
                      message:
                        type: string
                        description: Why, for people.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                      observedGeneration:
                        type: integer
                        description: The generation of the spec that this status describes.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  description: Completed and Blocked.
                requester:
                  type: string
                  description: The authenticated user or service account whose request caused
                    this.
                tenant:
                  type: string
                  description: The HostedCluster, in this namespace.
                progress:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: From 0 to 100.
                capacity:
                  type: object
                  properties:
                    removed:
                      type: object
                      properties:
                        cpu:
                          type: number
                          description: Logical CPUs.
                        memory:
                          type: integer
                          format: int64
                          description: Bytes.
                        gpus:
                          type: integer
                          description: GPUs and other devices passed through.
                      required:
                        - cpu
                        - memory
                        - gpus
                      description: What the departing nodes offer to pods.
                    requested:
                      type: object
                      properties:
                        cpu:
                          type: number
                          description: Logical CPUs.
                        memory:
                          type: integer
                          format: int64
                          description: Bytes.
                        gpus:
                          type: integer
                          description: GPUs and other devices passed through.
                      required:
                        - cpu
                        - memory
                        - gpus
                      description: What the pods on them request.
                    added:
                      description: What the new nodes will offer, if their size is known.
                      type: object
                      properties:
                        cpu:
                          type: number
                          description: Logical CPUs.
                        memory:
                          type: integer
                          format: int64
                          description: Bytes.
                        gpus:
                          type: integer
                          description: GPUs and other devices passed through.
                      required:
                        - cpu
                        - memory
                        - gpus
                    matchingAddNodes:
                      description: The addNodes that would make up for the CPU and memory.
                      type: integer
                  required:
                    - removed
                    - requested
                  description: The comparison, as it stood when the move started.
                cannotFollow:
                  type: array
                  items:
                    type: object
                    properties:
                      namespace:
                        type: string
                        description: The object's namespace.
                      name:
                        type: string
                        description: The object's name.
                      obstacle:
                        type: string
                        enum:
                          - Gpu
                          - NodeSelector
                          - Taint
                          - LocalVolume
                          - KubeVirtVolume
                          - SchedulingRule
                          - NoRoom
                        description: What keeps it off the target.
                      message:
                        type: string
                        description: The same in English, for people. Never parse it.
                      detail:
                        description: A name, figure or foreign message that completes the reason.
                        type: string
                      stranded:
                        type: boolean
                        description: True if no node that stays can take it either.
                    required:
                      - namespace
                      - name
                      - obstacle
                      - message
                      - stranded
                  description: The first 50 pods that cannot run on the target, stranded ones
                    first.
                cannotFollowCount:
                  type: integer
                  description: How many there are in all.
                target:
                  type: object
                  properties:
                    wanted:
                      type: integer
                      description: How many Ready nodes it needs before the source is touched.
                    ready:
                      type: integer
                      description: How many it has.
                  required:
                    - wanted
                    - ready
                  description: The target's growth.
                targetClock:
                  type: object
                  properties:
                    stoppedAt:
                      description: Since when it has stood still, if it does now.
                      type: string
                      format: date-time
                    stoppedSeconds:
                      type: integer
                      description: For how long it stood still before that.
                  required:
                    - stoppedSeconds
                  description: The time that does not count towards targetTimeout, such as a
                    pause.
                servers:
                  type: object
                  properties:
                    needed:
                      type: integer
                      description: How many servers would be taken.
                    free:
                      type: integer
                      description: How many are free and match.
                    names:
                      type: array
                      items:
                        type: string
                      description: The host names of the first 50 of those.
                  required:
                    - needed
                    - free
                    - names
                  description: For a dry run that takes servers. If more are free than needed, the
                    Agent provider picks among them.
                departures:
                  type: array
                  items:
                    type: object
                    properties:
                      machine:
                        type: string
                        description: The Machine, in the tenant's control-plane namespace.
                      node:
                        description: Its Node, in the tenant's cluster.
                        type: string
                      stage:
                        type: string
                        enum:
                          - Waiting
                          - Evicting
                          - Settling
                          - Drained
                          - Draining
                          - Recovering
                          - Removed
                        description: Evicting, Settling and Drained keep the node, for a manual release.
                          Draining removes it. In Settling and Recovering its
                          workloads are starting elsewhere.
                      since:
                        description: When it reached that stage.
                        type: string
                        format: date-time
                      pods:
                        description: How many pods have yet to leave it.
                        type: integer
                      workloads:
                        description: The controller's note of whose pods were displaced.
                        type: array
                        items:
                          type: string
                      headcounts:
                        type: array
                        items:
                          type: object
                          properties:
                            id:
                              type: string
                              description: The UID prefix of the pods' controller.
                            pods:
                              type: integer
                              description: How many pods it had before the drain.
                            owner:
                              description: The controller, if it is a custom resource.
                              type: object
                              properties:
                                kind:
                                  type: string
                                  description: The object's kind.
                                namespace:
                                  description: The object's namespace, if it has one.
                                  type: string
                                name:
                                  type: string
                                  description: The object's name.
                                inTenant:
                                  description: True if it lives in the tenant's cluster, not the management
                                    cluster.
                                  type: boolean
                              required:
                                - kind
                                - name
                          required:
                            - id
                            - pods
                        description: For displaced workloads whose spec does not say how many pods to
                          await.
                    required:
                      - machine
                      - stage
                  description: The source nodes that leave, in order.
                blockers:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - PoolNotFound
                          - DifferentTenants
                          - PlatformMismatch
                          - PoolBusy
                          - PoolChanged
                          - NotEnoughNodes
                          - NodeNotInPool
                          - LastVirtualMachine
                          - AnotherMove
                          - TenantUnreachable
                          - TenantTooLarge
                          - PodsStranded
                          - TargetNotReady
                          - TargetCordoned
                          - NodeEmptying
                          - NodeLeaving
                          - MachineMissing
                          - Paused
                          - TenantBudgetFull
                          - NodeWithoutMachine
                          - DisruptionBudgetClosed
                          - DisruptionBudgetUnsatisfiable
                          - DisruptionBudgetInvalid
                          - OverlappingBudgets
                          - AwaitingOperator
                          - UnreadyPodHeld
                          - ReplacementUnschedulable
                          - ReplicaNotReady
                          - DrainCannotFinish
                          - ReturnedPodsOverBudget
                          - EvictionRefused
                          - Throttled
                          - PodMustComplete
                          - PodTerminating
                          - PodStuckTerminating
                          - VolumeAttached
                          - WorkloadShort
                          - WorkloadsRecovering
                          - WatchLost
                          - RequestFailed
                          - NoProgress
                        description: What is in the way.
                      message:
                        type: string
                        description: The same in English, for people. Never parse it.
                      detail:
                        description: A name, figure or foreign message that completes the reason.
                        type: string
                      object:
                        description: What it is about.
                        type: object
                        properties:
                          kind:
                            type: string
                            description: The object's kind.
                          namespace:
                            description: The object's namespace, if it has one.
                            type: string
                          name:
                            type: string
                            description: The object's name.
                          inTenant:
                            description: True if it lives in the tenant's cluster, not the management
                              cluster.
                            type: boolean
                        required:
                          - kind
                          - name
                      count:
                        description: How many objects share this reason, when not all of them are
                          listed.
                        type: integer
                      tenant:
                        description: "In a host's status: the HostedCluster whose guest it holds up."
                        type: object
                        properties:
                          namespace:
                            type: string
                            description: The object's namespace.
                          name:
                            type: string
                            description: The object's name.
                        required:
                          - namespace
                          - name
                      since:
                        type: string
                        format: date-time
                        description: When it was first seen.
                      selfResolving:
                        type: boolean
                        description: True if waiting can help; false if someone has to act.
                    required:
                      - reason
                      - message
                      - since
                      - selfResolving
                  description: What the move is waiting for.
                warnings:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - FreeServers
                          - TargetDegraded
                          - NetworksDiffer
                          - PodStranded
                          - LessCapacity
                          - CapacityUnknown
                          - GraceOutlastsDrainTimeout
                          - WorkloadsNotRecovered
                          - JobWillFail
                          - ReplacementRefused
                          - UnmanagedPod
                          - JobInterrupted
                          - EmptyDirData
                          - SingleReplica
                          - ReturnsMayBlock
                          - PodIgnoresCordon
                          - PodsCannotFollow
                          - DrainTimeout
                          - AutoscalingEnds
                          - AutoscalingSuspended
                        description: What to be aware of.
                      message:
                        type: string
                        description: The same in English, for people. Never parse it.
                      detail:
                        description: A name, figure or foreign message that completes the reason.
                        type: string
                      object:
                        description: What it is about.
                        type: object
                        properties:
                          kind:
                            type: string
                            description: The object's kind.
                          namespace:
                            description: The object's namespace, if it has one.
                            type: string
                          name:
                            type: string
                            description: The object's name.
                          inTenant:
                            description: True if it lives in the tenant's cluster, not the management
                              cluster.
                            type: boolean
                        required:
                          - kind
                          - name
                      count:
                        description: How many objects share this reason, when not all of them are
                          listed.
                        type: integer
                      tenant:
                        description: "In a host's status: the HostedCluster that its object lives in."
                        type: object
                        properties:
                          namespace:
                            type: string
                            description: The object's namespace.
                          name:
                            type: string
                            description: The object's name.
                        required:
                          - namespace
                          - name
                    required:
                      - reason
                      - message
                  description: Costs and risks that do not stop the move.
                outcome:
                  type: string
                  enum:
                    - Moved
                    - RequestDeleted
                    - RequestEnded
                    - TargetTimedOut
                    - PoolDeleted
                  description: Set once the end is decided; the phase follows when everything has
                    been given back.
                startedAt:
                  type: string
                  format: date-time
                  description: When the checks passed and the target began to grow.
                endedBy:
                  type: string
                  description: Who set spec.ended.
                endedAt:
                  type: string
                  format: date-time
                  description: When the controller saw that the request was ended or deleted.
                finishedAt:
                  type: string
                  format: date-time
                  description: When it ended. The record stays until someone deletes it.
                expiresAt:
                  type: string
                  format: date-time
                  description: When the controller will delete this dry run or finished record.
              description: The plan, its progress, and afterwards the record.
          required:
            - spec
          description: Grows one NodePool, then drains and removes another's nodes one at
            a time. Set spec.ended to cancel.
