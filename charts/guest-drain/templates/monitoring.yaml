{{- if and .Values.monitoring.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: guest-drain
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "guest-drain.selector" "controller" | nindent 6 }}
  endpoints:
    - { port: metrics, interval: 30s }
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: guest-drain
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
{{- /* OpenShift routes alerts, and decides who sees them, by this label. */}}
{{- $alerts := .Files.Get "files/alerts.yaml" | fromYaml }}
{{- range (first $alerts.groups).rules }}
{{- $_ := set .labels "namespace" $.Release.Namespace }}
{{- $runbooks := $.Values.monitoring.runbookUrl | default "docs/runbooks.md" }}
{{- $_ = set .annotations "runbook_url" (printf "%s#%s" $runbooks (lower .alert)) }}
{{- end }}
spec: {{- toYaml $alerts | nindent 2 }}
---
# OpenShift's own Prometheus finds its targets with this.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: guest-drain-prometheus
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - { apiGroups: [''], resources: [services, endpoints, pods], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: guest-drain-prometheus
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: guest-drain-prometheus }
subjects:
  - { kind: ServiceAccount, namespace: openshift-monitoring, name: prometheus-k8s }
{{- end }}
