import { ROLLOUT_LABEL } from '../../api/ours/labels';
import type { HostRollout, RolloutHost } from '../../api/ours/rollouts';
import { toLabels } from '../../core/requests/labels';
import { planRollout } from '../../core/rollouts/plan';
import { rolloutEssentials } from '../../core/rollouts/report';
import { isOver, type RolloutStep } from '../../core/rollouts/snapshot';
import { type Context, snapshotOf } from '../runtime/context';
import type { RequestKind } from '../runtime/request-kind';
import type { Happening } from '../telemetry/events';
import { takeRolloutStep } from './steps';

/** Only a preview listens to tenants, and each of its passes rehearses the whole site. */
export const PREVIEW_NEWS_MS = 1000;

export function rolloutKind(context: Context): RequestKind<HostRollout, RolloutStep> {
  const { management } = context;
  return {
    name: 'rollouts',
    cache: management.rollouts,
    isOver,
    labelsOf: ({ metadata }) => toLabels({ [ROLLOUT_LABEL]: metadata.name }),
    essentialsOf: rolloutEssentials,
    perishableConditions: ['HandedOver'],
    tenantNewsMs: PREVIEW_NEWS_MS,

    plan: (request, _pass, inquiries) => ({
      ...planRollout(request, snapshotOf(context), { inquiries, attempts: management.evictor.attempts }),
      take: (step) => takeRolloutStep(step, request, context),
    }),

    publish: ({ status: before }, { hosts = [] }) =>
      hosts.flatMap((row) => {
        const previous = before?.hosts?.find(({ name }) => name === row.name);
        return previous && previous.phase !== row.phase ? newsOfHost(row) : [];
      }),
  };
}

function newsOfHost({ name, phase, skipped, wasBlocked }: RolloutHost): Happening[] {
  if (phase === 'HandedOver') return [{ reason: 'HostHandedOver', message: `Host ${name} is safe to power off.` }];
  if (phase === 'Done') return [{ reason: 'HostDone', message: `Host ${name} is back in service.` }];
  if (phase === 'Waiting' && wasBlocked)
    return [{ type: 'Warning', reason: 'HostPutLast', message: `Host ${name} was blocked, and is tried again last.` }];
  return phase === 'Skipped' && skipped !== 'RolloutEnded'
    ? [{ type: 'Warning', reason: 'HostSkipped', message: `Host ${name} was skipped (${skipped}).` }]
    : [];
}
