# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodepoolreports.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Namespaced
  names:
    kind: NodePoolReport
    plural: nodepoolreports
    shortNames:
      - nprep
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
          name: Provisionable
          jsonPath: .status.conditions[?(@.type=="Provisionable")].status
        - type: string
          name: Status
          jsonPath: .status.conditions[?(@.type=="Provisionable")].message
        - type: string
          name: Stalled
          jsonPath: .status.conditions[?(@.type=="Stalled")].message
        - type: date
          name: Age
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {}
              description: "Empty: there is nothing to ask for."
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation of the spec that this status describes.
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
                  description: "Provisionable: false while a NodePool has a problem. Stalled: true
                    while a node has a stall."
                pools:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The NodePool.
                      provider:
                        type: string
                        enum:
                          - KubeVirt
                          - BareMetal
                        description: What its nodes run on, whatever the NodePool's platform says.
                      hybrid:
                        type: boolean
                        description: True if the HybridNodePool of this name backs it.
                      problem:
                        description: Why it will never get usable nodes.
                        type: string
                        enum:
                          - PlatformMismatch
                      readyNodes:
                        type: integer
                        description: How many nodes are Ready.
                      totalNodes:
                        type: integer
                        description: How many Machines it has.
                      freeServers:
                        description: "For a pool of servers: how many more it could take."
                        type: integer
                      capacity:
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
                        description: The sum over its Ready nodes.
                      nodes:
                        type: array
                        items:
                          type: object
                          properties:
                            machine:
                              type: string
                              description: The Machine, in the tenant's control-plane namespace.
                            name:
                              description: The Node, in the tenant's cluster, once it has joined.
                              type: string
                            state:
                              type: string
                              enum:
                                - Provisioning
                                - Ready
                                - NotReady
                                - Deleting
                              description: As Cluster API sees it.
                            vm:
                              description: The VirtualMachine, if it is one.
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
                              description: Where that VM runs.
                              type: string
                            server:
                              description: The Agent, if it is a server.
                              type: object
                              properties:
                                namespace:
                                  type: string
                                  description: The object's namespace.
                                name:
                                  type: string
                                  description: The object's name.
                                hostname:
                                  description: Its host name.
                                  type: string
                                model:
                                  description: Its maker and model.
                                  type: string
                              required:
                                - namespace
                                - name
                            capacity:
                              description: Its size, if known.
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
                            drain:
                              description: Present while Cluster API drains it.
                              type: object
                              properties:
                                since:
                                  type: string
                                  format: date-time
                                  description: When it began.
                                message:
                                  description: What it is waiting for, in Cluster API's words.
                                  type: string
                              required:
                                - since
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
                            - machine
                            - state
                        description: The first 250 nodes, by Machine name.
                    required:
                      - name
                      - provider
                      - hybrid
                      - readyNodes
                      - totalNodes
                      - capacity
                      - nodes
                  description: The tenant's NodePools, by name.
                hybrid:
                  type: object
                  properties:
                    provider:
                      type: string
                      enum:
                        - KubeVirt
                        - BareMetal
                      description: The provider that this tenant lacks.
                    enabled:
                      type: boolean
                      description: Whether the chart has it on.
                    namespaces:
                      type: array
                      items:
                        type: string
                      description: "The namespaces that the chart allows: for VMs, or for the Agents
                        of servers."
                  required:
                    - provider
                    - enabled
                    - namespaces
                  description: What a HybridNodePool could add to this tenant.
              description: Changes only when a pool or node does.
          required:
            - spec
          description: What a tenant's nodes run on, for people who cannot read its
            control-plane namespace. The controller keeps one beside each
            HostedCluster, with its name.
