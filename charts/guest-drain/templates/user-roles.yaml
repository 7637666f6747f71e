# Bind these cluster-wide for an administrator, or in a tenant's two namespaces for its owner.
{{- define "guest-drain.viewerRules" }}
  - { apiGroups: [guestdrain.io], resources: ['*'], verbs: [get, list, watch] }
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-viewer
  labels:
    {{- include "guest-drain.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
    rbac.authorization.k8s.io/aggregate-to-cluster-reader: 'true'
rules:
  {{- include "guest-drain.viewerRules" . }}
---
# Not enough by itself: admission also checks that the user could do the same by hand.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-operator
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  {{- include "guest-drain.viewerRules" . }}
  - apiGroups: [guestdrain.io]
    resources: [hostrollouts, hostmaintenances, guestmaintenances, hybridnodepools, nodepoolmoves]
    verbs: [create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-force
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - { apiGroups: [guestdrain.io], resources: [guestmaintenances], verbs: [force] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-policy
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - apiGroups: [guestdrain.io]
    resources: [maintenancepolicies]
    verbs: [get, list, watch, create, update, patch, delete]
---
# The console shows everyone the defaults, and whether the controller is alive.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: guest-drain-public
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - { apiGroups: [''], resources: [configmaps], resourceNames: [guest-drain-settings], verbs: [get, list, watch] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [guest-drain], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: guest-drain-public
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: guest-drain-public }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: system:authenticated }
