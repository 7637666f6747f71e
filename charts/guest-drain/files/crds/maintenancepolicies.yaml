# Written by "npm run generate" from src/api/ours/schemas.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: maintenancepolicies.guestdrain.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: guestdrain.io
  scope: Namespaced
  names:
    kind: MaintenancePolicy
    plural: maintenancepolicies
    shortNames:
      - mpol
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
          name: Protected
          jsonPath: .status.conditions[?(@.type=="Protected")].status
        - type: string
          name: Reachable
          jsonPath: .status.conditions[?(@.type=="Reachable")].status
        - type: string
          name: Status
          jsonPath: .status.conditions[?(@.type=="Protected")].message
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
                protection:
                  type: string
                  enum:
                    - Enabled
                    - Observe
                    - Disabled
                  description: Enabled holds each VM until its guest is drained. Observe holds
                    nothing, and records each VM that goes down. Disabled does
                    neither. Explicit requests drain in every case.
                maxUnavailable:
                  description: "How many of the tenant's nodes may be out at once: a count, or a
                    percentage rounded down to at least 1."
                  x-kubernetes-int-or-string: true
                  maxLength: 8
                  x-kubernetes-validations:
                    - rule: "type(self) == int ? self >= 1 : self.matches('^
                        *([1-9][0-9]*|([1-9][0-9]?|100) *%) *$')"
                      message: maxUnavailable must be a count of at least 1, or a percentage from 1%
                        to 100%
                liveMigration:
                  type: string
                  enum:
                    - Auto
                    - Safe
                    - Unsafe
                  description: Whether a VM's address survives migration. Auto trusts only
                    OVN-Kubernetes on both clusters.
                drainBeforeMigration:
                  type: string
                  enum:
                    - ForMaintenance
                    - Always
                    - OnlyIfUnsafe
                  description: "Which safe migrations are drained first: those for host drains and
                    requests, all, or none."
                whenCannotMigrate:
                  type: string
                  enum:
                    - Restart
                    - Wait
                  description: What Auto does with a VM that cannot migrate safely.
                migrationAttempts:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: How often a migration is tried before it counts as impossible.
                recoveryTimeout:
                  type: string
                  maxLength: 32
                  x-kubernetes-validations:
                    - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                      message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                  description: How long displaced workloads are awaited, and a guest before it is
                    late.
                notice:
                  type: object
                  properties:
                    lead:
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                          message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                      description: How long work is shown on the guest's Node before its drain may
                        begin.
                    maxPostpone:
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                          message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                      description: For how long, in all, the tenant may put that work off.
                  description: What say the tenant has.
                drain:
                  type: object
                  properties:
                    timeout:
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                          message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                      description: How long a drain may take; 0s is no limit. Unset, the NodePool's
                        applies first.
                    onTimeout:
                      type: string
                      enum:
                        - Wait
                        - Force
                      description: Keep waiting and alert, or move the VM anyway and record the loss.
                    emptyDir:
                      type: string
                      enum:
                        - Delete
                        - Block
                      description: Evict pods with emptyDir data, or wait for someone to remove them.
                    unmanagedPods:
                      type: string
                      enum:
                        - Delete
                        - Block
                      description: The same, for pods that nothing will recreate.
                    loadBalancerDelay:
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: self.matches('^(?i) *([0-9]{1,6}([.][0-9]+)? *[dhms] *)+$')
                          message: must be a duration with units of d, h, m or s, such as 90s or 1h30m
                      description: The least time from leaving load balancers to moving the VM.
                    awaitJobs:
                      type: string
                      enum:
                        - Marked
                        - All
                        - None
                      description: "Which pods finish before any is evicted: those marked as not to be
                        disrupted, every Job, or none."
                    surge:
                      type: string
                      enum:
                        - Never
                        - WhenSafe
                      description: WhenSafe starts the replacement of a Deployment's only replica
                        before evicting that.
                    whenPodsDoNotFit:
                      type: string
                      enum:
                        - Evict
                        - Wait
                        - AddGuest
                      description: "For pods that no other guest has room for: evict them last, wait,
                        or add a spare guest meanwhile."
                  description: How guests are drained.
              description: Fields left out take the chart's defaults.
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
                  description: "Protected: whether this tenant's VMs are held. Reachable: whether
                    its API server answered the last probe."
              description: Whether the policy is in force.
          required:
            - spec
          description: How one tenant's guests are maintained. It has the namespace and
            name of the HostedCluster.
