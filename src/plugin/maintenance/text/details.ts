import type { TreatmentReason } from '../../../api/ours/reasons';
import type { Translate } from '../../shared/i18n';
import { treatmentReasonLabel } from './labels';

export const heldPod = (t: Translate) => (pod: string) => t('holds pod {{pod}}', { pod });
export const treatmentReason = (t: Translate) => (code: string) => treatmentReasonLabel(t, code as TreatmentReason);
