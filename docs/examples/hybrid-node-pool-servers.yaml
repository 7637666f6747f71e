# Adds physical servers to a hosted cluster whose workers are VMs. This is experimental.
apiVersion: guestdrain.io/v1alpha1
kind: HybridNodePool
metadata:
  namespace: clusters # the HostedCluster's namespace
  name: gpus
spec:
  clusterName: tenant-b
  provider: BareMetal
  dryRun: true # only runs the checks; set it to false to start
  bareMetal:
    agentNamespace: inventory
    agentSelector:
      matchLabels:
        hardware: gpu
