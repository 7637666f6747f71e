export type ClusterName = 'management' | 'tenant-a' | 'tenant-b' | 'tenant-c';

/** Puts every cluster back as it was when the lab started. */
export const resetLab = () => cy.task('reset');

/** What the witness has seen since the reset. */
export const ledger = () => cy.task<{ vm: string; event: string; disrupted: string[] }[]>('ledger');

/** Yields the output. The command is split at spaces. */
export const kubectl = (cluster: ClusterName, command: string, input?: string) =>
  cy.task<string>('kubectl', { cluster, args: command.split(' '), input });

export const apply = (cluster: ClusterName, ...items: object[]) =>
  kubectl(cluster, 'apply -f -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

export const waitFor = (cluster: ClusterName, what: string) => kubectl(cluster, `wait --timeout=180s ${what}`);

/** Binds a ClusterRole to a user: in one namespace, or without one in all. */
export function grant(user: string, role: string, namespace?: string) {
  const apiGroup = 'rbac.authorization.k8s.io';
  apply('management', {
    apiVersion: `${apiGroup}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name: `${user}-${role}`, namespace },
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup, kind: 'User', name: user }],
  });
}

/** Runs the only replica of `till` on one of tenant-a's guests, under a budget that never lets it go. */
export function blockDrainOf(guest: string) {
  const metadata = { namespace: 'default', name: 'till' };
  const labels = { app: 'till' };
  const selector = { matchLabels: labels };
  const preference = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [guest] }] };
  const spec = {
    affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] } },
    containers: [{ name: 'main', image: 'till' }],
  };
  apply(
    'tenant-a',
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { selector, template: { metadata: { labels }, spec } },
    },
    { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { selector, minAvailable: 1 } },
  );
  waitFor('tenant-a', '--for=condition=Available deployment/till');
  kubectl('tenant-a', 'get pods -l app=till -o jsonpath={..nodeName}').should('equal', guest);
}
