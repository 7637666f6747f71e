apiVersion: guestdrain.io/v1alpha1
kind: GuestMaintenance
metadata:
  namespace: clusters-tenant-a # the VM's namespace
  name: worker-a1-kernel
spec:
  virtualMachineName: worker-a1
  action: Auto
  reason: Kernel arguments
