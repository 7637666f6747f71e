import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { Findings } from './Findings';
import type { Downtime } from './downtime';

/** What every preview leads with: the workloads that will be down, and for about how long. */
export function Outages({ outages, isComplete, hasOtherLosses }: Downtime): ReactNode {
  const t = useT();
  const isClear = isComplete && outages.length === 0 && !hasOtherLosses;
  return (
    <>
      <Findings warnings={outages} isPreview leads />
      {isClear && <InlineAlert isPlain variant="success" title={t('No workload is expected to go down')} />}
      {!isComplete && <InlineAlert isPlain title={t('What will be down is not fully known')} />}
    </>
  );
}
