import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { PlusCircleIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { NodePoolMoves } from '../../api/ours/pools';
import { type HostedCluster, NodePools } from '../../api/upstream/hypershift';
import { accessTo } from '../shared/cluster/permissions';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { PermittedButton } from '../shared/PermittedButton';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { CapacityBars } from './CapacityBars';
import { AddPoolWizard, MoveDialog } from './dialogs';
import { MissingDetails } from './MissingDetails';
import { MoveHistory } from './move/MoveHistory';
import { MoveProgress } from './move/MoveProgress';
import { canMoveCapacity, isUnderWay } from './move/moves';
import { nativeProviderOf } from './pools';
import { PoolTable } from './table/PoolTable';
import { useTenantPools } from './useTenantPools';
import './node-pools.css';

function Pools({ tenant }: { tenant: HostedCluster }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const state = useTenantPools(tenant);
  const { pools, moves, report, nodePools, extras } = state;
  const { namespace } = tenant.metadata;

  const addButton = nativeProviderOf(tenant) && (
    <PermittedButton
      access={accessTo('create', NodePools, namespace)}
      onClick={() => launch(AddPoolWizard, { tenant })}
    >
      {t('Add NodePool')}
    </PermittedButton>
  );
  const moveButton = report && canMoveCapacity(pools) && (
    <PermittedButton
      variant="secondary"
      access={accessTo('create', NodePoolMoves, namespace)}
      onClick={() => launch(MoveDialog, { tenant })}
    >
      {t('Move capacity')}
    </PermittedButton>
  );
  return (
    <Loaded watches={[nodePools, ...extras.filter((watch) => watch.state === 'loading' || watch.state === 'stale')]}>
      <MissingDetails state={state} />
      {pools.length === 0 ? (
        <Notice icon={PlusCircleIcon} title={t('No NodePools')} action={addButton}>
          {t('The tenant has no worker nodes until it has a NodePool.')}
        </Notice>
      ) : (
        <>
          {report && (
            <Section title={t('Capacity of ready nodes')}>
              <CapacityBars pools={pools} />
            </Section>
          )}
          {moves
            .filter(isUnderWay)
            .reverse()
            .map((move) => (
              <MoveProgress key={move.metadata.uid} move={move} />
            ))}
          <Section
            title={t('NodePools')}
            actions={
              <>
                {moveButton}
                {addButton}
              </>
            }
          >
            <PoolTable state={state} />
          </Section>
        </>
      )}
      <MoveHistory moves={moves.filter((move) => !isUnderWay(move))} />
    </Loaded>
  );
}

export default function NodePoolsTab({ obj }: { obj?: HostedCluster }): ReactNode {
  // The console draws a tab before its object has loaded, with an empty one.
  return <TabBody>{obj?.spec && <Pools key={obj.metadata.uid} tenant={obj} />}</TabBody>;
}
