# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostmaintenances.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Cluster
  names:
    kind: HostMaintenance
    plural: hostmaintenances
    shortNames:
      - hm
    categories:
      - guestdrain
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .spec.nodeName
      additionalPrinterColumns:
        - type: string
          name: Host
          jsonPath: .spec.nodeName
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: integer
          name: Progress
          jsonPath: .status.drainProgress
        - type: string
          name: Safe-to-power-off
          jsonPath: .status.conditions[?(@.type=="SafeToPowerOff")].status
        - type: string
          name: Status
          jsonPath: .status.message
        - type: string
          name: Reason
          jsonPath: .spec.reason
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
                nodeName:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: nodeName cannot be changed
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "nodeName must be an object's name: lower-case letters, digits, dashes
                        and dots, with no spaces"
                  description: "The host: a Node of the management cluster."
                reason:
                  description: Why. Tenants' administrators see it on their guest Nodes.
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
                endWhen:
                  description: Manual, the default, waits for spec.ended. Rebooted also ends the
                    maintenance when the host is Ready under a new boot ID,
                    after it was safe to power off.
                  type: string
                  enum:
                    - Manual
                    - Rebooted
              required:
                - nodeName
              description: What is asked for.
              x-kubernetes-validations:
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
                    - Running
                    - Succeeded
                    - Ending
                    - Ended
                  description: "Succeeded: the host is empty and cordoned, and every guest is back
                    or held. Ended is final."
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
                  description: SafeToPowerOff, GuestsRecovered and Blocked.
                requester:
                  type: string
                  description: The authenticated user or service account whose request caused
                    this.
                drainProgress:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: From 0 to 100; 100 means that the host is empty.
                guests:
                  type: array
                  items:
                    type: object
                    properties:
                      namespace:
                        type: string
                        description: The VM's namespace.
                      virtualMachine:
                        type: string
                        description: The VM's name.
                      tenant:
                        description: The HostedCluster.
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
                        description: How far this VM has come.
                      maintenance:
                        description: Its GuestMaintenance, in the VM's namespace. A dry run has none.
                        type: string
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
                      forced:
                        description: Present if the VM went before its guest was drained.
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
                        required:
                          - source
                          - time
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
                    required:
                      - namespace
                      - virtualMachine
                      - phase
                  description: The worker VMs on the host. Only a dry run lists findings for each.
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
                  description: The host's other pods and VMs.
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
                  description: What the host waits for, and its guests' blockers, each with its
                    tenant.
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
                startedAt:
                  type: string
                  format: date-time
                  description: When the checks passed and the host was cordoned.
                safeAt:
                  type: string
                  format: date-time
                  description: When the host first became safe to power off.
                bootID:
                  type: string
                  description: The host's boot ID at that time.
                endedBy:
                  type: string
                  description: Who set spec.ended, or "guest-drain" if endWhen ended the
                    maintenance.
                endedAt:
                  type: string
                  format: date-time
                  description: When the controller saw that the request was ended or deleted.
                finishedAt:
                  type: string
                  format: date-time
                  description: When the host and its guests were back in service.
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
              description: Progress, or the plan of a dry run.
          required:
            - spec
          description: Empties a host, draining each guest before its VM moves. Set
            spec.ended to end the maintenance.
