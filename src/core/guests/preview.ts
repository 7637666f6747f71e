import { allowanceOf } from '../drain/budgets';
import { identify, obstaclesToStarting } from './1-queue';
import { countPods, planGuestEvictions } from './2-drain';
import { cautions, risks } from './cautions';
import { combine, type Decision } from './decision';
import { refusal, withdrawal } from './endings';
import { costsOfDraining, deadEnds } from './prospects';
import type { Situation } from './situation';
import { chooseTreatment } from './treatment';

/** Asks what the real run asks, and takes no step. */
export function preview(situation: Situation): Decision {
  const { node, cluster } = situation;
  const outcome = refusal(situation) ?? withdrawal(situation);
  if (outcome) return { phase: 'Planned', notes: { ...identify(situation), outcome } };

  const treatment = chooseTreatment(situation);
  const start: Decision = {
    phase: 'Planned',
    notes: { ...identify(situation), treatment },
    obstacles: obstaclesToStarting(situation, treatment),
    warnings: [...cautions(situation, treatment), ...risks(situation, treatment)],
  };
  if (!node || !cluster || !treatment.drainFirst) return start;

  const plan = planGuestEvictions({ ...situation, attempts: new Map() }, node, cluster);
  // An open budget only sets the pace.
  const held = plan.remaining.filter(({ budget }) => !budget || allowanceOf(budget) === 0);
  return combine(start, {
    phase: 'Planned',
    notes: countPods(plan, {}),
    obstacles: [...held, ...deadEnds(situation, node, cluster)].flatMap(({ obstacle }) => obstacle ?? []),
    warnings: costsOfDraining(situation, node, cluster),
  });
}
