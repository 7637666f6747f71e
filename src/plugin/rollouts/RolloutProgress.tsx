import { Progress } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import type { HostRollout } from '../../api/ours/rollouts';
import { useSafeHosts } from '../host/useSafeHosts';
import { endWhenHelp } from '../maintenance/text/labels';
import { useList } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { Loaded } from '../shared/Loaded';
import { Section } from '../shared/Section';
import { RolloutControls } from './controls';
import { Receipts } from './Receipts';
import { RolloutFacts } from './RolloutFacts';
import { RolloutFindings } from './RolloutFindings';
import { RolloutLabel } from './RolloutLabel';
import { isUnderWay, needsAction } from './rollouts';
import { describeProgress } from './text';
import { Turns } from './Turns';
import { turnsOf } from './turns';

export function RolloutProgress({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  const records = useList(HostMaintenances);
  const { spec, status = {} } = rollout;
  const turns = turnsOf(rollout, records.data);
  const handedOver = useSafeHosts(turns.flatMap(({ record }) => record ?? []));
  return (
    <Loaded watches={[records]}>
      <Section
        title={t('Rollout')}
        badge={<RolloutLabel rollout={rollout} />}
        actions={<RolloutControls rollout={rollout} />}
      >
        {isUnderWay(rollout) ? (
          <Progress
            size="sm"
            title={describeProgress(t, rollout)}
            value={status.progress ?? 0}
            variant={needsAction(rollout) ? 'danger' : undefined}
          />
        ) : (
          <p>{describeProgress(t, rollout)}</p>
        )}
        {handedOver.length > 0 && (
          <InlineAlert
            role="status"
            variant="success"
            title={t('Safe to power off: {{hosts}}', { hosts: handedOver.join(', ') })}
          >
            {spec.endWhen === 'Rebooted'
              ? endWhenHelp(t, 'Rebooted')
              : t('Choose Done in its row when your work on a host is finished.')}
          </InlineAlert>
        )}
        <RolloutFindings blockers={status.blockers} warnings={status.warnings} />
        <RolloutFacts rollout={rollout} />
      </Section>
      <Turns rollout={rollout} turns={turns} />
      <Receipts rollout={rollout} />
    </Loaded>
  );
}
