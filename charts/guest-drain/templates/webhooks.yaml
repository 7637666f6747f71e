# Deleting this object is the off switch. The match conditions keep an outage of ours away from everything that
# we would never hold.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: guest-drain-gates
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
  annotations:
    service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  {{- /* Each gate is listed twice: the first may start an operation, and its backstop fails closed. */}}
  {{- range $policy := list "Ignore" "Fail" }}
  # Mutating, though it changes nothing: it must refuse before KubeVirt's validating webhook marks the VMI.
  - {{- include "guest-drain.gate" (list $ "eviction" $policy) | nindent 4 }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods/eviction], operations: [CREATE] }
    matchConditions:
      - name: vm-pod
        expression: request.name.startsWith('virt-launcher-') || request.name.startsWith('hp-volume-')
  - {{- include "guest-drain.gate" (list $ "vmi-deletion" $policy) | nindent 4 }}
    rules:
      - { apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachineinstances], operations: [DELETE] }
    matchConditions:
      - name: running
        expression: oldObject.?status.?phase.orValue('') == 'Running' && !has(oldObject.metadata.deletionTimestamp)
  - {{- include "guest-drain.gate" (list $ "migration" $policy) | nindent 4 }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    objectSelector:
      matchExpressions:
        - { key: kubevirt.io/migrationJobUID, operator: Exists }
  - {{- include "guest-drain.gate" (list $ "pod-deletion" $policy) | nindent 4 }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [DELETE] }
    objectSelector:
      matchExpressions:
        - { key: kubevirt.io, operator: In, values: [virt-launcher, hotplug-disk] }
    matchConditions:
      - name: running
        expression: oldObject.?status.?phase.orValue('') == 'Running' && !has(oldObject.metadata.deletionTimestamp)
      - name: not-kubernetes-itself
        expression: "!request.userInfo.username.matches('^system:(node:|kube-|serviceaccount:kube-system:)')"
      - name: not-kubevirt
        expression: "!request.userInfo.username.matches('^system:serviceaccount:[^:]+:kubevirt-(controller|handler|apiserver)$')"
  {{- end }}
  # Refuses nothing. It lets the pod that unplugs a guest's volumes run on a closed host, as KubeVirt does from 1.8.
  - {{- include "guest-drain.gate" (list $ "hotplug" "Ignore") | nindent 4 }}
    rules:
      - { apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE] }
    objectSelector:
      matchLabels: { kubevirt.io: hotplug-disk }
---
# Checks that a requester may do what they ask of us, and records who they are.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: guest-drain-requests
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
  annotations:
    service.beta.openshift.io/inject-cabundle: 'true'
webhooks:
  - name: requests.guestdrain.io
    {{- include "guest-drain.webhook" (list . "requests" "Fail") | nindent 4 }}
    rules:
      - {{- include "guest-drain.requestRule" (list "CREATE" "UPDATE") | nindent 8 }}
    matchConditions:
      - name: not-the-controller
        expression: request.userInfo.username != '{{ include "guest-drain.controllerUser" . }}'
      # So that a finalizer can be removed by hand while the controller is down.
      - name: changes-the-request
        expression: >-
          request.operation == 'CREATE' || object.spec != oldObject.spec ||
          object.metadata.?annotations.orValue({}) != oldObject.metadata.?annotations.orValue({}) ||
          ['guestdrain.io/tenant', 'guestdrain.io/host', 'guestdrain.io/rollout'].exists(key,
            object.metadata.?labels[?key] != oldObject.metadata.?labels[?key])
  # Refuses nothing. It records who deleted a request, which takes its own record with it.
  - name: deletions.guestdrain.io
    {{- include "guest-drain.webhook" (list . "deletions" "Ignore") | nindent 4 }}
    rules:
      - {{- include "guest-drain.requestRule" (list "DELETE") | nindent 8 }}
    matchConditions: {{- include "guest-drain.endsWork" . | nindent 6 }}
