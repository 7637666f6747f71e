import { onTestFinished } from 'vitest';
import { Machines } from '../../../../src/api/upstream/hypershift';
import { type Node, Nodes } from '../../../../src/api/upstream/kubernetes';
import { NOTICE_ANNOTATION } from '../../../../src/api/ours/labels';
import { GuestMaintenances } from '../../../../src/api/ours/maintenance';
import { hasCondition, isDeleting } from '../../../../src/api/object';
import { Cache } from '../../../../src/kube/cache';
import type { Lab } from '../../support';
import { MIXED_TENANT } from './pools';

/** Watches the clusters for itself: the operations that began, and which nodes were out at the same moment. */
export async function observe(lab: Lab, tenants: string[]) {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const seen = {
    operations: new Set<string>(),
    /** By tenant, the nodes whose absence counts. */
    counted: {} as Record<string, string[]>,
    outTogether: [] as string[][],
  };

  const records = new Cache(lab.management, GuestMaintenances);
  records.onChange(({ metadata, status }) => status?.phaseTimes?.Draining && seen.operations.add(metadata.uid));
  const machines = new Cache(lab.management, Machines);
  await Promise.all([records.start(watching.signal), machines.start(watching.signal)]);

  // A move cordons its nodes before their turn, and takes no pod off them until it deletes their Machine.
  const awaitsItsTurn = ({ metadata }: Node) =>
    metadata.annotations?.[NOTICE_ANNOTATION]?.startsWith('NodePoolMove') &&
    !machines.list().some((machine) => isDeleting(machine) && machine.status?.nodeRef?.name === metadata.name);

  for (const tenant of tenants) {
    const nodes = new Cache(lab.guest(tenant), Nodes);
    await nodes.start(watching.signal);
    const isOut = (name: string) => {
      const node = nodes.get({ name });
      // A cloud controller deletes the Node of a stopped VM. Where there is none, a missing node has left for good.
      if (!node) return tenant !== MIXED_TENANT;
      return !hasCondition(node, 'Ready') || (node.spec?.unschedulable && !awaitsItsTurn(node));
    };
    // A cache that is catching up mixes old and new.
    nodes.onChange(() => nodes.healthy && seen.outTogether.push((seen.counted[tenant] ?? []).filter(isOut)));
  }
  return seen;
}
