import type { ReactNode } from 'react';
import { type HostRollout, HostRollouts } from '../../api/ours/rollouts';
import { isEnded } from '../../core/requests/records';
import { belongsToDialog } from '../shared/cluster/useDryRun';
import { Preview } from '../shared/forms/Preview';
import { useT } from '../shared/i18n';
import { ObjectPage } from '../shared/ObjectPage';
import { FLEET_PATH, ROLLOUTS_TAB } from '../shared/paths';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { MakeRealButton } from './controls';
import { RolloutFacts } from './RolloutFacts';
import { RolloutLabel } from './RolloutLabel';
import { RolloutPlan } from './RolloutPlan';
import { RolloutProgress } from './RolloutProgress';

function Planned({ rollout }: { rollout: HostRollout }): ReactNode {
  const t = useT();
  return (
    <>
      <Section
        title={t('Rollout')}
        badge={<RolloutLabel rollout={rollout} />}
        actions={!belongsToDialog(rollout) && !isEnded(rollout) && <MakeRealButton rollout={rollout} />}
      >
        <RolloutFacts rollout={rollout} />
      </Section>
      <Preview plan={rollout.status && rollout}>
        <RolloutPlan rollout={rollout} />
      </Preview>
    </>
  );
}

const Details = ({ obj: rollout }: { obj: HostRollout }): ReactNode => (
  <TabBody>{rollout.spec.dryRun ? <Planned rollout={rollout} /> : <RolloutProgress rollout={rollout} />}</TabBody>
);

export default function RolloutPage(): ReactNode {
  const t = useT();
  return (
    <ObjectPage
      resource={HostRollouts}
      parentPath={`${FLEET_PATH}/${ROLLOUTS_TAB}`}
      details={Details}
      whenMissing={t('This request was deleted, or its record has expired.')}
    />
  );
}
