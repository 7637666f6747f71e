# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: guestmaintenances.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Namespaced
  names:
    kind: GuestMaintenance
    plural: guestmaintenances
    shortNames:
      - gm
    categories:
      - guestdrain
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .spec.virtualMachineName
      additionalPrinterColumns:
        - type: string
          name: VM
          jsonPath: .spec.virtualMachineName
        - type: string
          name: Trigger
          jsonPath: .status.trigger
        - type: string
          name: Treatment
          jsonPath: .status.treatment.action
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: string
          name: Status
          jsonPath: .status.message
        - type: string
          name: Tenant
          jsonPath: .status.tenant.name
          priority: 1
        - type: string
          name: From
          jsonPath: .status.fromHost
          priority: 1
        - type: string
          name: To
          jsonPath: .status.toHost
          priority: 1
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
                virtualMachineName:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: virtualMachineName cannot be changed
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "virtualMachineName must be an object's name: lower-case letters,
                        digits, dashes and dots, with no spaces"
                  description: The worker VM, in this namespace.
                action:
                  default: Auto
                  description: What follows the drain. Auto migrates when that is possible and
                    safe, and otherwise follows policy. Stop and DrainOnly stay
                    Held until the request is ended.
                  type: string
                  enum:
                    - Auto
                    - LiveMigrate
                    - Restart
                    - Stop
                    - DrainOnly
                reason:
                  description: Why. The tenant's administrator sees it on the guest Node.
                  type: string
                  maxLength: 1024
                dryRun:
                  default: false
                  description: Publish the plan in the status and change nothing. Set it to false
                    to carry the plan out.
                  x-kubernetes-validations:
                    - rule: oldSelf || !self
                      message: a request that has started cannot become a dry run; end it to cancel
                  type: boolean
                notBefore:
                  description: The earliest time to start, with its zone, such as
                    2027-01-09T08:00:00Z. A dry run ignores it.
                  type: string
                  pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$
                  format: date-time
                ended:
                  description: Set it to true to end or cancel the request as deleting would, and
                    keep the object as a record.
                  type: boolean
                extendBy:
                  description: Added to the drain's deadline. A later value replaces it.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                      message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                targetHost:
                  description: The host to migrate to. Needs KubeVirt 1.6.
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "targetHost must be an object's name: lower-case letters, digits,
                        dashes and dots, with no spaces"
                force:
                  description: Stop waiting for the guest and for the tenant's budget. Needs the
                    verb force on this resource.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: force cannot be changed
                  type: object
                  properties:
                    reason:
                      type: string
                      maxLength: 1024
                      x-kubernetes-validations:
                        - rule: self.trim() != ''
                          message: force needs a reason
                      description: Why the workloads may be cut short.
                  required:
                    - reason
              required:
                - virtualMachineName
              description: What is asked for.
              x-kubernetes-validations:
                - rule: oldSelf.dryRun || self.action == oldSelf.action
                  message: action can be changed only during a dry run
                - rule: "!has(oldSelf.force) || has(self.force)"
                  message: force cannot be taken back
                - rule: "!has(self.targetHost) || self.action in ['Auto', 'LiveMigrate']"
                  message: targetHost is for a migration, so action must be Auto or LiveMigrate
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
                    - Queued
                    - Draining
                    - Moving
                    - Held
                    - Recovering
                    - Succeeded
                    - Cancelled
                    - Failed
                    - Observed
                  description: How far the operation has come.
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
                  description: Drained, Completed and Blocked.
                trigger:
                  type: string
                  enum:
                    - Request
                    - HostMaintenance
                    - HostDrain
                    - DrainTaint
                    - Eviction
                    - LauncherDeletion
                    - Evacuation
                    - Migration
                    - VMStop
                    - VMRestart
                    - VMDeletion
                    - VMIDeletion
                    - SpareRemoval
                    - Outside
                  description: What started it.
                requester:
                  type: string
                  description: The authenticated user or service account whose request caused
                    this.
                endedBy:
                  type: string
                  description: Who set spec.ended.
                endedAt:
                  type: string
                  format: date-time
                  description: When the controller saw that the request was ended or deleted.
                tenant:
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
                  description: The HostedCluster.
                nodePool:
                  type: string
                  description: The guest's NodePool.
                machine:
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
                  description: The guest's Machine.
                guestNode:
                  type: string
                  description: The guest's Node, in the tenant's cluster.
                treatment:
                  type: object
                  properties:
                    action:
                      type: string
                      enum:
                        - LiveMigrate
                        - Restart
                        - Stop
                        - DrainOnly
                        - Wait
                      description: What happens to the VM.
                    reason:
                      type: string
                      enum:
                        - Requested
                        - SafeToMigrate
                        - ManagementNetworkUnsafe
                        - TenantNetworkUnsafe
                        - PolicyCallsMigrationUnsafe
                        - NotMigratable
                        - EvictionStrategyNone
                        - MigrationsFailed
                        - PinnedToHost
                        - StopRequested
                        - RestartRequested
                        - DeletionRequested
                      description: Why.
                    message:
                      type: string
                      description: The same in English, for people. Never parse it.
                    detail:
                      description: A name, figure or foreign message that completes the reason.
                      type: string
                    drainFirst:
                      type: boolean
                      description: False only for a safe migration that policy lets pass without a
                        drain.
                  required:
                    - action
                    - reason
                    - message
                    - drainFirst
                  description: What happens to the VM, and why.
                fromHost:
                  type: string
                  description: Where the VM ran.
                toHost:
                  type: string
                  description: Where the VM ran afterwards.
                progress:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: From 0 to 100, through to recovery.
                pods:
                  type: object
                  properties:
                    total:
                      type: integer
                      description: Pods that had to leave.
                    remaining:
                      type: integer
                      description: Pods that have not left yet.
                  required:
                    - total
                    - remaining
                  description: How far the drain has come.
                remainingPods:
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
                      waitingFor:
                        type: string
                        enum:
                          - Eviction
                          - EarlierPods
                          - DisruptionBudget
                          - Termination
                          - Completion
                          - Policy
                          - Replacement
                          - EverythingElse
                        description: What it waits for.
                    required:
                      - namespace
                      - name
                      - waitingFor
                  description: The first 50 pods that have not left yet.
                blockers:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - NodeNotFound
                          - AlreadyUnderMaintenance
                          - NodeLeaseHeld
                          - ControlPlaneQuorum
                          - VirtualMachineCannotMove
                          - VirtualMachineReturned
                          - TenantUnreachable
                          - TenantBudgetFull
                          - NodeWithoutMachine
                          - NoRoom
                          - CannotMigrate
                          - CannotRestart
                          - MigrationPending
                          - UpgradeInProgress
                          - DisruptionBudgetClosed
                          - DisruptionBudgetUnsatisfiable
                          - OverlappingBudgets
                          - EvictionRefused
                          - Throttled
                          - EmptyDirData
                          - UnmanagedPod
                          - PodMustComplete
                          - PodStuckTerminating
                          - VolumeAttached
                          - DeadlineExceeded
                          - VirtualMachineNotStarting
                          - GuestNotReady
                          - AddressMismatch
                          - WorkloadsRecovering
                          - NodeMaintenanceExists
                          - WaitingForHost
                          - WatchLost
                          - TenantTooLarge
                          - PinnedGoesLast
                          - PinnedBeyondBudget
                          - DrainCannotFinish
                          - DisruptionBudgetInvalid
                          - AwaitingOperator
                          - UnreadyPodHeld
                          - ReplacementUnschedulable
                          - ReplicaNotReady
                          - WorkloadShort
                          - ReturnedPodsOverBudget
                          - PodTerminating
                          - HotplugPodUnschedulable
                          - UnplugHeld
                          - VirtualMachineNotStopping
                          - MigrationNotFinishing
                          - TargetHostUnavailable
                          - HostNotReady
                          - LastReadyReplica
                          - SurgeStarting
                          - SurgeStalled
                          - PodsDoNotFit
                          - SpareJoining
                          - SpareUnavailable
                          - NoticePeriod
                          - Postponed
                          - NotYetDue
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
                  description: What the work is waiting for. Those that need a person come first.
                warnings:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - SingleReplica
                          - EmptyDirData
                          - UnmanagedPod
                          - LocalVolume
                          - PodDoesNotFit
                          - UnsafeMigration
                          - VirtualMachineShutsDown
                          - AlreadyCordoned
                          - ShutdownUnconfirmed
                          - VolumeNotDetached
                          - WorkloadsNotRecovered
                          - EvacuationNotCancellable
                          - PodIgnoresCordon
                          - ReturnsMayBlock
                          - PodReturned
                          - JobWillFail
                          - JobInterrupted
                          - ReplacementRefused
                          - GraceOutlastsDeadline
                          - ForcedAtDeadline
                          - MigratesUndrained
                          - TrafficNotWithdrawn
                          - AddressNotRefreshed
                          - HotplugMayStall
                          - UpgradeReportsFailure
                          - NodeMaintenanceConflict
                          - ControlPlaneCannotLeave
                          - ForceIgnored
                          - TargetHostIgnored
                          - GuestsShareHost
                          - ReplicasShareHost
                          - DownUntilReplaced
                          - DownUntilGuestBack
                          - MarkNotHonoured
                          - Surged
                          - SurgeWouldHelp
                          - CannotSurge
                          - SpareNeeded
                          - NoticeFirst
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
                  description: Costs and risks that do not stop the work.
                phaseTimes:
                  type: object
                  properties:
                    Planned:
                      description: When it first became Planned.
                      type: string
                      format: date-time
                    Queued:
                      description: When it first became Queued.
                      type: string
                      format: date-time
                    Draining:
                      description: When it first became Draining.
                      type: string
                      format: date-time
                    Moving:
                      description: When it first became Moving.
                      type: string
                      format: date-time
                    Held:
                      description: When it first became Held.
                      type: string
                      format: date-time
                    Recovering:
                      description: When it first became Recovering.
                      type: string
                      format: date-time
                    Succeeded:
                      description: When it first became Succeeded.
                      type: string
                      format: date-time
                    Cancelled:
                      description: When it first became Cancelled.
                      type: string
                      format: date-time
                    Failed:
                      description: When it first became Failed.
                      type: string
                      format: date-time
                    Observed:
                      description: When it first became Observed.
                      type: string
                      format: date-time
                  description: When each phase began.
                deadline:
                  type: string
                  format: date-time
                  description: When the drain's time is up. Queueing does not count.
                migrations:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The VirtualMachineInstanceMigration.
                      adopted:
                        description: True if someone else created it.
                        type: boolean
                      phase:
                        description: Its last known phase.
                        type: string
                      message:
                        description: Why it failed.
                        type: string
                    required:
                      - name
                  description: Each migration attempt.
                forced:
                  type: object
                  properties:
                    source:
                      type: string
                      enum:
                        - Person
                        - Policy
                        - Outside
                      description: A person, the policy's deadline, or something that no admission
                        webhook can hold, such as a crash.
                    by:
                      description: The user, if one is known.
                      type: string
                    reason:
                      description: The reason that they gave.
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When.
                    podCount:
                      description: How many pods were cut short. Absent if the tenant could not be
                        asked.
                      type: integer
                    pods:
                      type: array
                      items:
                        type: string
                      description: The first 50 of them, as namespace/name.
                    volumes:
                      type: array
                      items:
                        type: string
                      description: The first 50 volumes that were still attached.
                  required:
                    - source
                    - time
                    - pods
                    - volumes
                  description: Present if the VM went down or moved before its guest was drained.
                observed:
                  type: object
                  properties:
                    event:
                      type: string
                      enum:
                        - Restarted
                        - Stopped
                        - Migrated
                      description: What happened to the VM.
                    time:
                      type: string
                      format: date-time
                      description: When the controller saw that.
                    podCount:
                      description: How many pods were on its guest. Absent if the tenant could not be
                        asked.
                      type: integer
                    pods:
                      type: array
                      items:
                        type: string
                      description: The first 50 of them, as namespace/name.
                  required:
                    - event
                    - time
                    - pods
                  description: Present if the policy says Observe, and nothing was held or
                    drained. Then treatment is what guest-drain would have done,
                    and is absent if no protection could have held the VM.
                outcome:
                  type: object
                  properties:
                    reason:
                      type: string
                      enum:
                        - GuestRecovered
                        - VirtualMachineDeleted
                        - SpareRemoved
                        - SpareNeededAgain
                        - RequestDeleted
                        - RequestEnded
                        - HostReturned
                        - CauseWithdrawn
                        - AlreadyMoved
                        - MachineDeleted
                        - TenantDeleted
                        - ProtectionDisabled
                        - VirtualMachineNotFound
                        - NotAGuest
                        - VirtualMachineNotRunning
                        - AlreadyUnderMaintenance
                        - NotMigratable
                        - MigrationFailed
                      description: Why it ended.
                    detail:
                      description: A name, figure or foreign message that completes the reason.
                      type: string
                  required:
                    - reason
                  description: Set once the end is decided; the phase follows when every cordon
                    and label has been undone.
                prior:
                  type: object
                  properties:
                    vmiUID:
                      type: string
                      description: The instance that this operation moves, and no other.
                    providerID:
                      type: string
                      description: The guest's provider ID, which outlives its Node object.
                    nodeUID:
                      description: The guest Node's UID.
                      type: string
                    bootID:
                      description: The guest's boot ID; a restart counts once this has changed.
                      type: string
                    cordoned:
                      description: True if someone else had cordoned the guest.
                      type: boolean
                    runStrategy:
                      description: The run strategy to put back, while the controller has replaced it.
                      type: string
                    usesRunning:
                      description: True if the VM spelled it as spec.running.
                      type: boolean
                    emptyAt:
                      description: When the last pod left, and the wait for volumes began.
                      type: string
                      format: date-time
                    backAt:
                      description: When the guest was reopened, and the wait for its workloads began.
                      type: string
                      format: date-time
                    workloads:
                      description: UID prefixes of the displaced pods' controllers. Set once evictions
                        begin.
                      type: array
                      items:
                        type: string
                    stranded:
                      description: UID prefixes of the pods that fit nowhere else, and so go last.
                      type: array
                      items:
                        type: string
                    keepingSince:
                      description: When the wait began for which a workload's last Ready pod stays.
                      type: string
                      format: date-time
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
                    - vmiUID
                    - providerID
                  description: The controller's notes on how things were. Not for other programs.
                observedAt:
                  type: string
                  format: date-time
                  description: "For a dry run: when the plan was last checked. That is at least
                    every 30 seconds, or every 5 minutes if it covers many large
                    tenants."
                expiresAt:
                  type: string
                  format: date-time
                  description: When the controller will delete this dry run or finished record.
              description: Progress, and afterwards the record.
          required:
            - spec
          description: Drains a worker VM's guest, moves the VM and brings the guest back.
            Set spec.ended to cancel it or end a hold.
