apiVersion: guestdrain.io/v1alpha1
kind: MaintenancePolicy
metadata: # the namespace and name of the HostedCluster
  namespace: clusters
  name: tenant-a
spec:
  drain:
    awaitJobs: Marked # let Jobs finish that ask not to be disrupted
    surge: WhenSafe # start the replacement of a lone replica before evicting it
    whenPodsDoNotFit: AddGuest # add a temporary worker if the others are full
