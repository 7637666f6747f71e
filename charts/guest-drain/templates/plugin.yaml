{{- if include "guest-drain.hasPlugin" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: guest-drain-plugin
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-plugin
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - {{ include "guest-drain.tlsProfileRule" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: guest-drain-plugin
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: guest-drain-plugin }
subjects:
  - { kind: ServiceAccount, namespace: {{ .Release.Namespace }}, name: guest-drain-plugin }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: guest-drain-plugin
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.plugin.replicas }}
  selector:
    matchLabels: {{- include "guest-drain.selector" "plugin" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "guest-drain.selector" "plugin" | nindent 8 }}
    spec:
      {{- include "guest-drain.podDefaults" . | nindent 6 }}
      serviceAccountName: guest-drain-plugin
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "guest-drain.selector" "plugin" | nindent 14 }}
      containers:
        - name: plugin
          {{- include "guest-drain.containerDefaults" . | nindent 10 }}
          args: [serve-plugin, --tls-dir=/etc/guest-drain/tls, --bind-address=any, --follow-tls-profile]
          ports:
            - { name: https, containerPort: 9443 }
          readinessProbe:
            httpGet: { path: /plugin-manifest.json, port: https, scheme: HTTPS }
          resources: {{ toJson .Values.plugin.resources }}
          volumeMounts:
            - { name: tls, mountPath: /etc/guest-drain/tls, readOnly: true }
      volumes:
        - { name: tls, secret: { secretName: guest-drain-plugin-tls } }
---
apiVersion: v1
kind: Service
metadata:
  name: guest-drain-plugin
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: guest-drain-plugin-tls
spec:
  selector: {{- include "guest-drain.selector" "plugin" | nindent 4 }}
  ports:
    - { name: https, port: 9443, targetPort: https }
---
apiVersion: console.openshift.io/v1
kind: ConsolePlugin
metadata:
  name: guest-drain
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  displayName: Guest drain
  i18n: { loadType: Preload }
  backend:
    type: Service
    service: { namespace: {{ .Release.Namespace }}, name: guest-drain-plugin, port: 9443, basePath: / }
{{- end }}
