import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { HostMaintenances } from '../../../../src/api/ours/maintenance';
import { HostRollouts } from '../../../../src/api/ours/rollouts';
import { create, end, persist, type Turn } from './triggers';

function rollout({ cancel }: { cancel: boolean }) {
  return async (_host: string, turn: Turn) => {
    const { lab, name, pauseMs } = turn;
    await create(lab, HostRollouts, { metadata: { name }, spec: { hostSelector: {}, reason: 'Soak' } });
    const returned = new Set<string>();

    /** Returns the next host that is handed over. Resolves to the status if the rollout finishes instead. */
    async function serveHost() {
      const { status, maintenance } = await persist(`${name} to hand over a host`, async () => {
        const { status } = await lab.management.get(HostRollouts, { name });
        const row = status?.hosts?.find((one) => one.phase === 'HandedOver' && !returned.has(one.maintenance!));
        return (row || status?.finishedAt) && { status, maintenance: row?.maintenance };
      });
      if (!maintenance) return status;
      returned.add(maintenance);
      await end(turn, HostMaintenances, { name: maintenance });
    }

    return async () => {
      let status = await serveHost();
      if (cancel) return setTimeout(pauseMs).then(() => end(turn, HostRollouts, { name }));
      while (!status) status = await serveHost();
      expect(
        status.hosts?.map(({ phase }) => phase),
        `the hosts of ${name}`,
      ).toEqual(['Done', 'Done', 'Done']);
    };
  };
}

/** Like the triggers for one host, but they take every host in turn. A cancelled one gets past its first. */
export const ROLLOUTS = { rollout: rollout({ cancel: false }), cancelledRollout: rollout({ cancel: true }) };
