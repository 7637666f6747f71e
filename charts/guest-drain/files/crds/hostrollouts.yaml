# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostrollouts.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Cluster
  names:
    kind: HostRollout
    plural: hostrollouts
    shortNames:
      - hro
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
          name: Phase
          jsonPath: .status.phase
        - type: integer
          name: Progress
          jsonPath: .status.progress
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
                reason:
                  description: Why. Tenants' administrators see it on their guest Nodes.
                  type: string
                  maxLength: 1024
                hostSelector:
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that a host must have.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                      maxProperties: 64
                    matchExpressions:
                      description: Rules that its labels must meet.
                      maxItems: 16
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            maxLength: 317
                            description: The label's key.
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How it is compared.
                          values:
                            description: The values, for In and NotIn.
                            maxItems: 500
                            type: array
                            items:
                              type: string
                              maxLength: 63
                        required:
                          - key
                          - operator
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) &&
                              size(self.values) > 0)
                            message: In and NotIn need values; Exists and DoesNotExist take none
                  description: The hosts; {} is every host. Resolved once, when the rollout is
                    made real.
                  x-kubernetes-preserve-unknown-fields: true
                maxConcurrent:
                  default: 1
                  description: "How many hosts may be out at once: a count, or a percentage of the
                    selected hosts, rounded down to at least 1. Any host of the
                    cluster that is down, or closed for another reason, counts."
                  x-kubernetes-int-or-string: true
                  maxLength: 8
                  x-kubernetes-validations:
                    - rule: "type(self) == int ? self >= 1 : self.matches('^
                        *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$')"
                      message: maxConcurrent must be a count of at least 1, or a percentage from 1% to
                        100%
                notBefore:
                  description: No host is started before this time.
                  type: string
                  format: date-time
                windows:
                  description: When a host may be started. Unset, at any time.
                  maxItems: 21
                  type: array
                  items:
                    type: object
                    properties:
                      days:
                        description: The days on which it opens. Unset, every day.
                        minItems: 1
                        maxItems: 7
                        type: array
                        items:
                          type: string
                          enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                      start:
                        type: string
                        maxLength: 16
                        description: The time of day at which it opens.
                        x-kubernetes-validations:
                          - rule: self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')
                            message: start must be a time of day from "00:00" to "23:59", such as "08:00"
                      duration:
                        type: string
                        maxLength: 32
                        x-kubernetes-validations:
                          - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                            message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                        description: For how long it stays open, up to 7d. It may run past midnight.
                      timeZone:
                        default: UTC
                        description: The IANA zone of days and start, such as Europe/Berlin.
                        type: string
                        maxLength: 64
                    required:
                      - start
                      - duration
                endWhen:
                  default: Manual
                  description: Passed on to each host's HostMaintenance when it starts.
                  type: string
                  enum:
                    - Manual
                    - Rebooted
                skipBlockedAfter:
                  description: A host that has been blocked for this long is given back, and tried
                    once more after the others.
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                      message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                skipHosts:
                  description: Hosts to leave out. One that is being emptied is given back; one
                    that is handed over is not.
                  x-kubernetes-list-type: set
                  maxItems: 500
                  type: array
                  items:
                    type: string
                    maxLength: 253
                paused:
                  default: false
                  description: Start no more hosts. Those that are under way finish.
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
                - hostSelector
              description: What is asked for.
              x-kubernetes-validations:
                - rule: oldSelf.dryRun || self.hostSelector == oldSelf.hostSelector
                  message: hostSelector can be changed only in a dry run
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
                    - Running
                    - Paused
                    - Ending
                    - Succeeded
                    - Ended
                  description: Planned is a dry run. Pending has started no host yet. Succeeded
                    and Ended are final.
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
                  description: "Completed, Blocked, and HandedOver: True while a host is handed
                    over, and once the rollout is over."
                requester:
                  type: string
                  description: The authenticated user or service account whose request caused
                    this.
                progress:
                  type: integer
                  minimum: 0
                  maximum: 100
                  description: The share of the hosts that are Done or Skipped.
                hosts:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The Node.
                      phase:
                        type: string
                        enum:
                          - Waiting
                          - Starting
                          - Emptying
                          - HandedOver
                          - Returning
                          - Done
                          - Skipped
                        description: HandedOver is safe to power off. Done and Skipped are final.
                      maintenance:
                        description: Its HostMaintenance, from the time that it starts.
                        type: string
                      maintenanceUID:
                        description: The UID of that HostMaintenance, once it has been seen.
                        type: string
                      startedAt:
                        description: When its HostMaintenance was asked for.
                        type: string
                        format: date-time
                      safeAt:
                        description: When it was handed over.
                        type: string
                        format: date-time
                      endedAt:
                        description: When its HostMaintenance was ended.
                        type: string
                        format: date-time
                      finishedAt:
                        description: When it became Done or Skipped.
                        type: string
                        format: date-time
                      skipped:
                        description: Why it is, or is about to be, Skipped.
                        type: string
                        enum:
                          - EndedEarly
                          - Listed
                          - HostDeleted
                          - RolloutEnded
                      retry:
                        description: Why the rollout is giving it back, to start it again later.
                        type: string
                        enum:
                          - Blocked
                          - NotDue
                      wasBlocked:
                        description: True once skipBlockedAfter has put it last.
                        type: boolean
                      unsteered:
                        description: True while it waits without the taint, to keep a tenant's VMs
                          apart.
                        type: boolean
                      priorLimits:
                        description: The controller's note of what kept VMs off it beforehand.
                        type: array
                        items:
                          type: string
                      vms:
                        description: How many VMs run on it now.
                        type: integer
                      vmsAtEnd:
                        description: How many are expected on it when the rollout has finished.
                        type: integer
                      moves:
                        description: How many VMs are expected to leave it, counting those that arrive
                          first.
                        type: integer
                      fits:
                        description: Whether the hosts that are open at its turn can hold those VMs.
                        type: boolean
                      checkedAt:
                        description: "For a dry run: when its findings were last checked."
                        type: string
                        format: date-time
                      blockers:
                        description: "For a dry run: what would hold it up, as far as there is room to
                          list."
                        type: array
                        items:
                          type: object
                          properties:
                            reason:
                              type: string
                              enum:
                                - NoHostSelected
                                - InvalidSpec
                                - OutsideWindow
                                - EarlierRollout
                                - HostDown
                                - HostClosed
                                - HostCannotTakeVMs
                                - GuestNotBack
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
                            host:
                              description: The host that it holds up or arises on.
                              type: string
                          required:
                            - reason
                            - message
                            - since
                            - selfResolving
                      warnings:
                        description: "For a dry run: its losses and risks, as far as there is room to
                          list."
                        type: array
                        items:
                          type: object
                          properties:
                            reason:
                              type: string
                              enum:
                                - HostNotIncluded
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
                              description: The HostedCluster that it concerns.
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
                            host:
                              description: The host that it holds up or arises on.
                              type: string
                          required:
                            - reason
                            - message
                      unlisted:
                        description: How many more findings a dry run of its own HostMaintenance would
                          show.
                        type: integer
                    required:
                      - name
                      - phase
                  description: The selected hosts, in order.
                tenants:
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
                      verdict:
                        type: string
                        enum:
                          - Clear
                          - Blocked
                          - Unknown
                        description: Unknown while it cannot be reached, or has not been looked at.
                      migrations:
                        type: integer
                        description: How many live migrations its VMs would make.
                      restarts:
                        type: integer
                        description: How many restarts, counting VMs that stay stopped while their host
                          is out.
                      hosts:
                        type: integer
                        description: On how many hosts its VMs run now.
                      hostsAtEnd:
                        type: integer
                        description: On how many they are expected at the end.
                    required:
                      - namespace
                      - name
                      - verdict
                      - migrations
                      - restarts
                      - hosts
                      - hostsAtEnd
                  description: "For a dry run: what it would mean for each tenant with a VM on
                    those hosts."
                moves:
                  type: integer
                  description: How many VM moves are expected from here on.
                estimate:
                  type: object
                  properties:
                    seconds:
                      type: integer
                      description: How long the hosts that are left take, without the waits for a
                        window.
                    finishAt:
                      description: When the last would be back, with those waits. Absent while paused.
                      type: string
                      format: date-time
                    message:
                      type: string
                      description: The estimate and all that it assumes, in English.
                    assumptions:
                      type: array
                      items:
                        type: object
                        properties:
                          task:
                            type: string
                            enum:
                              - LiveMigrate
                              - Restart
                              - HostWork
                            description: A guest's drain, move and recovery, or a host's time handed over.
                          seconds:
                            type: integer
                            description: How long it is taken to last.
                          records:
                            type: integer
                            description: How many past records that is the median of. With none it is a
                              guess.
                        required:
                          - task
                          - seconds
                          - records
                      description: The times that it is made of. It also assumes that nothing blocks.
                  required:
                    - seconds
                    - message
                    - assumptions
                  description: How long the rest would take.
                nextStartAt:
                  type: string
                  format: date-time
                  description: "While notBefore or the windows allow no start: when they next do."
                blockers:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - NoHostSelected
                          - InvalidSpec
                          - OutsideWindow
                          - EarlierRollout
                          - HostDown
                          - HostClosed
                          - HostCannotTakeVMs
                          - GuestNotBack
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
                      host:
                        description: The host that it holds up or arises on.
                        type: string
                    required:
                      - reason
                      - message
                      - since
                      - selfResolving
                  description: What the rollout waits for, and its hosts' blockers. Those for a
                    person come first.
                warnings:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - HostNotIncluded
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
                        description: The HostedCluster that it concerns.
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
                      host:
                        description: The host that it holds up or arises on.
                        type: string
                    required:
                      - reason
                      - message
                  description: Costs and risks that do not stop the rollout.
                receipts:
                  type: array
                  items:
                    type: object
                    properties:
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
                      moves:
                        type: array
                        items:
                          type: object
                          properties:
                            vm:
                              type: string
                              description: The VirtualMachine.
                            action:
                              type: string
                              enum:
                                - LiveMigrate
                                - Restart
                                - Stop
                                - DrainOnly
                                - Wait
                              description: What happened to it.
                            from:
                              type: string
                              description: The host that it left.
                            to:
                              description: The host that it ran on afterwards.
                              type: string
                            startedAt:
                              type: string
                              format: date-time
                              description: When its guest's drain began.
                            seconds:
                              description: From then until the guest had recovered. Absent until it has.
                              type: integer
                            outcome:
                              description: How it ended, unless that was GuestRecovered.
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
                          required:
                            - vm
                            - action
                            - from
                            - startedAt
                        description: In the order in which they began.
                      incomplete:
                        description: True if some moves were left out, to keep this object small.
                        type: boolean
                    required:
                      - tenant
                      - moves
                  description: What has happened to each tenant's VMs. It outlives their own
                    records.
                startedAt:
                  type: string
                  format: date-time
                  description: When the first host was started.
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
                  description: When it became Succeeded or Ended.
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
              description: The plan, its progress, and afterwards the record.
          required:
            - spec
          description: Takes hosts through maintenance in turn, in the fewest VM moves,
            with a HostMaintenance for each. End a host's maintenance when the
            work on it is done. Set spec.ended here to cancel the rest.
