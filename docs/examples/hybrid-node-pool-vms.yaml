# Adds VMs to a hosted cluster whose workers are physical servers.
apiVersion: guestdrain.io/v1alpha1
kind: HybridNodePool
metadata:
  namespace: clusters # the HostedCluster's namespace
  name: vms
spec:
  clusterName: tenant-c
  provider: KubeVirt
  dryRun: true # only runs the checks; set it to false to start
  initialReplicas: 2
  kubeVirt:
    namespace: pool-vms
    network: machine-net
