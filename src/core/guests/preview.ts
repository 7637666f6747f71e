import { allowanceOf } from '../drain/budgets';
import { identify, blockersToStarting } from './queue';
import { countPods, planGuestEvictions } from './drain';
import { cautions, risks } from './cautions';
import { combine, type Decision } from './decision';
import { refusal, withdrawal } from './endings';
import { costsOfDraining, deadEnds } from './prospects';
import type { GuestSnapshot } from './snapshot';
import { chooseTreatment } from './treatment';

/** Asks what the real run asks, and takes no step. */
export function preview(snapshot: GuestSnapshot): Decision {
  const { node, cluster } = snapshot;
  const outcome = refusal(snapshot) ?? withdrawal(snapshot);
  if (outcome) return { phase: 'Planned', notes: { ...identify(snapshot), outcome } };

  const treatment = chooseTreatment(snapshot);
  const start: Decision = {
    phase: 'Planned',
    notes: { ...identify(snapshot), treatment },
    blockers: blockersToStarting(snapshot, treatment),
    warnings: [...cautions(snapshot, treatment), ...risks(snapshot, treatment)],
  };
  if (!node || !cluster || !treatment.drainFirst) return start;

  const plan = planGuestEvictions({ ...snapshot, attempts: new Map() }, node, cluster);
  // An open budget only sets the pace.
  const held = plan.remaining.filter(({ budget }) => !budget || allowanceOf(budget) === 0);
  return combine(start, {
    phase: 'Planned',
    notes: countPods(plan, {}),
    blockers: [...held, ...deadEnds(snapshot, node, cluster)].flatMap(({ blocker }) => blocker ?? []),
    warnings: costsOfDraining(snapshot, node, cluster),
  });
}
