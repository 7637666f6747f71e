{{/* A Job and the extra rights that it needs, which exist only while it runs. */}}
{{- define "guest-drain.hook" }}
{{- $metadata := dict "name" .name "annotations" (dict "helm.sh/hook" .when "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded") }}
{{- $root := .root }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{ toJson $metadata }}
rules:
  - { apiGroups: [operator.openshift.io], resources: [consoles], resourceNames: [cluster], verbs: [get, patch] }
  {{- range .rules }}
  - {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{ toJson $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, namespace: {{ $root.Release.Namespace }}, name: guest-drain-controller }
---
apiVersion: batch/v1
kind: Job
metadata: {{ merge (dict "namespace" $root.Release.Namespace) $metadata | toJson }}
spec:
  backoffLimit: {{ .retries }}
  template:
    spec:
      {{- include "guest-drain.podDefaults" $root | nindent 6 }}
      serviceAccountName: guest-drain-controller
      restartPolicy: Never
      containers:
        - name: hook
          {{- include "guest-drain.containerDefaults" $root | nindent 10 }}
          args: {{ toJson .args }}
          resources: {{ toJson $root.Values.controller.resources }}
          volumeMounts:
            - { name: settings, mountPath: /etc/guest-drain/settings, readOnly: true }
      volumes:
        - { name: settings, configMap: { name: guest-drain-settings } }
{{- end }}

{{- if and (include "guest-drain.hasPlugin" .) .Values.plugin.activate }}
{{- include "guest-drain.hook" (dict "root" . "name" "guest-drain-activate-plugin" "when" "post-install,post-upgrade" "args" (list "activate-plugin") "retries" 2) }}
{{- end }}

{{- $webhooks := dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "mutatingwebhookconfigurations") "resourceNames" (list "guest-drain-gates" "guest-drain-requests") "verbs" (list "get" "delete") }}
{{- $controller := dict "apiGroups" (list "apps") "resources" (list "deployments/scale") "resourceNames" (list "guest-drain-controller") "verbs" (list "patch") }}
{{- $args := list "uninstall" (print "--namespace=" .Release.Namespace) "--config=/etc/guest-drain/settings/config.yaml" }}
{{- /* It waits for four minutes, so a second try would outlast Helm's five and hide the first one's answer. */}}
{{- include "guest-drain.hook" (dict "root" . "name" "guest-drain-uninstall" "when" "pre-delete" "args" $args "retries" 0 "rules" (list $webhooks $controller)) }}
