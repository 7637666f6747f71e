import type { Resource } from '../../api/object';
import { CONTROLLER } from '../../api/ours/installation';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../api/ours/maintenance';
import { HostRollouts } from '../../api/ours/rollouts';
import { HostedClusters, KUBECONFIG_SECRET, Machines, NodePools } from '../../api/upstream/hypershift';
import {
  AccessReviews,
  Leases,
  Namespaces,
  Nodes,
  OwnAccessReviews,
  Pods,
  Secrets,
} from '../../api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances, VirtualMachines } from '../../api/upstream/kubevirt';
import { describePermission, type Permission, rightsOverHost } from '../../core/requests/rights';
import type { Session } from '../session';
import { note, ok, type Result, trouble } from './findings';

const rightTo = (verb: string, { apiVersion, plural }: Resource, more?: Partial<Permission>): Permission => ({
  verb,
  group: apiVersion.replace(/\/?[^/]+$/, ''),
  resource: plural,
  ...more,
});

const REQUESTS: Resource[] = [HostRollouts, HostMaintenances, GuestMaintenances];

/** Those without which no drain finishes. The chart grants some more. */
const CONTROLLER_RIGHTS = [
  ...[
    ...REQUESTS,
    MaintenancePolicies,
    Nodes,
    Pods,
    HostedClusters,
    NodePools,
    Machines,
    VirtualMachines,
    VirtualMachineInstances,
  ].map((kind) => rightTo('watch', kind)),
  ...[...REQUESTS, Nodes, Namespaces, Machines, VirtualMachines].map((kind) => rightTo('patch', kind)),
  ...REQUESTS.map((kind) => rightTo('update', kind, { subresource: 'status' })),
  ...[HostMaintenances, GuestMaintenances, Migrations, AccessReviews].map((kind) => rightTo('create', kind)),
  rightTo('create', Pods, { subresource: 'eviction' }),
  rightTo('delete', VirtualMachineInstances),
  rightTo('update', Leases),
  rightTo('watch', Secrets, { name: KUBECONFIG_SECRET }),
];

const OWN_RIGHTS = [
  ...REQUESTS.flatMap((kind) => [rightTo('create', kind), rightTo('patch', kind)]),
  ...rightsOverHost(),
];

/** Without an identity, the user's own. */
async function lackingAmong(
  rights: Permission[],
  { client }: Session,
  identity?: { user: string; groups: string[] },
): Promise<string> {
  const reviews = await Promise.all(
    rights.map((resourceAttributes) =>
      client.create(identity ? AccessReviews : OwnAccessReviews, {
        metadata: {},
        spec: { ...identity, resourceAttributes },
      }),
    ),
  );
  return rights
    .filter((_, index) => !reviews[index]?.status?.allowed)
    .map(describePermission)
    .join(', ');
}

export async function checkControllersRights(session: Session, namespace: string): Promise<Result> {
  const user = `system:serviceaccount:${namespace}:${CONTROLLER}`;
  const groups = ['system:authenticated', 'system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  const lacking = await lackingAmong(CONTROLLER_RIGHTS, session, { user, groups });
  return lacking
    ? trouble(
        `The controller may not ${lacking}.`,
        `Upgrade the chart, which restores the ClusterRole ${CONTROLLER} and its binding.`,
      )
    : ok('The controller has the rights that a drain needs.');
}

export async function checkOwnRights(session: Session): Promise<Result> {
  const lacking = await lackingAmong(OWN_RIGHTS, session);
  if (lacking)
    return trouble(
      `You may not ${lacking}.`,
      'Ask for the ClusterRole guest-drain-operator, and the right to drain Nodes.',
    );
  return (await lackingAmong([rightTo('force', GuestMaintenances)], session))
    ? note(
        'You may maintain hosts, but not force a drain.',
        'If you may need to, ask for the ClusterRole guest-drain-force.',
      )
    : ok('You may maintain hosts, and force a drain.');
}
