import { expect, it } from 'vitest';
import type { Rendered } from './chart';
import { type AuditEvent, unusedRights } from './rights';

const grant = (kind: string, namespace: string | undefined, rules: Rendered['rules']): Rendered[] => [
  { apiVersion: '', kind, metadata: { namespace, name: 'role' }, rules },
  {
    apiVersion: '',
    kind: `${kind}Binding`,
    metadata: { namespace, name: 'role' },
    roleRef: { kind, name: 'role' },
    subjects: [{ kind: 'ServiceAccount', name: 'guest-drain-controller' }],
  },
];

const used = (verb: string, objectRef: AuditEvent['objectRef'], decision = 'allow') => ({
  verb,
  objectRef,
  requestURI: '/',
  annotations: { 'authorization.k8s.io/decision': decision },
});

it('the audit of rights names each verb, name, namespace and wildcard that nothing used', () => {
  const chart = [
    ...grant('ClusterRole', undefined, [
      { apiGroups: [''], resources: ['pods', 'pods/eviction'], verbs: ['create'] },
      { apiGroups: [''], resources: ['secrets'], resourceNames: ['one', 'other'], verbs: ['list'] },
      { apiGroups: ['apps'], resources: ['*'], verbs: ['get'] },
    ]),
    ...grant('Role', 'ours', [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'delete'] }]),
  ];
  const events = [
    used('create', { resource: 'pods', subresource: 'eviction' }),
    used('create', { resource: 'pods' }, 'forbid'),
    used('list', { resource: 'secrets', name: 'one' }),
    used('get', { apiGroup: 'apps', resource: 'deployments' }),
    used('get', { resource: 'configmaps', namespace: 'ours' }),
    used('delete', { resource: 'configmaps', namespace: 'theirs' }),
  ];
  expect(unusedRights(chart, events)).toEqual([
    'create pods',
    'list secrets other',
    'get * (apps)',
    'delete configmaps in ours',
  ]);
});
