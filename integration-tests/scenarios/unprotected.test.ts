import { describe, expect, it } from 'vitest';
import { useLab } from './support';

const lab = useLab({ unprotected: true });
const WORKLOADS = ['shop/db-', 'shop/web-', 'openshift-ingress/router-', 'kube-system/kas-connection-checker-'].map(
  (prefix) => expect.stringContaining(prefix),
);

// The control: these show the fault that the product cures, and that the witness can see it.
describe('without guest-drain', () => {
  it('draining a host takes VMs away from under their workloads', async () => {
    // HyperShift before 4.22 leaves the strategy to the cluster.
    await lab.worker('a1').reshape({ evictionStrategy: 'None' });
    await lab.worker('b1').reshape({ evictionStrategy: 'LiveMigrate' });

    expect(await lab.management.drain('host-1').done).toMatchObject({ code: 0 });

    expect(lab.moves()).toEqual(['worker-a1 stopped', 'worker-b1 migrated']);
    for (const { disrupted } of lab.ledger()) {
      expect(disrupted).toEqual(expect.arrayContaining(WORKLOADS));
    }
  });

  it("CAPK stops a VM at its deadline, whatever the guest's budgets say", async () => {
    const a1 = lab.worker('a1');
    await a1.blockDrain('ledger');
    await a1.fault({ 'capk-deadline': '2s' });

    await expect(a1.evict()).rejects.toThrow('Eviction triggered evacuation');

    await expect.poll(() => lab.disrupted()).toContainEqual(expect.stringMatching(/^default\/ledger-/));
  });

  it('stopping a VM kills its workloads and dooms its Machine', async () => {
    const a1 = lab.worker('a1');

    await a1.call('stop');

    await expect.poll(async () => (await a1.machine())?.status?.phase).toBe('Failed');
    expect(lab.disrupted()).toEqual(expect.arrayContaining(WORKLOADS));
  });
});
