{{- $vms := .Values.pools.virtualMachines }}
{{- $metal := .Values.pools.bareMetal }}

{{/* A role and its binding to the controller. Takes the root context, a name, a namespace or "", and the rules. */}}
{{- define "guest-drain.poolGrant" }}
{{- $root := index . 0 }}
{{- $namespace := index . 2 }}
{{- $kind := $namespace | empty | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (index . 1) "labels" (include "guest-drain.labels" $root | fromYaml) }}
{{- if $namespace }}{{ $_ := set $metadata "namespace" $namespace }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{ toJson $metadata }}
rules: {{- include (index . 3) $root }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{ toJson $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ index . 1 }} }
subjects:
  - { kind: ServiceAccount, namespace: {{ $root.Release.Namespace }}, name: guest-drain-controller }
{{- end }}

{{- define "guest-drain.poolRules" }}
  - { apiGroups: [guestdrain.io], resources: [hybridnodepools], verbs: [patch, delete] }
  - { apiGroups: [guestdrain.io], resources: [nodepoolmoves], verbs: [list, watch, patch, delete] }
  - { apiGroups: [guestdrain.io], resources: [nodepoolreports], verbs: [list, watch, create] }
  - apiGroups: [guestdrain.io]
    resources: [hybridnodepools/status, nodepoolmoves/status, nodepoolreports/status]
    verbs: [update]
  - { apiGroups: [agent-install.openshift.io], resources: [agents], verbs: [list, watch] }
  - { apiGroups: [hypershift.openshift.io], resources: [nodepools], verbs: [patch] }
  {{- if or .Values.pools.virtualMachines.enabled .Values.pools.bareMetal.enabled }}
  - { apiGroups: [hypershift.openshift.io], resources: [nodepools], verbs: [get] }
  {{- else }}
  # With both providers off, the leader removes the reports that it no longer keeps current.
  - { apiGroups: [guestdrain.io], resources: [nodepoolreports], verbs: [delete] }
  {{- end }}
  {{- if .Values.pools.virtualMachines.enabled }}
  - { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list] }
  - { apiGroups: [cdi.kubevirt.io], resources: [storageprofiles], verbs: [get] }
  - { apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [get] }
  - { apiGroups: [''], resources: [configmaps], resourceNames: [default-ingress-cert], verbs: [get] }
  {{- end }}
{{- end }}

{{- define "guest-drain.poolVMRules" }}
  - { apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [create, delete] }
  - { apiGroups: [''], resources: [configmaps], verbs: [get, create, patch, delete] }
  - { apiGroups: [''], resources: [resourcequotas], verbs: [list] }
{{- end }}

{{- define "guest-drain.poolAgentRules" }}
  - { apiGroups: [agent-install.openshift.io], resources: [infraenvs], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [agent-install.openshift.io], resources: [agents], verbs: [patch, delete] }
{{- end }}

{{- define "guest-drain.poolProviderRules" }}
  - { apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [get] }
  - { apiGroups: [capi-provider.agent-install.openshift.io], resources: [agentclusters], verbs: [list, watch, create, patch, delete] }
  - { apiGroups: [capi-provider.agent-install.openshift.io], resources: [agentmachines], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [deployments], verbs: [list, watch, create] }
  - { apiGroups: [apps], resources: [deployments], resourceNames: [guest-drain-agent-provider], verbs: [patch, delete] }
  - { apiGroups: [''], resources: [serviceaccounts], verbs: [list, watch, create] }
  - { apiGroups: [''], resources: [serviceaccounts], resourceNames: [guest-drain-agent-provider], verbs: [delete] }
  - { apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [list, watch, create, delete] }
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [guest-drain-agent-provider, guest-drain-agent-provider-inventory]
    verbs: [bind]
  {{- if not .Values.pools.bareMetal.providerImage }}
  - { apiGroups: [apps], resources: [deployments], resourceNames: [operator], verbs: [get] }
  {{- end }}
{{- end }}

{{- include "guest-drain.poolGrant" (list . "guest-drain-pools" "" "guest-drain.poolRules") }}
{{- if $vms.enabled }}
{{- range uniq $vms.namespaces }}
{{- include "guest-drain.poolGrant" (list $ "guest-drain-pool-vms" . "guest-drain.poolVMRules") }}
{{- end }}
{{- range uniq $vms.agentNamespaces }}
{{- include "guest-drain.poolGrant" (list $ "guest-drain-pool-agents" . "guest-drain.poolAgentRules") }}
{{- end }}
{{- end }}
{{- if $metal.enabled }}
{{- include "guest-drain.poolGrant" (list . "guest-drain-pools-bare-metal" "" "guest-drain.poolProviderRules") }}
{{- end }}
