image:
  # No image is published: build the Containerfile, push it, and name it here.
  repository: localhost/guest-drain
  # Defaults to the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# What a tenant gets for each field that its MaintenancePolicy leaves out.
policyDefaults:
  # Observe holds no VM, and records each one that goes down. Disabled does neither.
  protection: Enabled
  maxUnavailable: 1
  liveMigration: Auto
  drainBeforeMigration: ForMaintenance
  whenCannotMigrate: Restart
  migrationAttempts: 3
  recoveryTimeout: 10m
  notice:
    lead: 0s
    maxPostpone: 0s
  drain:
    timeout: 30m
    onTimeout: Wait
    emptyDir: Delete
    unmanagedPods: Delete
    loadBalancerDelay: 0s
    awaitJobs: Marked
    surge: Never
    whenPodsDoNotFit: Evict

# Protected VMs leave a host that has a NoSchedule taint with one of these keys.
# Adding node.kubernetes.io/unschedulable makes a cordon enough.
drainTaints:
  - kubevirt.io/drain

retention:
  records: 7d
  previews: 1h

medik8s:
  leaseNamespace: medik8s-leases

pools:
  virtualMachines:
    enabled: true
    # Where a HybridNodePool may create VMs.
    namespaces: []
    # Where it may create InfraEnvs and approve Agents.
    agentNamespaces: []
  bareMetal:
    # Experimental. Its rights are granted only while it is on.
    enabled: false
    # Where a HybridNodePool may take Agents from. At least one is needed while this is enabled.
    agentNamespaces: []
    providerImage: ''

controller:
  replicas: 2
  logLevel: info
  # A stopping replica keeps answering the gates for this long, while the Service forgets it.
  shutdownDelay: 5s
  # At least 3s.
  leaseDuration: 15s
  # The secret part of the webhooks' paths. Empty, Helm makes one up and keeps it across upgrades.
  # Set it if you render the chart without a cluster, as Argo CD does.
  webhookToken: ''
  priorityClassName: system-cluster-critical
  nodeSelector: {}
  tolerations: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }

plugin:
  # It is left out all the same before OpenShift 4.20, whose console is the first that can load it.
  enabled: true
  # Adds the plugin to the console operator's configuration after installing.
  activate: true
  replicas: 2
  resources:
    requests: { cpu: 10m, memory: 64Mi }

networkPolicy:
  enabled: true
  # NetworkPolicy peers that match the API servers. Empty, anyone may connect to the gates; see docs/security.md.
  apiServers: []

monitoring:
  # A ServiceMonitor and alerts, where the Prometheus operator's kinds exist.
  enabled: true
  # Where you have published docs/runbooks.md. Empty, each alert's runbook_url is that path in the source, not a link.
  runbookUrl: ''
