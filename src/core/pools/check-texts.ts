import type { CheckId, CheckResult } from '../../api/ours/pool-reasons';
import type { Check } from '../../api/ours/pools';

type Texts = [passed: string, problem: (detail: string) => string, remedy: string];

const TEXTS: Record<CheckId, Texts> = {
  ProviderEnabled: [
    'This provider is enabled',
    (value) => `This provider is off: the chart value ${value} is false`,
    "Ask the management cluster's administrator to enable it in the guest-drain chart.",
  ],
  TenantAvailable: [
    'The tenant is available',
    (state) => `The HostedCluster cannot take new nodes: ${state}`,
    'Check clusterName, and that the HostedCluster is available and not paused.',
  ],
  TenantPlatform: [
    "This provider suits the tenant's platform",
    (platform) => `This provider cannot be added to a tenant of platform ${platform}`,
    "KubeVirt is for Agent tenants and BareMetal for KubeVirt tenants. For nodes of the tenant's own platform, create a NodePool.",
  ],
  NamespaceAllowed: [
    'The chart allows the namespaces',
    (namespace) => `The chart does not allow pools to use namespace ${namespace}`,
    "Choose an allowed namespace, or have this one listed under pools in the chart's values.",
  ],
  NameUsable: [
    'The name can be used',
    () => 'The name has dots or is longer than 50 characters',
    'Choose a shorter name of lower-case letters, digits and dashes.',
  ],
  NameFree: [
    'The name is free',
    (object) => `${object} already exists and does not belong to this pool`,
    'Choose another name.',
  ],
  Endpoints: [
    'The tenant has published its endpoints',
    () => 'The HostedCluster has not published its ignition and API endpoints',
    'Wait for the control plane to finish starting.',
  ],
  MachineManagement: [
    'Machine management is on',
    (annotation) => `The HostedCluster has the annotation ${annotation}, which switches machine management off`,
    'Remove the annotation.',
  ],
  Operators: [
    'The required operators are installed',
    (kinds) => `These kinds are not installed: ${kinds}`,
    "Enable the multicluster engine's assisted-service and, for VMs, install OpenShift Virtualization.",
  ],
  ReleaseVersion: [
    'The release suits the control plane',
    (versions) => `The release does not suit the control plane: ${versions}`,
    'Choose a release no newer than the control plane and at most three minor versions older.',
  ],
  ReleaseImage: [
    'The release image is a pull spec',
    (text) => `The release image is not a pull spec: ${text}`,
    'Give its registry, its repository and a tag or digest, as in registry.example/ocp-release:4.22.3-multi.',
  ],
  DistinctTaints: [
    'No taint is given twice',
    (taints) => `These taints are given twice, which no Node accepts: ${taints}`,
    'Give each key once for each effect.',
  ],
  TenantSettled: [
    'The tenant is not upgrading',
    (version) => `The control plane is upgrading to ${version}`,
    'Wait for the upgrade to finish.',
  ],
  TenantReachable: [
    "The tenant's API server answers",
    (error) => `The tenant's API server cannot be reached: ${error}`,
    "Check the tenant's control plane. No node becomes Ready until it answers.",
  ],
  Reachability: [
    'VMs and servers reach each other',
    () => 'guest-drain cannot check that routes, DNS and MTU work between VMs and servers',
    'Add one node first, and test pod traffic between it and the others.',
  ],
  NetworkAttachment: [
    'The network exists',
    (network) => `The VMs cannot use NetworkAttachmentDefinition ${network}`,
    "Create it in the VMs' namespace or in default, as a bridge or localnet that reaches the servers.",
  ],
  StorageClass: [
    'The storage class exists',
    (name) => (name ? `Storage class ${name} does not exist` : 'The cluster has no default storage class'),
    'Name an existing class in kubeVirt.rootVolume.storageClass.',
  ],
  SharedStorage: [
    'The storage lets VMs migrate',
    (name) => `Storage class ${name} has no ReadWriteMany, so the VMs will restart instead of migrating`,
    'Choose a class with ReadWriteMany if the VMs should live-migrate.',
  ],
  PullSecret: [
    'A pull secret is named',
    (namespace) => `No InfraEnv in ${namespace} has a pull secret to share`,
    'Create a pull secret in that namespace and name it in kubeVirt.pullSecretName.',
  ],
  PullSecretProven: [
    'An InfraEnv has built an image with the pull secret',
    (secret) => `Pull secret ${secret} may not exist: no InfraEnv has built an image with it`,
    'Check its name, since guest-drain may not read Secrets. Without it the pool creates no VM.',
  ],
  SameNetwork: [
    "The VMs are on the same kind of network as the tenant's others",
    (pools) => `The new VMs and those of ${pools} may not reach each other, as only one side is on the pod network`,
    "Choose the other pools' network. If you mean to replace them, plan for an outage while both exist.",
  ],
  MachineSize: [
    'The VMs are large enough',
    (fields) => `The VMs are too small for a worker: ${fields}`,
    'Give them at least 2 cores and 8Gi of memory. The disk needs 100G in a mixed pool, and 16Gi in a native one.',
  ],
  Architecture: [
    'The release runs on x86-64',
    (architecture) => `The tenant's release is for ${architecture}, and these VMs are x86-64`,
    'Move the tenant to a multi-architecture release.',
  ],
  SelectorOverlap: [
    'No other pool can take these VMs',
    (pools) => `These NodePools could take this pool's Agents when they grow: ${pools}`,
    'Add "guestdrain.io/pool-uid DoesNotExist" to their agentLabelSelector. That edit replaces the nodes of a pool whose upgradeType is Replace.',
  ],
  Quota: [
    'No quota is in the way',
    (quota) => `A ResourceQuota has no room for the VMs: ${quota}`,
    'Raise the quota, or ask for fewer or smaller VMs.',
  ],
  Supported: [
    'This is supported',
    () => "Bare metal in a KubeVirt tenant is experimental and outside HyperShift's support statement",
    'Try it on a tenant that you can afford to rebuild.',
  ],
  RoutableNetwork: [
    "The tenant's VMs are on a routable network",
    (pools) => `The VMs of ${pools} are on the pod network, which servers cannot reach`,
    'Replace those pools with ones that have attachDefaultNetwork: false and a routable additionalNetworks entry. ' +
      'Plan for an outage while old and new VMs coexist.',
  ],
  ProviderImage: [
    "The Agent provider's image is known",
    () => "The HyperShift operator does not name the Agent provider's image",
    'Set pools.bareMetal.providerImage in the chart.',
  ],
  SingleProvider: [
    'No other Agent provider serves the tenant',
    (object) =>
      `The tenant can have one Agent provider, with one Agent namespace, and ${object} already sets up a different one`,
    'Use the same agentNamespace, or remove that object.',
  ],
  Hostnames: [
    'No server is named like a VM',
    (names) => `The cloud controller would mistake these servers for the VMs of the same name: ${names}`,
    'Change spec.hostname on their Agents.',
  ],
  AddressFamily: [
    'The tenant uses IPv4',
    (family) => `The Agent provider reports only IPv4 addresses, and the tenant is ${family}`,
    'Use an IPv4 tenant. On dual-stack, check that serving certificates are renewed.',
  ],
  FreeServers: [
    'Enough servers are free',
    (counts) => `Too few matching servers are free: ${counts} (free/needed)`,
    'Approve more Agents, widen agentSelector or ask for fewer nodes.',
  ],
  LinkMtu: [
    "The servers' links have an MTU of at least 1500",
    (names) => `These servers have links with an MTU below 1500: ${names}`,
    "Raise it to the tenant's overlay MTU plus 100 bytes.",
  ],
  KubeVirtVolumes: [
    'The tenant has KubeVirt CSI off',
    () => 'KubeVirt CSI volumes cannot attach to servers',
    'Keep pods with such volumes on VMs, or give the servers other storage.',
  ],
  RouterPlacement: [
    'A taint keeps routers off the servers',
    () => 'Routers could land on servers, where ingress does not reach them',
    "Keep a NoSchedule taint, or pin the tenant's IngressController to VMs.",
  ],
};

/** `problem` is the detail of what is wrong, which may be empty; undefined or false is a pass. */
export function check(id: CheckId, failure: Exclude<CheckResult, 'Pass'>, problem: string | false | undefined): Check {
  const [passed, describe, remedy] = TEXTS[id];
  if (typeof problem !== 'string') return { id, result: 'Pass', message: passed };
  return { id, result: failure, message: describe(problem), detail: problem || undefined, remedy };
}

export const unchecked = (id: CheckId, why: string): Check => ({
  id,
  result: 'Unknown',
  message: `This could not be checked: ${why}`,
  detail: why,
  remedy: TEXTS[id][2],
});
