import { costsOfDraining, foreignCordonOn } from '../drain/costs';
import { cautions, identify, obstaclesToStarting } from './1-queue';
import { countPods, planGuestEvictions } from './2-drain';
import { combine, type Decision } from './decision';
import { refusal, withdrawal } from './endings';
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
    warnings: cautions(situation, treatment),
  };
  if (!node || !cluster || !treatment.drainFirst) return start;

  const plan = planGuestEvictions({ ...situation, attempts: new Map() }, node, cluster);
  return combine(start, {
    phase: 'Planned',
    notes: countPods(plan, {}),
    obstacles: plan.obstacles,
    warnings: [...costsOfDraining(node, cluster), ...foreignCordonOn(node, true)],
  });
}
