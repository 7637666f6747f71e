apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: guest-drain-controller
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
rules:
  - { apiGroups: [guestdrain.io], resources: [guestmaintenances], verbs: [list, watch, create, patch, delete] }
  - { apiGroups: [guestdrain.io], resources: [hostmaintenances], verbs: [list, watch, create, patch, delete] }
  - { apiGroups: [guestdrain.io], resources: [hostrollouts], verbs: [list, watch, patch, delete] }
  - { apiGroups: [guestdrain.io], resources: [maintenancepolicies, hybridnodepools], verbs: [list, watch] }
  - apiGroups: [guestdrain.io]
    resources: [guestmaintenances/status, hostmaintenances/status, hostrollouts/status, maintenancepolicies/status]
    verbs: [update]

  - { apiGroups: [''], resources: [nodes, namespaces], verbs: [list, watch, patch] }
  - { apiGroups: [''], resources: [pods], verbs: [get, list, watch] }
  - { apiGroups: [''], resources: [persistentvolumes, persistentvolumeclaims], verbs: [list, watch] }
  - { apiGroups: [''], resources: [pods/eviction, events], verbs: [create] }
  - { apiGroups: [''], resources: [secrets], resourceNames: [service-network-admin-kubeconfig], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [list, watch] }
  - { apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes], verbs: [list, watch] }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch] }
  - { apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create] }
  # To report that the off switch has been used.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [guest-drain-gates]
    verbs: [list, watch]
  # Cluster-wide because medik8s' namespace may not exist yet; the admission policy below narrows the writes.
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch, create, update, delete] }

  - { apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list, watch, patch] }
  - { apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [list, watch, patch, delete] }
  - { apiGroups: [kubevirt.io], resources: [virtualmachineinstancemigrations], verbs: [list, watch, create, delete] }
  - apiGroups: [subresources.kubevirt.io]
    # The API server calls the last request "evacuate", and KubeVirt's own check "evacuate/cancel".
    resources: [virtualmachines/start, virtualmachines/stop, virtualmachines/evacuate, virtualmachines/evacuate/cancel]
    verbs: [update]

  - { apiGroups: [hypershift.openshift.io], resources: [hostedclusters, nodepools], verbs: [list, watch] }
  # For spare guests. Only someone who may create NodePools can ask for those; see spares.yaml.
  - { apiGroups: [hypershift.openshift.io], resources: [nodepools], verbs: [create, delete] }
  - { apiGroups: [cluster.x-k8s.io], resources: [machines], verbs: [list, watch, patch] }
  - { apiGroups: [cluster.x-k8s.io], resources: [machinedrainrules, clusters], verbs: [list, watch] }
  # To read Machines in the version in which they are stored.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [machines.cluster.x-k8s.io]
    verbs: [list, watch]
  - { apiGroups: [nodemaintenance.medik8s.io], resources: [nodemaintenances], verbs: [list, watch] }
  - { apiGroups: [config.openshift.io], resources: [networks], verbs: [list, watch] }
  - {{ include "guest-drain.tlsProfileRule" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: guest-drain-controller
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: guest-drain-controller }
subjects:
  - { kind: ServiceAccount, namespace: {{ .Release.Namespace }}, name: guest-drain-controller }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: guest-drain-leases
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: [CREATE, UPDATE, DELETE] }
  matchConditions:
    - name: the-controller
      expression: request.userInfo.username == '{{ include "guest-drain.controllerUser" . }}'
  validations:
    - expression: request.namespace in {{ list .Release.Namespace .Values.medik8s.leaseNamespace | toJson }}
      message: guest-drain may write only its own Lease and medik8s' node Leases
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: guest-drain-leases
  labels: {{- include "guest-drain.labels" . | nindent 4 }}
spec:
  policyName: guest-drain-leases
  validationActions: [Deny]
