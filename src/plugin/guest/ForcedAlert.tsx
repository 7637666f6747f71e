import type { ReactNode } from 'react';
import type { GuestStatus } from '../../api/ours/maintenance';
import { NameList } from '../maintenance/NameList';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';

/** Who cut the drain short, why, and what that cost. */
export function ForcedAlert({ forced }: { forced: NonNullable<GuestStatus['forced']> }): ReactNode {
  const t = useT();
  const { source, by, reason, podCount: count, pods, volumes } = forced;
  const titles: Record<typeof source, string> = {
    Person: by ? t('Forced by {{user}}', { user: by }) : t('Forced'),
    Policy: t("Forced by the tenant's policy at the deadline"),
    Outside: t('The VM went down or moved before its guest was drained'),
  };
  return (
    <InlineAlert variant="warning" title={titles[source]}>
      {reason && <p>{t('Reason: {{reason}}', { reason })}</p>}
      <p>
        {count === undefined
          ? t('The tenant could not be asked which pods were cut short.')
          : t('{{count}} pods were cut short.', { count, defaultValue_one: '{{count}} pod was cut short.' })}
      </p>
      <NameList names={pods} total={count} />
      {volumes.length > 0 && <p>{t('These volumes were still attached:')}</p>}
      <NameList names={volumes} />
    </InlineAlert>
  );
}
