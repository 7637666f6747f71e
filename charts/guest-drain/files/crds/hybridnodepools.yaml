# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hybridnodepools.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Namespaced
  names:
    kind: HybridNodePool
    plural: hybridnodepools
    shortNames:
      - hnp
    categories:
      - guestdrain
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .spec.clusterName
      additionalPrinterColumns:
        - type: string
          name: Tenant
          jsonPath: .spec.clusterName
        - type: string
          name: Provider
          jsonPath: .spec.provider
        - type: string
          name: Phase
          jsonPath: .status.phase
        - type: integer
          name: Ready
          jsonPath: .status.readyMembers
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
                clusterName:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: clusterName cannot be changed
                    - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                      message: "clusterName must be an object's name: lower-case letters, digits,
                        dashes and dots, with no spaces"
                  description: The HostedCluster, in this namespace.
                provider:
                  type: string
                  enum:
                    - KubeVirt
                    - BareMetal
                  description: KubeVirt adds VMs to an Agent tenant. BareMetal (experimental) adds
                    servers to a KubeVirt tenant.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: provider cannot be changed
                dryRun:
                  default: false
                  description: Publish the plan in the status and change nothing. Set it to false
                    to carry the plan out.
                  x-kubernetes-validations:
                    - rule: oldSelf || !self
                      message: a request that has started cannot become a dry run; end it to cancel
                  type: boolean
                initialReplicas:
                  default: 1
                  description: Used once, to create the NodePool. Then scale that.
                  type: integer
                  minimum: 0
                  maximum: 200
                releaseImage:
                  description: Used once, to create the NodePool. Unset, the tenant's.
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                    - rule: self.matches('^[^ ]+$')
                      message: releaseImage must be a pull spec with no spaces
                nodeLabels:
                  description: Used once, to create the NodePool.
                  type: object
                  additionalProperties:
                    type: string
                    maxLength: 63
                  maxProperties: 64
                taints:
                  description: Used once, to create the NodePool. Unset, servers get
                    guestdrain.io/bare-metal=true:NoSchedule.
                  maxItems: 50
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: The taint's key.
                      value:
                        description: The taint's value.
                        type: string
                        maxLength: 253
                      effect:
                        type: string
                        enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                        description: What it does to other pods.
                    required:
                      - key
                      - effect
                kubeVirt:
                  description: For provider KubeVirt. A change applies only to VMs created after
                    it.
                  type: object
                  properties:
                    namespace:
                      type: string
                      maxLength: 63
                      x-kubernetes-validations:
                        - rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                          message: "must be a namespace's name: lower-case letters, digits and dashes"
                      description: Where the VMs run. Whoever can read VMs there can pose as one.
                    cores:
                      default: 4
                      description: Cores for each new VM; at least 2.
                      type: integer
                      minimum: 1
                      maximum: 512
                    memory:
                      default: 16Gi
                      description: Memory for each new VM; at least 8Gi.
                      type: string
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: self.matches('^[0-9]{1,7}([.][0-9]+)?[MGT]i?$')
                          message: must be a size with a unit, such as 16Gi or 16G
                    rootVolume:
                      default:
                        size: 120Gi
                      description: Each new VM's disk.
                      type: object
                      properties:
                        size:
                          default: 120Gi
                          description: At least 100G.
                          type: string
                          maxLength: 16
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]{1,7}([.][0-9]+)?[MGT]i?$')
                              message: must be a size with a unit, such as 16Gi or 16G
                        storageClass:
                          description: Unset, the cluster's default for VMs.
                          type: string
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                              message: "must be an object's name: lower-case letters, digits, dashes and dots"
                    network:
                      type: string
                      maxLength: 317
                      x-kubernetes-validations:
                        - rule: self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                          message: network must be a name, or namespace/name
                      description: A NetworkAttachmentDefinition that reaches the tenant's servers
                        without NAT, as name or namespace/name.
                    nodeSelector:
                      description: The hosts that new VMs may run on.
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 63
                      maxProperties: 64
                    pullSecretName:
                      description: A Secret in the tenant's Agent namespace. Unset, the one that an
                        InfraEnv there already uses.
                      type: string
                      maxLength: 253
                      x-kubernetes-validations:
                        - rule: self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')
                          message: "must be an object's name: lower-case letters, digits, dashes and dots"
                  required:
                    - namespace
                    - network
                bareMetal:
                  description: For provider BareMetal.
                  type: object
                  properties:
                    agentNamespace:
                      type: string
                      maxLength: 63
                      x-kubernetes-validations:
                        - rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                          message: "must be a namespace's name: lower-case letters, digits and dashes"
                      description: Where the servers' Agents are. All of a tenant's pools use the same
                        one.
                    agentSelector:
                      description: Which Agents the pool may take. Unset, any free one that is not
                        another pool's VM.
                      type: object
                      properties:
                        matchLabels:
                          description: Labels that an Agent must have.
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
                                maxItems: 64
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
                  required:
                    - agentNamespace
              required:
                - clusterName
                - provider
              description: What backs the NodePool.
              x-kubernetes-validations:
                - rule: has(self.kubeVirt) == (self.provider == 'KubeVirt')
                  message: set kubeVirt if, and only if, provider is KubeVirt
                - rule: has(self.bareMetal) == (self.provider == 'BareMetal')
                  message: set bareMetal if, and only if, provider is BareMetal
                - rule: oldSelf.dryRun || !has(self.kubeVirt) || !has(oldSelf.kubeVirt) ||
                    self.kubeVirt.__namespace__ ==
                    oldSelf.kubeVirt.__namespace__
                  message: kubeVirt.namespace can be changed only during a dry run
                - rule: oldSelf.dryRun || !has(self.bareMetal) || !has(oldSelf.bareMetal) ||
                    self.bareMetal == oldSelf.bareMetal
                  message: bareMetal can be changed only during a dry run; afterwards, edit the
                    NodePool's selector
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
                    - Blocked
                    - Provisioning
                    - Ready
                    - Degraded
                    - Deleting
                  description: Planned is a dry run. Blocked has created nothing. Degraded needs a
                    person.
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
                  description: PreflightPassed, ProviderReady, Ready and Blocked.
                requester:
                  type: string
                  description: The authenticated user or service account whose request caused
                    this.
                blockers:
                  type: array
                  items:
                    type: object
                    properties:
                      reason:
                        type: string
                        enum:
                          - ProviderEnabled
                          - TenantAvailable
                          - TenantPlatform
                          - NamespaceAllowed
                          - NameUsable
                          - NameFree
                          - Endpoints
                          - MachineManagement
                          - Operators
                          - ReleaseVersion
                          - ReleaseImage
                          - DistinctTaints
                          - TenantSettled
                          - TenantReachable
                          - Reachability
                          - NetworkAttachment
                          - StorageClass
                          - SharedStorage
                          - PullSecret
                          - PullSecretProven
                          - SameNetwork
                          - MachineSize
                          - Architecture
                          - SelectorOverlap
                          - Quota
                          - Supported
                          - RoutableNetwork
                          - ProviderImage
                          - SingleProvider
                          - Hostnames
                          - AddressFamily
                          - FreeServers
                          - LinkMtu
                          - KubeVirtVolumes
                          - RouterPlacement
                          - ImageNotReady
                          - VirtualMachineNotRunning
                          - VirtualMachineMissing
                          - AgentNotRegistered
                          - AgentMismatch
                          - AgentDisconnected
                          - ValidationsFailing
                          - NoFreeServer
                          - ClaimedByOtherPool
                          - InstallationFailed
                          - NodeNotReady
                          - DrainBlocked
                          - TenantUnreachable
                          - TakingTooLong
                          - TenantDeleted
                          - NodePoolDeleted
                          - ProviderNotReady
                          - ProviderFailed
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
                  description: The checks, stalls and failures that hold the pool up. Those that
                    need a person come first.
                checks:
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        enum:
                          - ProviderEnabled
                          - TenantAvailable
                          - TenantPlatform
                          - NamespaceAllowed
                          - NameUsable
                          - NameFree
                          - Endpoints
                          - MachineManagement
                          - Operators
                          - ReleaseVersion
                          - ReleaseImage
                          - DistinctTaints
                          - TenantSettled
                          - TenantReachable
                          - Reachability
                          - NetworkAttachment
                          - StorageClass
                          - SharedStorage
                          - PullSecret
                          - PullSecretProven
                          - SameNetwork
                          - MachineSize
                          - Architecture
                          - SelectorOverlap
                          - Quota
                          - Supported
                          - RoutableNetwork
                          - ProviderImage
                          - SingleProvider
                          - Hostnames
                          - AddressFamily
                          - FreeServers
                          - LinkMtu
                          - KubeVirtVolumes
                          - RouterPlacement
                        description: What was checked.
                      result:
                        type: string
                        enum:
                          - Pass
                          - Warn
                          - Block
                          - Unknown
                        description: Only Block stops the pool. Unknown means that no API object can
                          tell.
                      message:
                        type: string
                        description: The same in English, for people. Never parse it.
                      detail:
                        description: A name, figure or foreign message that completes the reason.
                        type: string
                      remedy:
                        type: string
                        description: What to do about it, in English.
                    required:
                      - id
                      - result
                      - message
                  description: The preflight, worst first. Once the pool has started, a Block only
                    informs.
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
                members:
                  type: array
                  items:
                    type: object
                    properties:
                      vm:
                        description: The VirtualMachine. This entry, not a label, makes a VM ours.
                        type: object
                        properties:
                          namespace:
                            type: string
                            description: The object's namespace.
                          name:
                            type: string
                            description: The object's name.
                          uid:
                            description: Its UID, once it has been created.
                            type: string
                        required:
                          - namespace
                          - name
                      agent:
                        description: The Agent's name. For a VM it is the firmware UUID, known from the
                          start.
                        type: string
                      machine:
                        description: The Machine, once one has claimed the Agent or waits for a server.
                        type: string
                      node:
                        description: The Node, in the tenant's cluster.
                        type: string
                      stage:
                        type: string
                        enum:
                          - Creating
                          - Booting
                          - Approving
                          - Claiming
                          - Installing
                          - Joining
                          - Initializing
                          - Ready
                          - Draining
                          - Releasing
                          - Removing
                        description: How far it has come.
                      since:
                        type: string
                        format: date-time
                        description: When it reached that stage.
                      verifiedAt:
                        description: "For a server: its Node's last change of health that the controller
                          has acted on."
                        type: string
                      stall:
                        description: Present while it is not moving on.
                        type: object
                        properties:
                          reason:
                            type: string
                            enum:
                              - ImageNotReady
                              - VirtualMachineNotRunning
                              - VirtualMachineMissing
                              - AgentNotRegistered
                              - AgentMismatch
                              - AgentDisconnected
                              - ValidationsFailing
                              - NoFreeServer
                              - ClaimedByOtherPool
                              - InstallationFailed
                              - NodeNotReady
                              - DrainBlocked
                              - TenantUnreachable
                              - TakingTooLong
                            description: Why.
                          message:
                            type: string
                            description: The same in English, for people. Never parse it.
                          detail:
                            description: A name, figure or foreign message that completes the reason.
                            type: string
                          remedy:
                            type: string
                            description: What to do about it, in English.
                        required:
                          - reason
                          - message
                          - remedy
                    required:
                      - stage
                      - since
                  description: Each VM or server.
                readyMembers:
                  type: integer
                  description: How many members are Ready.
                agentNamespace:
                  type: string
                  description: Where its Agents are. Set when the pool starts, before anything is
                    created.
                nodePoolUID:
                  type: string
                  description: The NodePool that was created. If someone deletes it, it is not
                    made again.
                expiresAt:
                  type: string
                  format: date-time
                  description: When the controller will delete this dry run or finished record.
              description: The preflight and the members.
          required:
            - spec
          description: Creates and backs the Agent NodePool of the same name, with
            machines of the kind that the tenant lacks. Deleting it drains and
            removes them.
