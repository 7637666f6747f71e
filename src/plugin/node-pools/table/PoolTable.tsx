import { Label } from '@patternfly/react-core';
import { ExpandableRowContent, Table, Tbody, Td, Th, Thead, Tr } from '@patternfly/react-table';
import { type ReactNode, useState } from 'react';
import { type HostedCluster, NodePools } from '../../../api/upstream/hypershift';
import { HybridNodePools } from '../../../api/ours/pools';
import { type Translate, useT } from '../../shared/i18n';
import { type Look, LOOKS } from '../../shared/looks';
import { ObjectLink } from '../../shared/ObjectLink';
import type { Column } from '../../shared/PagedTable';
import { Subtle } from '../../shared/Subtle';
import { useId } from '../../shared/useId';
import { desiredNodesOf, type Health, healthOf, isDraining, type Pool, readyNodesOf, sizesOf } from '../pools';
import { formatReady, formatSize, healthLabel, providerLabel } from '../text/labels';
import type { TenantPools } from '../useTenantPools';
import { NodeTable } from './NodeTable';
import { PoolActions } from './PoolActions';
import { PoolProblems } from './PoolProblems';

const HEALTH_LOOKS: Record<Health, Look> = {
  Deleting: LOOKS.working,
  Stuck: LOOKS.broken,
  Blocked: LOOKS.broken,
  Degraded: LOOKS.worrying,
  Pending: LOOKS.waiting,
  Paused: LOOKS.paused,
  Unmanaged: LOOKS.idle,
  Updating: LOOKS.working,
  Scaling: LOOKS.working,
  NotReady: LOOKS.worrying,
  Empty: LOOKS.idle,
  Ready: LOOKS.good,
};

/** These rows open by themselves, so that the cause and its remedy are in view. */
const NEEDS_A_PERSON: Health[] = ['Stuck', 'Blocked', 'Degraded'];

type Row = Pool & { health: Health };

/** A deletion can wait on a drain for ever, and nothing else in the row would say so. */
const opensByItself = (row: Row): boolean =>
  NEEDS_A_PERSON.includes(row.health) || (row.health === 'Deleting' && isDraining(row));

function NodeCount({ pool }: { pool: Pool }): ReactNode {
  const t = useT();
  const [ready, desired] = [readyNodesOf(pool), desiredNodesOf(pool)];
  const draining = pool.report?.nodes.filter(({ drain }) => drain).length ?? 0;
  const leaving = draining + Math.max(0, ready - desired);
  return (
    <>
      {formatReady(t, ready, desired)}
      {leaving > 0 && <Subtle>{t('{{leaving}} leaving', { leaving })}</Subtle>}
    </>
  );
}

function describeSize(t: Translate, pool: Pool): string {
  const [size, ...others] = sizesOf(pool);
  if (!size) return '-';
  return others.length > 0 ? t('Mixed sizes') : formatSize(t, size);
}

function columnsOf(t: Translate, tenant: HostedCluster): Column<Row>[] {
  const controlPlane = tenant.status?.version?.desired?.version;
  return [
    {
      title: t('Name'),
      cell: ({ nodePool, hybrid }) => (
        <ObjectLink resource={nodePool ? NodePools : HybridNodePools} to={(nodePool ?? hybrid)?.metadata} />
      ),
    },
    {
      title: t('Status'),
      cell: ({ health }) => (
        <Label isCompact {...HEALTH_LOOKS[health]}>
          {healthLabel(t, health)}
        </Label>
      ),
    },
    {
      title: t('Provider'),
      cell: ({ provider, nodePool, isMixed }) => (
        <>
          {provider ? providerLabel(t, provider) : nodePool?.spec.platform.type}
          {isMixed && provider === 'BareMetal' && <Subtle>{t('Experimental')}</Subtle>}
        </>
      ),
    },
    { title: t('Nodes'), cell: (pool) => <NodeCount pool={pool} /> },
    {
      title: t('Version'),
      cell: ({ nodePool }) => {
        const version = nodePool?.status?.version;
        const isBehind = version && controlPlane && version !== controlPlane;
        return (
          <>
            {version ?? '-'}
            {isBehind && <Subtle>{t('Control plane: {{version}}', { version: controlPlane })}</Subtle>}
          </>
        );
      },
    },
    { title: t('Node size'), cell: (pool) => describeSize(t, pool) },
    {
      title: t('Autoscaling'),
      cell: ({ nodePool }) => {
        const { min, max } = nodePool?.spec.autoScaling ?? {};
        return max ? t('{{min}} to {{max}}', { min, max }) : t('Off');
      },
    },
  ];
}

export function PoolTable({ state }: { state: TenantPools }): ReactNode {
  const t = useT();
  const id = useId();
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const columns = columnsOf(t, state.tenant);
  const rows = state.pools.map((pool): Row => ({ ...pool, health: healthOf(pool, Date.now()) }));
  return (
    <Table aria-label={t('NodePools')} variant="compact" isExpandable>
      <Thead>
        <Tr>
          <Th screenReaderText={t('Details')} />
          {columns.map(({ title }) => (
            <Th key={title} modifier="nowrap">
              {title}
            </Th>
          ))}
          <Th screenReaderText={t('Actions')} />
        </Tr>
      </Thead>
      {rows.map((row, rowIndex) => {
        const isExpanded = toggled[row.key] ?? opensByItself(row);
        const onToggle = (): void => setToggled({ ...toggled, [row.key]: !isExpanded });
        return (
          <Tbody key={row.key} isExpanded={isExpanded}>
            <Tr>
              <Td expand={{ rowIndex, isExpanded, onToggle, expandId: `${id}-toggle` }} />
              {columns.map(({ title, cell }, index) => (
                // PatternFly names a row's toggle after the cell with this id.
                <Td key={title} dataLabel={title} id={index === 0 ? `simple-node${rowIndex}` : undefined}>
                  <div>{cell(row)}</div>
                </Td>
              ))}
              <Td isActionCell>
                <PoolActions pool={row} state={state} />
              </Td>
            </Tr>
            {isExpanded && (
              <Tr isExpanded>
                <Td />
                <Td colSpan={columns.length + 1}>
                  <ExpandableRowContent>
                    <div className="guest-drain-pools__details">
                      <PoolProblems pool={row} tenant={state.tenant} />
                      <NodeTable pool={row} />
                    </div>
                  </ExpandableRowContent>
                </Td>
              </Tr>
            )}
          </Tbody>
        );
      })}
    </Table>
  );
}
