import { HostMaintenances } from '../../../src/api/ours/maintenance';
import { type HostRollout, STEERING_TAINT_PREFIX } from '../../../src/api/ours/rollouts';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import type { Lab } from '../support';
import type { Request } from '../support/requests';

export const taintedHosts = async (lab: Lab) =>
  (await lab.management.list(Nodes))
    .filter(({ spec }) => spec?.taints?.some(({ key }) => key.startsWith(STEERING_TAINT_PREFIX)))
    .map(({ metadata }) => metadata.name);

export const phasesOf = async (rollout: Request<HostRollout>) =>
  (await rollout.status()).hosts?.map(({ name, phase }) => `${name} ${phase}`);

/** Waits until the host is in this phase, and returns its row. */
export async function turnOf(rollout: Request<HostRollout>, host: string, phase: string) {
  const isIt = (row) => row.name === host && row.phase === phase;
  return (await rollout.shows(`${host} ${phase}`, ({ hosts }) => hosts?.some(isIt))).hosts!.find(isIt)!;
}

export const endTurn = (lab: Lab, { maintenance }: { maintenance?: string }) =>
  lab.management.patch(HostMaintenances, { name: maintenance! }, { spec: { ended: true } });
