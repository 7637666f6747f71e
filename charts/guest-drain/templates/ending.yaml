# Deleting a request ends its work, so it takes the rights that starting it does. So does changing its owners, finalizer
# or status. The API server decides this by itself, and so a request can be deleted while the controller is down.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: guest-drain-ending
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {{- include "guest-drain.requestRule" (list "UPDATE" "DELETE") | nindent 8 }}
      - { apiGroups: [guestdrain.io], apiVersions: [v1alpha1], resources: ['*/status'], operations: [UPDATE] }
  matchConditions: {{- include "guest-drain.endsWork" . | nindent 4 }}
  variables:
    - { name: old, expression: dyn(oldObject) }
    - name: refusal
      expression: >-
        request.userInfo.username + ' may not ' +
        (request.operation == 'DELETE' ? 'end this' : 'change its owners, finalizer or status') +
        ' without the right to '
  # One for each right, because CEL's budget for an expression allows only two checks.
  validations:
    {{- range $kind, $_ := include "guest-drain.requests" . | fromYaml }}
    {{- range .rights }}
    - reason: Forbidden
      expression: >-
        request.resource.resource != '{{ $kind }}' ||
        {{- with .actions }}
        !(variables.old.spec.action in {{ toJson . }}) ||
        {{- end }}
        authorizer.group('{{ .group }}').resource('{{ .resource }}').subresource('{{ .subresource }}')
        .namespace(variables.old.metadata.?namespace.orValue('')){{ with .name }}.name(variables.old.{{ . }}){{ end }}
        .check('{{ .verb }}').allowed()
      messageExpression: >-
        variables.refusal + '{{ .verb }} {{ .resource }}{{ with .group }}.{{ . }}{{ end }}{{ with .subresource }}/{{ . }}{{ end }}'
    {{- end }}
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: guest-drain-ending
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  policyName: guest-drain-ending
  validationActions: [Deny]
