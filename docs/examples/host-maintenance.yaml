apiVersion: guestdrain.io/v1alpha1
kind: HostMaintenance
metadata:
  name: firmware
spec:
  nodeName: host-1
  reason: Firmware, CHG-1042
