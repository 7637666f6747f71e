{{/* Names are fixed, not derived from the release: the gates are cluster-wide, so there is one installation. */}}

{{- define "guest-drain.labels" -}}
app.kubernetes.io/name: guest-drain
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "guest-drain.selector" -}}
app.kubernetes.io/name: guest-drain
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- define "guest-drain.controllerUser" -}}
system:serviceaccount:{{ .Release.Namespace }}:guest-drain-controller
{{- end }}

{{- define "guest-drain.tlsProfileRule" -}}
{ apiGroups: [config.openshift.io], resources: [apiservers], resourceNames: [cluster], verbs: [list, watch] }
{{- end }}

{{/*
Empty if the plugin is left out. Its oldest console is that of OpenShift 4.20, which is Kubernetes 1.33. Argo CD passes
on a cluster's version and APIs, but cannot look anything up. With no cluster, Helm knows of no console to be too old.
*/}}
{{- define "guest-drain.hasPlugin" -}}
{{- $hasConsole := .Capabilities.APIVersions.Has "console.openshift.io/v1" }}
{{- $isTooOld := and $hasConsole (semverCompare "<1.33.0-0" .Capabilities.KubeVersion.Version) }}
{{- if and .Values.plugin.enabled (not $isTooOld) }}true{{ end }}
{{- end }}

{{- define "guest-drain.podDefaults" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.controller.nodeSelector }}
tolerations: {{ toJson .Values.controller.tolerations }}
{{- end }}

{{- define "guest-drain.containerDefaults" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Remembered in the values, because two templates need the same one. A Service's path must be in lower case. */}}
{{- define "guest-drain.webhookToken" -}}
{{- if not .Values.controller.webhookToken }}
{{- $stored := dig "data" "token" "" (lookup "v1" "Secret" .Release.Namespace "guest-drain-webhook") }}
{{- $_ := set .Values.controller "webhookToken" ($stored | b64dec | default (randAlphaNum 40)) }}
{{- end }}
{{- lower .Values.controller.webhookToken }}
{{- end }}

{{/*
What every webhook has in common. Takes the root context, the route and the failure policy.
Under Fail, an API server quotes the URL to the caller whom it refuses, so there the path holds only the token's hash.
*/}}
{{- define "guest-drain.webhook" -}}
{{- $root := index . 0 }}
{{- $policy := index . 2 }}
{{- $token := include "guest-drain.webhookToken" $root -}}
admissionReviewVersions: [v1]
failurePolicy: {{ $policy }}
sideEffects: {{ if eq $policy "Ignore" }}NoneOnDryRun{{ else }}None{{ end }}
timeoutSeconds: 5
clientConfig:
  service:
    namespace: {{ $root.Release.Namespace }}
    name: guest-drain-controller
    path: /{{ if eq $policy "Ignore" }}{{ $token }}{{ else }}{{ sha256sum $token }}{{ end }}/{{ index . 1 }}
{{- end }}

{{- define "guest-drain.gate" -}}
name: {{ index . 1 }}{{ if eq (index . 2) "Fail" }}.backstop{{ end }}.guestdrain.io
{{ include "guest-drain.webhook" . }}
namespaceSelector:
  matchLabels: { guestdrain.io/protected: 'true' }
{{- end }}

{{- define "guest-drain.fromNamespace" -}}
namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: {{ . }} } }
{{- end }}
