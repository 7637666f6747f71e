import { useMemo } from 'react';
import {
  HybridNodePools,
  type NodePoolMove,
  NodePoolMoves,
  NodePoolReports,
  type ReportStatus,
} from '../../api/ours/pools';
import { type HostedCluster, type NodePool, NodePools } from '../../api/upstream/hypershift';
import { useList, useObject, type Watch } from '../shared/cluster/watch';
import { movesOf } from './move/moves';
import { type Pool, poolsOf } from './pools';

export interface TenantPools {
  tenant: HostedCluster;
  pools: Pool[];
  /** Newest first, without dry runs. */
  moves: NodePoolMove[];
  canSeeMoves: boolean;
  report?: ReportStatus;
  /** Pools of all the tenants in a namespace share its names. */
  takenNames: string[];
  nodePools: Watch<NodePool[]>;
  /** The watches of our own kinds, without which the tab shows less but still works. */
  extras: Watch<unknown>[];
}

/** Four watches in the tenant's namespace, which the tab and its dialogs share. */
export function useTenantPools(tenant: HostedCluster): TenantPools {
  const { namespace, name } = tenant.metadata;
  const nodePools = useList(NodePools, { namespace });
  const hybrids = useList(HybridNodePools, { namespace });
  const moves = useList(NodePoolMoves, { namespace });
  const report = useObject(NodePoolReports, { namespace, name });
  return useMemo(() => {
    const pools = poolsOf(tenant, nodePools.data, hybrids.data, report.data?.status?.pools ?? []);
    return {
      tenant,
      pools,
      moves: movesOf(tenant, pools, moves.data),
      canSeeMoves: moves.state === 'ready' || moves.state === 'stale',
      report: report.data?.status,
      takenNames: [...nodePools.data, ...hybrids.data].map(({ metadata }) => metadata.name),
      nodePools,
      extras: [report, hybrids, moves],
    };
  }, [tenant, nodePools, hybrids, moves, report]);
}
