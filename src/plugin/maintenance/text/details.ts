import type { SpareObstacle, SurgeObstacle, TreatmentReason } from '../../../api/ours/reasons';
import { parseDuration } from '../../../core/objects/units';
import type { Translate } from '../../shared/i18n';
import { formatDuration, formatTime } from '../../shared/time';
import { spareObstacleLabel, surgeObstacleLabel, treatmentReasonLabel } from './labels';

export const heldPod = (t: Translate) => (pod: string) => t('holds pod {{pod}}', { pod });
export const treatmentReason = (t: Translate) => (code: string) => treatmentReasonLabel(t, code as TreatmentReason);
export const surgeObstacle = (t: Translate) => (code: string) => surgeObstacleLabel(t, code as SurgeObstacle);
export const spareObstacle = (t: Translate) => (code: string) => spareObstacleLabel(t, code as SpareObstacle);
export const until = (t: Translate) => (time: string) => t('until {{time}}', { time: formatTime(time) });

export const roughly = (t: Translate) => (duration: string) => {
  const ms = parseDuration(duration);
  return t('about {{duration}}', { duration: ms === undefined ? duration : formatDuration(t, ms) });
};
