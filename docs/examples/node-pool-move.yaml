# Adds two nodes to the NodePool "vms", then drains and removes two nodes of the NodePool "metal".
apiVersion: guestdrain.io/v1alpha1
kind: NodePoolMove
metadata:
  namespace: clusters # the NodePools' namespace
  name: to-vms
spec:
  from: metal
  to: vms
  nodes: 2
  release: Immediately # Manual keeps the drained nodes, cordoned, until you change this or end the move
  dryRun: true # only previews the move; set it to false to start
