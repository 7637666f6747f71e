import type { CheckId } from '../../../api/ours/pool-reasons';
import { labels, vocabulary } from '../../shared/vocabulary';
import { formatFreeServers } from './labels';

interface CheckText {
  passed: string;
  problem: (detail: string) => string;
  remedy: string;
}

const unavailability = labels<string>((t) => ({
  NotFound: t('The HostedCluster does not exist'),
  Deleting: t('The HostedCluster is being deleted'),
  Paused: t('The HostedCluster is paused'),
  Unavailable: t('The HostedCluster is not available'),
}));

const sizeField = labels<string>((t) => ({
  cores: t('Cores'),
  memory: t('Memory'),
  'rootVolume.size': t('Disk size'),
}));

export const checkText = vocabulary<CheckId, CheckText | undefined>(
  (t) => ({
    ProviderEnabled: {
      passed: t('This provider is enabled'),
      problem: () => t('This provider is turned off'),
      remedy: t("Ask the management cluster's administrator to enable it under pools in the guest-drain chart."),
    },
    TenantAvailable: {
      passed: t('The tenant is available'),
      problem: (state) => unavailability(t, state),
      remedy: t(
        "Nodes can join only while the tenant is available and not paused. See the HostedCluster's conditions.",
      ),
    },
    TenantPlatform: {
      passed: t("The provider suits the tenant's platform"),
      problem: (platform) => t('This provider cannot be added to a tenant of platform {{platform}}', { platform }),
      remedy: t("Create an ordinary NodePool of the tenant's own platform instead."),
    },
    NamespaceAllowed: {
      passed: t('Pools may use the namespaces'),
      problem: (namespace) => t('Pools may not use namespace {{namespace}}', { namespace }),
      remedy: t('Choose another namespace, or have this one listed under pools in the guest-drain chart.'),
    },
    NameUsable: {
      passed: t('Host names can be made from the name'),
      problem: () => t('The name has dots or is longer than 50 characters'),
      remedy: t('Create the pool under another name.'),
    },
    NameFree: {
      passed: t('The name is free'),
      problem: (object) => t('{{object}} already exists', { object }),
      remedy: t('Create the pool under another name.'),
    },
    Endpoints: {
      passed: t('The tenant has published its endpoints'),
      problem: () => t('The tenant has not published its ignition and API endpoints'),
      remedy: t('Wait for its control plane to finish starting.'),
    },
    MachineManagement: {
      passed: t('Machine management is on'),
      problem: (annotation) => t('Machine management is turned off by {{annotation}}', { annotation }),
      remedy: t('Remove that annotation from the HostedCluster.'),
    },
    Operators: {
      passed: t('The required operators are installed'),
      problem: (kinds) => t('An operator is missing: this cluster has no {{kinds}} API', { kinds }),
      remedy: t("Enable the multicluster engine's assisted-service. For VMs, also install OpenShift Virtualization."),
    },
    ReleaseVersion: {
      passed: t('The release suits the control plane'),
      problem: (versions) => {
        const [release, controlPlane] = versions.split(' / ');
        return t('Release {{release}} does not suit a control plane at {{controlPlane}}', { release, controlPlane });
      },
      remedy: t('Choose a release no newer than the control plane, and at most three minor versions older.'),
    },
    ReleaseImage: {
      passed: t('The release image is a pull spec'),
      problem: (image) => t('{{image}} is not a release image', { image }),
      remedy: t('Enter a registry, a repository and a tag or digest, as in registry.example/ocp-release:4.22.3-multi.'),
    },
    DistinctTaints: {
      passed: t('No taint is given twice'),
      problem: (taints) => t('These taints are given twice: {{taints}}', { taints }),
      remedy: t('Give each key once for each effect.'),
    },
    TenantSettled: {
      passed: t('The tenant is not upgrading'),
      problem: (version) => t('The control plane is upgrading to {{version}}', { version }),
      remedy: t('Wait for that upgrade to finish.'),
    },
    TenantReachable: {
      passed: t("The tenant's API server answers"),
      problem: () => t("The tenant's API server cannot be reached"),
      remedy: t("Check the tenant's control plane."),
    },
    Reachability: {
      passed: t('VMs and servers reach each other'),
      problem: () => t('Routes, DNS and MTU between VMs and servers cannot be checked from here'),
      remedy: t('Add one node first, and test pod traffic between it and the others.'),
    },
    NetworkAttachment: {
      passed: t('The network exists'),
      problem: (network) => t('The VMs cannot use network {{network}}', { network }),
      remedy: t("Choose a NetworkAttachmentDefinition in the VMs' namespace or in default, or create one there."),
    },
    StorageClass: {
      passed: t('The storage class exists'),
      problem: (name) =>
        name ? t('Storage class {{name}} does not exist', { name }) : t('The cluster has no default storage class'),
      remedy: t('Choose a storage class that exists.'),
    },
    SharedStorage: {
      passed: t('The storage lets VMs migrate'),
      problem: (name) => t('VMs on storage class {{name}} will restart instead of migrating', { name }),
      remedy: t('For live migration, choose a class that offers ReadWriteMany.'),
    },
    PullSecret: {
      passed: t('A pull secret is named'),
      problem: (namespace) => t('No InfraEnv in {{namespace}} has a pull secret to share', { namespace }),
      remedy: t('Create a pull secret in that namespace, and give its name under "More options".'),
    },
    PullSecretProven: {
      passed: t('An InfraEnv has built an image with the pull secret'),
      problem: (secret) => t('Pull secret {{secret}} may not exist', { secret }),
      remedy: t(
        'No InfraEnv has built an image with it, and guest-drain may not read Secrets. Check its name: without it the pool creates no VM.',
      ),
    },
    SameNetwork: {
      passed: t("The VMs are on the same kind of network as the tenant's others"),
      problem: (pools) => t('The new VMs and those of {{pools}} may not reach each other', { pools }),
      remedy: t(
        'Only one side is on the pod network. If you mean to replace one with the other, plan for an outage while both exist.',
      ),
    },
    MachineSize: {
      passed: t('The VMs are large enough'),
      problem: (fields) => {
        const names = fields.split(', ').map((field) => sizeField(t, field));
        return t('The VMs are too small for a worker: {{fields}}', { fields: names.join(', ') });
      },
      remedy: t(
        'Give them at least 2 cores and 8 GiB of memory. The disk needs 100 GB in a mixed pool, and 16 GiB in a native one.',
      ),
    },
    Architecture: {
      passed: t('The release runs on x86-64'),
      problem: (architecture) => t("The tenant's release is for {{architecture}}, not x86-64", { architecture }),
      remedy: t('Move the tenant to a multi-architecture release.'),
    },
    SelectorOverlap: {
      passed: t('No other pool can take these VMs'),
      problem: (pools) => t('Other pools could take these VMs when they grow: {{pools}}', { pools }),
      remedy: t(
        'Add "guestdrain.io/pool-uid DoesNotExist" to their agentLabelSelector. That edit replaces the nodes of a pool whose upgrade type is Replace.',
      ),
    },
    Quota: {
      passed: t('No quota is in the way'),
      problem: (quota) => t('A ResourceQuota has no room for the VMs: {{quota}}', { quota }),
      remedy: t('Raise the quota, or ask for fewer or smaller VMs.'),
    },
    Supported: {
      passed: t('HyperShift supports this'),
      problem: () => t('Bare metal in a KubeVirt tenant is experimental'),
      remedy: t("It is outside HyperShift's support statement. Try it on a tenant that you can afford to rebuild."),
    },
    RoutableNetwork: {
      passed: t("The tenant's VMs are on a routable network"),
      problem: (pools) => t('Servers cannot reach the VMs of {{pools}}, which are on the pod network', { pools }),
      remedy: t(
        'Every pool of VMs needs a routable network and no pod network. Add such a pool, move capacity to it and delete the old one; plan for an outage while both exist.',
      ),
    },
    ProviderImage: {
      passed: t("The Agent provider's image is known"),
      problem: () => t("The Agent provider's image is not known"),
      remedy: t('Have pools.bareMetal.providerImage set in the guest-drain chart.'),
    },
    SingleProvider: {
      passed: t('No other Agent provider serves the tenant'),
      problem: (object) => t('{{object}} already gives this tenant servers from elsewhere', { object }),
      remedy: t('A tenant takes servers from one namespace. Choose the same one, or remove that object.'),
    },
    Hostnames: {
      passed: t('No server is named like a VM'),
      problem: (names) => t('These servers would be mistaken for VMs of the same name: {{names}}', { names }),
      remedy: t('Change the host name on their Agents.'),
    },
    AddressFamily: {
      passed: t('The tenant uses IPv4'),
      problem: (family) => (family === 'IPv6' ? t('The tenant uses only IPv6') : t('The tenant is dual-stack')),
      remedy: t(
        'Servers report only IPv4 addresses. On dual-stack, check that their serving certificates are renewed.',
      ),
    },
    FreeServers: {
      passed: t('Enough servers are free'),
      problem: (counts) => t('Too few matching servers: {{counts}}', { counts: formatFreeServers(t, counts) }),
      remedy: t('Approve more Agents, widen the selector or ask for fewer nodes.'),
    },
    LinkMtu: {
      passed: t("The servers' links carry 1500 bytes"),
      problem: (names) => t('These servers have links with an MTU below 1500: {{names}}', { names }),
      remedy: t("Raise it to the tenant's overlay MTU plus 100 bytes."),
    },
    KubeVirtVolumes: {
      passed: t('The tenant does not use KubeVirt CSI'),
      problem: () => t('KubeVirt CSI volumes cannot attach to servers'),
      remedy: t('Keep pods with such volumes on VMs, or give the servers other storage.'),
    },
    RouterPlacement: {
      passed: t('A taint keeps routers off the servers'),
      problem: () => t('Routers could land on servers, where ingress does not reach them'),
      remedy: t("Keep a NoSchedule taint, or pin the tenant's IngressController to VMs."),
    },
  }),
  () => undefined,
);
