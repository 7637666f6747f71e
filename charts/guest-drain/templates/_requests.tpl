{{/*
Each kind of request: the phases in which it is only a record, and the rights that ending it takes. The rights are those
that the controller's webhook asks for, and a scenario compares the two. `name` is a field of the request.
*/}}
{{- define "guest-drain.requests" -}}
hostmaintenances:
  finalPhases: [Ended]
  rights:
    - { verb: patch, resource: nodes, name: spec.nodeName }
    - { verb: create, resource: pods, subresource: eviction }
hostrollouts:
  finalPhases: [Succeeded, Ended]
  rights:
    - { verb: patch, resource: nodes }
    - { verb: create, resource: pods, subresource: eviction }
guestmaintenances:
  finalPhases: [Succeeded, Cancelled, Failed, Observed]
  rights:
    {{- range $call, $actions := dict "restart" "Auto, Restart, DrainOnly" "migrate" "Auto, LiveMigrate" "stop" "Stop" }}
    - verb: update
      group: subresources.kubevirt.io
      resource: virtualmachines
      subresource: {{ $call }}
      name: spec.virtualMachineName
      actions: [{{ $actions }}]
    {{- end }}
hybridnodepools:
  finalPhases: []
  rights:
    - { verb: delete, group: hypershift.openshift.io, resource: nodepools, name: metadata.name }
nodepoolmoves:
  finalPhases: [Succeeded, Cancelled, Failed]
  rights:
    - { verb: patch, group: hypershift.openshift.io, resource: nodepools, name: spec.from }
    - { verb: patch, group: hypershift.openshift.io, resource: nodepools, name: spec.to }
{{- end }}

{{/* An admission rule for every kind of request. Takes the operations. */}}
{{- define "guest-drain.requestRule" -}}
apiGroups: [guestdrain.io]
apiVersions: [v1alpha1]
resources: {{ include "guest-drain.requests" . | fromYaml | keys | sortAlpha | toJson }}
operations: {{ toJson . }}
{{- end }}

{{/* Match conditions: a user does something that ends a request's work, other than setting spec.ended. */}}
{{- define "guest-drain.endsWork" -}}
- name: not-the-controller
  expression: request.userInfo.username != '{{ include "guest-drain.controllerUser" . }}'
- name: not-kubernetes-itself
  expression: >-
    !(request.userInfo.username in [
      'system:kube-controller-manager',
      'system:serviceaccount:kube-system:generic-garbage-collector',
      'system:serviceaccount:kube-system:namespace-controller'])
- name: deletes-nothing-idle
  expression: >-
    request.operation != 'DELETE' || !oldObject.spec.dryRun && !has(oldObject.metadata.deletionTimestamp)
    {{- range $kind, $_ := include "guest-drain.requests" . | fromYaml }}
    {{- with .finalPhases }}
    && !(request.resource.resource == '{{ $kind }}' && oldObject.?status.?phase.orValue('') in {{ toJson . }})
    {{- end }}
    {{- end }}
# A status can say that the work is over. A dry run keeps its owners when someone else makes it real.
- name: changes-status-owners-or-finalizer
  expression: >-
    request.operation != 'UPDATE' || request.?subResource.orValue('') == 'status' ||
    dyn(object.metadata).?ownerReferences.orValue([]) != dyn(oldObject.metadata).?ownerReferences.orValue([]) ||
    'guestdrain.io/give-back' in dyn(oldObject.metadata).?finalizers.orValue([]) &&
    !('guestdrain.io/give-back' in dyn(object.metadata).?finalizers.orValue([]))
{{- end }}
