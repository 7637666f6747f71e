image:
  repository: localhost/guest-drain
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []
policyDefaults:
  protection: Enabled
  maxUnavailable: 1
  liveMigration: Auto
  drainBeforeMigration: ForMaintenance
  whenCannotMigrate: Restart
  migrationAttempts: 3
  recoveryTimeout: 10m
  drain:
    timeout: 30m
    onTimeout: Wait
    emptyDir: Delete
    unmanagedPods: Delete
    loadBalancerDelay: 0s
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
    namespaces: []
    agentNamespaces: []
  bareMetal:
    enabled: false
    agentNamespaces: []
    providerImage: ''
controller:
  replicas: 2
  logLevel: info
  shutdownDelay: 5s
  leaseDuration: 15s
  webhookToken: ''
  priorityClassName: system-cluster-critical
  nodeSelector: {}
  tolerations: []
  resources:
    requests: { cpu: 100m, memory: 200Mi }
plugin:
  enabled: true
  activate: true
  replicas: 2
  resources:
    requests: { cpu: 10m, memory: 64Mi }
networkPolicy:
  enabled: true
  apiServers: []
monitoring:
  enabled: true
  runbookUrl: ''
