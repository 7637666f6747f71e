import type { PoolBlockerReason } from '../../api/ours/pool-reasons';
import type { Check, HybridNodePool, Member } from '../../api/ours/pools';
import { about, type Blocker, findingsOf, tidy } from '../requests/findings';
import type { FindingText } from '../requests/messages';
import { machineNamespaceOf } from './ownership';

export type PoolBlocker = Blocker<PoolBlockerReason>;

export const { waitFor, stuckOn } = findingsOf(
  {
    TenantDeleted: () => 'The tenant has been deleted. Delete this pool too',
    NodePoolDeleted: () => "This pool's NodePool has been deleted. Delete this pool too",
    ProviderNotReady: (_, why = '') => why,
    ProviderFailed: (_, answer) => `The Agent provider could not be set up: ${answer}`,
  } satisfies Record<string, FindingText>,
  {},
);

/** A control plane that is still starting gets past these by itself. */
const willPass = ({ id, detail }: Check): boolean =>
  id === 'Endpoints' || (id === 'TenantAvailable' && detail === 'Unavailable');

export const checkBlockers = (checks: Check[] = []): PoolBlocker[] =>
  checks
    .filter(({ result }) => result === 'Block')
    .map((check) => ({
      reason: check.id,
      message: check.message,
      detail: tidy(check.detail),
      selfResolving: willPass(check),
    }));

export function stallBlockers(pool: HybridNodePool, { vm, node, machine = '', stage, stall }: Member): PoolBlocker[] {
  if (!stall) return [];
  const object = vm
    ? about('VirtualMachine', vm)
    : about('Machine', { namespace: machineNamespaceOf(pool), name: machine });
  const message = `${vm?.name ?? node ?? machine} is ${stage}. ${stall.message}`;
  return [
    {
      reason: stall.reason,
      object,
      message,
      detail: tidy(stall.detail),
      selfResolving: stall.reason === 'TenantUnreachable',
    },
  ];
}
