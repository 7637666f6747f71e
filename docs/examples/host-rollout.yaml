apiVersion: guestdrain.io/v1alpha1
kind: HostRollout
metadata:
  name: firmware
spec:
  reason: Firmware, CHG-1042
  hostSelector: {} # every host
  dryRun: true # only previews the rollout; set it to false to start
