import { readFileSync } from 'node:fs';
import { Agent, request } from 'undici';
import { describe, expect, it } from 'vitest';
import { Secrets } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { pathOf } from '../../../src/kube/client';
import { inlineConnection } from '../../../src/kube/connection';
import { eventually, useLab } from '../support';

const lab = useLab({ plain: true });

describe('access', () => {
  it("a tenant's owner sees and touches only that tenant", async () => {
    const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
    const { namespace } = a1.ref;
    const owner = lab.management.as('olivia');
    const forbidden = (attempt: Promise<unknown>) => expect(attempt).rejects.toMatchObject({ code: 403 });
    const preview = { action: 'Restart', dryRun: true };
    const bind = (role: string, where: string) =>
      lab.management.kubectl('create', 'rolebinding', role, `--clusterrole=${role}`, '--user=olivia', '-n', where);
    await lab.management.applyText({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'restart-vms' },
      rules: [{ apiGroups: ['subresources.kubevirt.io'], resources: ['virtualmachines/restart'], verbs: ['update'] }],
    });
    await bind('guest-drain-operator', namespace);
    await eventually('the binding', () => owner.list(GuestMaintenances, { namespace }));

    await expect(a1.maintain(preview, 'mine', owner)).rejects.toThrow('without the right to update virtualmachines');
    await bind('restart-vms', namespace);
    await eventually('a request of her own', () => a1.maintain(preview, 'mine', owner));
    expect((await a1.reaches('Planned')).status?.requester).toBe('olivia');

    await forbidden(a1.maintain({ action: 'Restart', force: { reason: 'Now' } }, 'forced', owner));
    await forbidden(b1.maintain(preview, 'theirs', owner));
    await forbidden(owner.list(GuestMaintenances, { namespace: b1.ref.namespace }));
    await forbidden(owner.list(GuestMaintenances));
    await forbidden(owner.list(HostMaintenances));
    await forbidden(owner.create(HostMaintenances, { metadata: { name: 'mine' }, spec: { nodeName: 'host-1' } }));
    await forbidden(
      owner.create(MaintenancePolicies, { metadata: { namespace: 'clusters', name: 'tenant-b' }, spec: {} }),
    );
    await forbidden(
      owner.patch(GuestMaintenances, { namespace, name: 'mine' }, { status: { phase: 'Moving' } }, 'status'),
    );
  });

  it("a VM that copies a worker's name and labels leads to no guest", async () => {
    const b1 = lab.worker('b1');
    const { metadata, spec } = await b1.vm();
    const copy = { namespace: 'clusters-tenant-a', name: b1.name };
    await lab.management.create(VirtualMachines, {
      metadata: { ...copy, labels: metadata.labels },
      spec: { ...spec, runStrategy: 'Halted' },
    });

    await lab.management.create(GuestMaintenances, { metadata: copy, spec: { virtualMachineName: b1.name } });

    const outcome = async () => (await lab.management.get(GuestMaintenances, copy)).status?.outcome?.reason;
    await expect.poll(outcome).toBe('NotAGuest');
    await expect.poll(() => lab.leftovers()).toEqual([]);
    await lab.management.delete(VirtualMachines, copy);
  });

  it('a forged review starts nothing, even with the URL that an outage shows to users', async () => {
    const a1 = lab.worker('a1');
    const { pids } = lab.file.controller;
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    const refusal = await lab.management
      .request('DELETE', `${pathOf(VirtualMachineInstances, a1.ref)}?dryRun=All`)
      .catch((error) => error.status.message)
      .finally(() => pids.forEach((pid) => process.kill(pid, 'SIGCONT')));
    const [, quoted] = /failed calling webhook.*https:\/\/[^/]+\/([^/]+)\//.exec(refusal)!;

    const { ca } = inlineConnection(readFileSync(lab.file.management, 'utf8')).tls;
    const review = {
      uid: 'made-up',
      operation: 'DELETE',
      userInfo: { username: 'mallory' },
      oldObject: await a1.vmi(),
    };
    async function post(token: string) {
      const { statusCode, body } = await request(`${(await lab.leader()).webhook}/${token}/vmi-deletion`, {
        method: 'POST',
        body: JSON.stringify({ request: review }),
        dispatcher: new Agent({ connect: { ca } }),
      });
      return `${statusCode} ${await body.text()}`;
    }

    await expect.poll(() => post('a-guess-of-some-length')).toBe('404 not found');
    await expect.poll(() => post(quoted!)).toContain('has not started the drain');
    expect(await a1.maintenances()).toEqual([]);

    const { data } = await lab.management.get(Secrets, { namespace: 'guest-drain', name: 'guest-drain-webhook' });
    await expect.poll(() => post(atob(data!.token!))).toContain('draining');
    expect(await a1.maintenances()).toHaveLength(1);
  });
});
