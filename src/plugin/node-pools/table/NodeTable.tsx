import { ResourceLink } from '@openshift-console/dynamic-plugin-sdk';
import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { MemberStage, NodeState } from '../../../api/ours/pool-reasons';
import type { Member, NodeReport } from '../../../api/ours/pools';
import { Agents } from '../../../api/upstream/agents';
import { Nodes } from '../../../api/upstream/kubernetes';
import { VirtualMachines } from '../../../api/upstream/kubevirt';
import { AndMore } from '../../shared/AndMore';
import { groupVersionKindOf } from '../../shared/cluster/models';
import { Elapsed } from '../../shared/Elapsed';
import { useT } from '../../shared/i18n';
import { LOOKS } from '../../shared/looks';
import { ObjectLink } from '../../shared/ObjectLink';
import { type Column, PagedTable } from '../../shared/PagedTable';
import { Subtle } from '../../shared/Subtle';
import { withDetail } from '../../shared/vocabulary';
import { hasNodes, type Pool } from '../pools';
import { formatSize, stageLabel } from '../text/labels';
import { stallText } from '../text/stalls';

interface Row extends Partial<Omit<NodeReport, 'state'>>, Partial<Pick<Member, 'since'>> {
  key: string;
  stage: MemberStage | NodeState;
}

/** A mixed pool's members know more than its Machines do, and a VM is one before any Machine has claimed it. */
function rowsOf({ report, hybrid }: Pool): Row[] {
  const nodes = report?.nodes ?? [];
  const members = hybrid?.status?.members ?? [];
  if (members.length === 0)
    return nodes.map((node) => ({
      ...node,
      key: node.machine,
      stage: node.drain ? 'Draining' : node.state,
      since: node.drain?.since,
    }));
  return members.map(({ vm, agent, machine, node, stage, since, stall }, index) => ({
    vm,
    name: node,
    ...nodes.find((candidate) => candidate.machine === machine),
    key: vm?.name ?? machine ?? agent ?? String(index),
    stage,
    since,
    stall,
  }));
}

function Stage({ row: { stage, since, stall, drain } }: { row: Row }): ReactNode {
  const t = useT();
  const isMoving = stage !== 'Ready' && stage !== 'NotReady';
  const look = stall || stage === 'NotReady' ? LOOKS.worrying : isMoving ? LOOKS.working : LOOKS.good;
  const text = stall && stallText(t, stall.reason);
  return (
    <>
      <Label isCompact {...look}>
        {stageLabel(t, stage)}
      </Label>{' '}
      {isMoving && since && (
        <span className="guest-drain-subtle">
          <Elapsed since={since} />
        </span>
      )}
      {drain && !stall && (
        <Subtle>
          {drain.message ?? t('It waits for its pods to stop, and for their disruption budgets to let them go.')}
        </Subtle>
      )}
      {text && (
        <>
          <div>{withDetail(text.title, stall.detail)}</div>
          <Subtle>{text.remedy || stall.remedy}</Subtle>
        </>
      )}
    </>
  );
}

function Server({ server }: Pick<Row, 'server'>): ReactNode {
  if (!server) return '-';
  const { namespace, name, hostname } = server;
  return (
    <ResourceLink
      groupVersionKind={groupVersionKindOf(Agents)}
      namespace={namespace}
      name={name}
      displayName={hostname}
    />
  );
}

export function NodeTable({ pool }: { pool: Pool }): ReactNode {
  const t = useT();
  const rows = rowsOf(pool);
  // The row already says why these have no nodes.
  if ((pool.isMismatched || pool.hybrid?.status?.phase === 'Blocked') && !hasNodes(pool)) return null;

  const machineColumns: Column<Row>[] =
    pool.provider === 'KubeVirt'
      ? [
          { title: t('VM'), cell: ({ vm }) => <ObjectLink resource={VirtualMachines} to={vm} /> },
          {
            title: t('Host'),
            cell: ({ host }) => <ObjectLink resource={Nodes} to={host ? { name: host } : undefined} />,
            sortBy: ({ host = '' }) => host,
          },
        ]
      : [
          { title: t('Server'), cell: ({ server }) => <Server server={server} /> },
          { title: t('Model'), cell: ({ server }) => server?.model ?? '-' },
        ];
  const columns: Column<Row>[] = [
    {
      title: t('Node'),
      cell: ({ name }) => name ?? <Subtle>{t('Not joined yet')}</Subtle>,
      sortBy: ({ name = '' }) => name,
    },
    {
      title: t('Status'),
      width: 30,
      cell: (row) => (
        <div>
          <Stage row={row} />
        </div>
      ),
      sortBy: ({ stage }) => stageLabel(t, stage),
    },
    ...machineColumns,
    { title: t('Size'), cell: ({ capacity }) => (capacity ? formatSize(t, capacity) : '-') },
  ];
  const isKnown = pool.report !== undefined || !pool.nodePool;
  return (
    <>
      <PagedTable
        label={t('Nodes of {{name}}', { name: pool.name })}
        rows={rows}
        columns={columns}
        keyOf={({ key }) => key}
        empty={isKnown ? t('This pool has no nodes.') : t('The nodes of this pool are not known.')}
      />
      <AndMore total={pool.report?.totalNodes} listed={rows.length} />
    </>
  );
}
