import { expect, it, onTestFinished } from 'vitest';
import { isDeleting, type KubeObject, ownerReferenceTo, type Resource } from '../../../src/api/object';
import { ENDED_BY_ANNOTATION, HOST_LABEL, ROLLOUT_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { HybridNodePools, NodePoolMoves } from '../../../src/api/ours/pools';
import { ACTIONS } from '../../../src/api/ours/reasons';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { ConfigMaps, Namespaces } from '../../../src/api/upstream/kubernetes';
import { permissionsToDelete } from '../../../src/controller/admission/deletions';
import type { Permission } from '../../../src/controller/admission/permissions';
import { pathOf } from '../../../src/kube/client';
import { eventually, useLab } from '../support';
import { eventsOf } from '../support/maintenance';

const lab = useLab({ plain: true });

/** Keeps a request real and unfinished, with no work to do. */
const notBefore = '2999-01-01T00:00:00Z';
const RBAC = 'rbac.authorization.k8s.io';
const OPERATOR = { verb: '*', group: 'guestdrain.io', resource: '*' };

const answerTo = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'allowed',
    ({ code, message }) => `${code} ${message}`,
  );
const tryDeleting = (user: string, kind: Resource, { metadata }: KubeObject) =>
  answerTo(lab.management.as(user).request('DELETE', `${pathOf(kind, metadata)}?dryRun=All`));

/** Gives each user exactly these rights, besides every right to our kinds. */
async function grant(users: Record<string, Permission[]>) {
  const items = Object.entries(users).flatMap(([user, permissions]) =>
    [...permissions, OPERATOR as Permission].flatMap(({ verb, group, resource, subresource, namespace, name }, n) => {
      const metadata = { namespace, name: `${user}-${n}` };
      const kind = namespace ? 'Role' : 'ClusterRole';
      const resources = [subresource ? `${resource}/${subresource}` : resource];
      const rules = [{ apiGroups: [group], resources, verbs: [verb], resourceNames: name && [name] }];
      const roleRef = { apiGroup: RBAC, kind, name: metadata.name };
      return [
        { kind, metadata, rules },
        { kind: `${kind}Binding`, metadata, roleRef, subjects: [{ kind: 'User', name: user }] },
      ];
    }),
  );
  for (const item of items) {
    const kind = { apiVersion: `${RBAC}/v1`, kind: item.kind, plural: `${item.kind.toLowerCase()}s` };
    await lab.management.create(kind, item);
    onTestFinished(() => lab.management.delete(kind, item.metadata));
  }
  // The API server learns of roles and bindings through four watches.
  for (const [user, permissions] of Object.entries(users)) {
    for (const resourceAttributes of [...permissions, OPERATOR]) {
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      const ask = () => lab.management.request('POST', path, { spec: { user, resourceAttributes } });
      await eventually(`the rights of ${user}`, async () => (await ask()).status.allowed);
    }
  }
}

it("deleting any kind of request takes each of the webhook's rights, and no other", async () => {
  const { namespace, name: virtualMachineName } = lab.worker('a1').ref;
  const kubeVirt = { namespace: 'pool-vms', network: 'pool-vms/machine-net' };
  const cases = [
    [HostMaintenances, undefined, { nodeName: 'host-1', notBefore }],
    [HostRollouts, undefined, { hostSelector: {}, notBefore }],
    ...ACTIONS.map((action) => [GuestMaintenances, namespace, { virtualMachineName, action, notBefore }]),
    [NodePoolMoves, 'clusters', { from: 'absent', to: 'missing', nodes: 1 }],
    [HybridNodePools, 'clusters', { clusterName: 'absent', provider: 'KubeVirt', kubeVirt }],
  ] as [Resource, string | undefined, object][];

  await Promise.all(
    cases.map(async ([kind, namespace, spec], index) => {
      const name = `case-${index}`;
      const request = await lab.management.create(kind, { metadata: { namespace, name }, spec });
      const needed = permissionsToDelete(request, { management: { tenants: new Map() } });
      const lacking = needed.map((one, n) => [`${name}-but-${n}`, needed.filter((other) => other !== one)] as const);
      await grant({ [name]: needed, ...Object.fromEntries(lacking) });

      expect(needed).not.toEqual([]);
      expect(await tryDeleting(name, kind, request)).toBe('allowed');
      for (const [n, [user]] of lacking.entries()) {
        const { verb, resource } = needed[n]!;
        expect(await tryDeleting(user, kind, request)).toMatch(
          new RegExp(`^403 .*${user} may not end this without the right to ${verb} ${resource}`),
        );
      }
    }),
  );
});

it('nobody ends a request without the right to start it, by any route, even with the controller down', async () => {
  const { management } = lab;
  const [alice, bob] = [management.as('alice'), management.as('bob')];
  await grant({
    alice: [
      { verb: 'patch', group: '', resource: 'nodes' },
      { verb: 'create', group: '', resource: 'pods', subresource: 'eviction' },
    ],
    bob: [],
  });
  const create = (name: string, spec = {}, metadata = {}) =>
    alice.create(HostMaintenances, {
      metadata: { name, ...metadata },
      spec: { nodeName: 'host-1', notBefore, ...spec },
    });
  const forged = { labels: { [ROLLOUT_LABEL]: 'forged' }, annotations: { [ENDED_BY_ANNOTATION]: 'carol' } };
  const [live, deleted, record] = [await create('live'), await create('deleted'), await create('record', {}, forged)];
  const preview = await create('preview', { dryRun: true });
  expect(JSON.stringify(record.metadata.labels ?? {}) + JSON.stringify(record.metadata.annotations)).not.toMatch(
    /forged|carol/,
  );

  const ended = { metadata: forged, spec: { ended: true } };
  expect(await answerTo(bob.patch(HostMaintenances, record.metadata, ended))).toMatch(/^403 .*patch nodes/);
  await alice.patch(HostMaintenances, record.metadata, ended);
  const controller = management.as('system:serviceaccount:guest-drain:guest-drain-controller');
  await controller.patch(HostMaintenances, record.metadata, { metadata: { labels: { [ROLLOUT_LABEL]: 'fw' } } });
  await expect
    .poll(async () => (await management.get(HostMaintenances, record.metadata)).status)
    .toMatchObject({ phase: 'Ended', endedBy: 'alice' });
  for (const metadata of [forged, { labels: null }, { annotations: null }]) {
    expect((await bob.patch(HostMaintenances, record.metadata, { metadata })).metadata).toMatchObject({
      labels: { [ROLLOUT_LABEL]: 'fw', [HOST_LABEL]: 'host-1' },
      annotations: { [ENDED_BY_ANNOTATION]: 'alice' },
    });
  }

  expect(await answerTo(bob.delete(HostMaintenances, { name: 'deleted' }))).toMatch(/^403 /);
  // Anyone may delete a dry run, so nobody may turn work into one.
  expect(await answerTo(bob.patch(HostMaintenances, live.metadata, { spec: { dryRun: true } }))).toMatch(/^403 /);
  await alice.delete(HostMaintenances, { name: 'deleted' });
  const deleters = async () => (await eventsOf(management, deleted)).filter(({ reason }) => reason === 'Deleted');
  await eventually('the Event', async () => (await deleters()).length);
  expect(new Set((await deleters()).map(({ message }) => message))).toEqual(new Set(['Deleted by alice.']));
  await expect.poll(() => JSON.stringify(lab.logs())).toContain('Deleted by alice.');

  const namespace = 'short-lived';
  await management.create(Namespaces, { metadata: { name: namespace } });
  const owner = await management.create(ConfigMaps, { metadata: { namespace, name: 'owner' } });
  const owned = { ownerReferences: [ownerReferenceTo(ConfigMaps, owner)] };
  const createGuest = (name: string, metadata = {}) =>
    management.create(GuestMaintenances, {
      metadata: { namespace, name, ...metadata },
      spec: { virtualMachineName: 'absent', notBefore },
    });
  const [collected, swept] = [await createGuest('collected', owned), await createGuest('swept')];
  const goes = (kind: Resource, { metadata }: KubeObject) =>
    eventually(`${metadata.name} to be deleted`, async () => {
      const found = await management.find(kind, metadata);
      return !found || isDeleting(found);
    });

  await management.kubectl('scale', 'deployment/guest-drain-controller', '-n', 'guest-drain', '--replicas=0');
  await eventually('the controller to stop', () => lab.file.controller.pids.length === 0);

  expect(await tryDeleting('bob', HostMaintenances, live)).toMatch(/^403 /);
  const all = `${pathOf(HostMaintenances)}?fieldSelector=metadata.name%3Dlive`;
  expect(await answerTo(bob.request('DELETE', all))).toMatch(/^403 /);
  for (const { metadata } of [live, preview])
    expect(await answerTo(bob.patch(HostMaintenances, metadata, { metadata: owned }))).toMatch(/^403 .*its owners/);
  const unguarded = { metadata: { finalizers: null } };
  expect(await answerTo(bob.patch(HostMaintenances, live.metadata, unguarded))).toMatch(/^403 .*finalizer/);
  const over = { status: { phase: 'Ended' } };
  expect(await answerTo(bob.patch(HostMaintenances, live.metadata, over, 'status'))).toMatch(/^403 .*status/);
  await bob.patch(HostMaintenances, live.metadata, { metadata: { labels: { team: 'metal' } } });
  for (const harmless of [preview, record])
    expect(await tryDeleting('bob', HostMaintenances, harmless)).toBe('allowed');
  // The lab's controller manager acts under one name, where OpenShift's has an account for each controller.
  for (const account of ['generic-garbage-collector', 'namespace-controller'])
    expect(await tryDeleting(`system:serviceaccount:kube-system:${account}`, GuestMaintenances, swept)).toBe('allowed');

  await alice.request('DELETE', all);
  await goes(HostMaintenances, live);
  expect(await answerTo(bob.patch(HostMaintenances, live.metadata, unguarded))).toMatch(/^403 .*finalizer/);
  await alice.patch(HostMaintenances, live.metadata, unguarded);
  expect(await management.find(HostMaintenances, live.metadata)).toBeUndefined();
  await management.delete(ConfigMaps, { namespace, name: 'owner' });
  await goes(GuestMaintenances, collected);
  await management.delete(Namespaces, { name: namespace });
  await goes(GuestMaintenances, swept);
});
