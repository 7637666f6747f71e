apiVersion: v1
kind: ServiceAccount
metadata:
  name: guest-drain-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: guest-drain-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  # No surge: with one replica per host, a small cluster has nowhere to put another.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels: {{- include "guest-drain.selector" "controller" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "guest-drain.selector" "controller" | nindent 8 }}
      annotations:
        guestdrain.io/config-checksum: {{ include "guest-drain.config" . | sha256sum }}
    spec:
      {{- include "guest-drain.podDefaults" . | nindent 6 }}
      serviceAccountName: guest-drain-controller
      {{- /* Or a long shutdownDelay would end in SIGKILL. */}}
      terminationGracePeriodSeconds: {{ div (include "guest-drain.milliseconds" .Values.controller.shutdownDelay | float64 | int64) 1000 | add 25 }}
      priorityClassName: {{ .Values.controller.priorityClassName | quote }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {{- include "guest-drain.selector" "controller" | nindent 18 }}
      containers:
        - name: controller
          {{- include "guest-drain.containerDefaults" . | nindent 10 }}
          args:
            - --namespace={{ .Release.Namespace }}
            - --config=/etc/guest-drain/settings/config.yaml
            - --tls-dir=/etc/guest-drain/tls
            - --token-file=/etc/guest-drain/webhook/token
            - --bind-address=any
            - --log-level={{ .Values.controller.logLevel }}
          env:
            # glibc would otherwise keep freed memory for each of V8's threads, about a tenth of the whole.
            - { name: MALLOC_ARENA_MAX, value: '1' }
          ports:
            - { name: webhook, containerPort: 9443 }
            - { name: metrics, containerPort: 8080 }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.controller.resources }}
          volumeMounts:
            - { name: settings, mountPath: /etc/guest-drain/settings, readOnly: true }
            - { name: tls, mountPath: /etc/guest-drain/tls, readOnly: true }
            - { name: webhook, mountPath: /etc/guest-drain/webhook, readOnly: true }
      volumes:
        - { name: settings, configMap: { name: guest-drain-settings } }
        - { name: tls, secret: { secretName: guest-drain-controller-tls } }
        - { name: webhook, secret: { secretName: guest-drain-webhook } }
---
apiVersion: v1
kind: Service
metadata:
  name: guest-drain-controller
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "guest-drain.labels" . | nindent 4 }}
    app.kubernetes.io/component: controller
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: guest-drain-controller-tls
spec:
  selector: {{- include "guest-drain.selector" "controller" | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
    - { name: metrics, port: 8080, targetPort: metrics }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: guest-drain-controller
  namespace: {{ .Release.Namespace }}
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "guest-drain.selector" "controller" | nindent 6 }}
