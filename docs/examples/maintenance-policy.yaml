apiVersion: guestdrain.io/v1alpha1
kind: MaintenancePolicy
metadata: # those of the HostedCluster
  namespace: clusters
  name: tenant-a
spec:
  drain:
    awaitJobs: Marked
    surge: WhenSafe
    whenPodsDoNotFit: AddGuest
