import { conditionOf, hasCondition } from '../../api/object';
import { HOST_LABEL } from '../../api/ours/labels';
import type { HostMaintenance } from '../../api/ours/maintenance';
import { hostEssentials } from '../../core/hosts/essentials';
import { planHost } from '../../core/hosts/plan';
import type { HostStep } from '../../core/hosts/snapshot';
import { toLabels } from '../../core/requests/labels';
import { type Context, snapshotOf } from '../runtime/context';
import { UNHURRIED_MS } from '../runtime/loop';
import type { RequestKind } from '../runtime/request-kind';
import { takeHostStep } from './steps';

export function hostKind(context: Context): RequestKind<HostMaintenance, HostStep> {
  const { management } = context;
  return {
    name: 'hosts',
    cache: management.hostMaintenances,
    isOver: ({ status }) => status?.phase === 'Ended',
    labelsOf: ({ spec }) => toLabels({ [HOST_LABEL]: spec.nodeName }),
    essentialsOf: hostEssentials,
    // A VM may have arrived on the host unseen.
    perishableConditions: ['SafeToPowerOff'],
    tenantNewsMs: UNHURRIED_MS,

    plan: (request, _pass, inquiries) => ({
      ...planHost(request, snapshotOf(context), { inquiries, attempts: management.evictor.attempts }),
      take: (step, holds) => takeHostStep(step, holds, context),
    }),

    publish(before, status) {
      const wasSafe = hasCondition(before, 'SafeToPowerOff');
      const safe = conditionOf({ status }, 'SafeToPowerOff');
      if (safe?.status === 'True' && !wasSafe) return [{ reason: 'SafeToPowerOff', message: safe.message }];
      const isLost = safe?.status === 'False' && wasSafe && !status.endedAt;
      return isLost ? [{ type: 'Warning', reason: 'NoLongerSafeToPowerOff', message: status.message ?? '' }] : [];
    },
  };
}
