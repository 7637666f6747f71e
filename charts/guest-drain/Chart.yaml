apiVersion: v2
name: guest-drain
description: Drains a hosted cluster's worker before its KubeVirt VM goes down, and mixes bare-metal and VM NodePools
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.31.0-0'
