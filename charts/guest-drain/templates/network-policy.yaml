{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: guest-drain-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "guest-drain.selector" "controller" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    # API servers use the host's network, which no selector matches on every network plugin.
    # The secret path authenticates them.
    - ports: [{ port: 9443 }]
      {{- with .Values.networkPolicy.apiServers }}
      from: {{ toJson . }}
      {{- end }}
    - ports: [{ port: 8080 }]
      from:
        - {{ include "guest-drain.fromNamespace" "openshift-monitoring" }}
        - {{ include "guest-drain.fromNamespace" "openshift-user-workload-monitoring" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: guest-drain-plugin
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "guest-drain.selector" "plugin" | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 9443 }]
      from:
        - {{ include "guest-drain.fromNamespace" "openshift-console" }}
  # To the API servers, for the TLS profile. Network plugins differ on whether they see the Service's port or the server's.
  egress:
    - ports: [{ port: 443 }, { port: 6443 }]
{{- end }}
