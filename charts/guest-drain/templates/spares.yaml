# A spare guest is a NodePool that the controller creates, so asking for spares takes the right to create NodePools.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: guest-drain-spares
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [guestdrain.io], apiVersions: [v1alpha1], resources: [maintenancepolicies], operations: [CREATE, UPDATE] }
  matchConditions:
    - name: asks-for-spares
      expression: object.?spec.?drain.?whenPodsDoNotFit.orValue('') == 'AddGuest'
    - name: did-not-before
      expression: oldObject == null || oldObject.?spec.?drain.?whenPodsDoNotFit.orValue('') != 'AddGuest'
  validations:
    - reason: Forbidden
      expression: authorizer.group('hypershift.openshift.io').resource('nodepools').namespace(request.namespace).check('create').allowed()
      messageExpression: >-
        request.userInfo.username + ' may not set drain.whenPodsDoNotFit to AddGuest without the right to create ' +
        'nodepools.hypershift.openshift.io in namespace ' + request.namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: guest-drain-spares
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  policyName: guest-drain-spares
  validationActions: [Deny]
