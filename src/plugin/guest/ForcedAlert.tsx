import type { ReactNode } from 'react';
import type { GuestStatus } from '../../api/ours/maintenance';
import { isLoss } from '../../core/records/maintenance';
import { describeForce, describeLoss } from '../maintenance/text/labels';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { NameList } from '../shared/NameList';

/** Who cut the drain short, why, and what that cost. */
export function ForcedAlert({ forced }: { forced: NonNullable<GuestStatus['forced']> }): ReactNode {
  const t = useT();
  const { reason, podCount, pods, volumes } = forced;
  return (
    <InlineAlert variant={isLoss(forced) || volumes.length > 0 ? 'warning' : 'info'} title={describeForce(t, forced)}>
      {reason && <p>{t('Reason: {{reason}}', { reason })}</p>}
      <p>{describeLoss(t, forced)}</p>
      <NameList names={pods} total={podCount} />
      {volumes.length > 0 && <p>{t('These volumes were still attached:')}</p>}
      <NameList names={volumes} />
    </InlineAlert>
  );
}
