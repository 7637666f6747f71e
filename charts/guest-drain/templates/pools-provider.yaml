{{- if .Values.pools.bareMetal.enabled }}
# The controller binds these two for each tenant that takes servers. They outlive the chart, as the provider does.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-agent-provider
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
  annotations: { helm.sh/resource-policy: keep }
rules:
  - apiGroups: [capi-provider.agent-install.openshift.io]
    resources: [agentclusters, agentmachines]
    verbs: [get, list, watch, patch]
  - apiGroups: [capi-provider.agent-install.openshift.io]
    resources: [agentclusters/status, agentmachines/status]
    verbs: [patch]
  - { apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [get, list, watch] }
  - { apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [get, list, watch, update] }
  - { apiGroups: [hypershift.openshift.io], resources: [hostedcontrolplanes], verbs: [get] }
  - { apiGroups: [hive.openshift.io], resources: [clusterdeployments], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [extensions.hive.openshift.io], resources: [agentclusterinstalls], verbs: [get, list, watch, create] }
  - { apiGroups: [''], resources: [secrets], verbs: [get, list, watch, create, update] }
  - { apiGroups: [''], resources: [events], verbs: [create] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-agent-provider-inventory
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
  annotations: { helm.sh/resource-policy: keep }
rules:
  - { apiGroups: [agent-install.openshift.io], resources: [agents], verbs: [get, list, watch, update, patch] }
---
# RBAC cannot limit a create by name or a namespace by label. Unlimited, these rights would amount to cluster-admin.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: guest-drain-agent-provider
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ['', apps, rbac.authorization.k8s.io]
        apiVersions: [v1]
        resources: [serviceaccounts, deployments, rolebindings]
        operations: [CREATE, UPDATE, DELETE]
  matchConditions:
    - name: the-controller
      expression: request.userInfo.username == '{{ include "guest-drain.controllerUser" . }}'
  variables:
    - name: written
      expression: request.operation != 'DELETE'
    - name: inInventory
      expression: >-
        request.resource.resource == 'rolebindings' && object.roleRef.name == 'guest-drain-agent-provider-inventory'
  validations:
    - expression: request.name.startsWith('guest-drain-agent-provider')
      message: guest-drain may change only the Agent provider's objects
    - expression: >-
        !variables.written || (variables.inInventory
          ? request.namespace in {{ toJson .Values.pools.bareMetal.agentNamespaces }}
          : 'hypershift.openshift.io/hosted-control-plane' in namespaceObject.metadata.labels)
      message: the Agent provider runs only in a control-plane namespace, and uses only the listed Agent namespaces
    - expression: >-
        !variables.written || request.resource.resource != 'rolebindings' ||
        object.subjects.all(s, s.kind == 'ServiceAccount' && s.name == 'guest-drain-agent-provider')
      message: only the Agent provider may be given its roles
    - expression: >-
        !variables.written || request.resource.resource != 'deployments' ||
        object.spec.template.spec.serviceAccountName == 'guest-drain-agent-provider'
      message: the Agent provider runs only under its own ServiceAccount
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: guest-drain-agent-provider
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  policyName: guest-drain-agent-provider
  validationActions: [Deny]
{{- end }}
