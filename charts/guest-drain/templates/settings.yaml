{{- define "guest-drain.config" -}}
policyDefaults: {{ toJson .Values.policyDefaults }}
drainTaints: {{ toJson .Values.drainTaints }}
retention: {{ toJson .Values.retention }}
medik8s: {{ toJson .Values.medik8s }}
pools: {{ toJson .Values.pools }}
shutdownDelay: {{ toJson .Values.controller.shutdownDelay }}
leaseDuration: {{ toJson .Values.controller.leaseDuration }}
{{- end }}
{{- include "guest-drain.checkLimits" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: guest-drain-settings
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
data:
  policyDefaults: {{ toJson .Values.policyDefaults | quote }}
  pools: {{ toJson .Values.pools | quote }}
  config.yaml: | {{- include "guest-drain.config" . | nindent 4 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: guest-drain-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
data:
  token: {{ include "guest-drain.webhookToken" . | b64enc }}
