import type { ReactNode } from 'react';
import { type HostedCluster, NodePools } from '../../api/hypershift';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { ObjectLink } from '../shared/ObjectLink';
import { PagedTable } from '../shared/PagedTable';
import { TabBody } from '../shared/TabBody';
import { useList } from '../shared/watch';

export default function NodePoolsTab({ obj: tenant }: { obj: HostedCluster }): ReactNode {
  const t = useT();
  const pools = useList(NodePools, { namespace: tenant.metadata.namespace });
  return (
    <TabBody>
      <Loaded watches={[pools]}>
        <PagedTable
          label={t('NodePools')}
          rows={pools.data.filter(({ spec }) => spec.clusterName === tenant.metadata.name)}
          keyOf={({ metadata }) => metadata.uid}
          columns={[{ title: t('Name'), cell: ({ metadata }) => <ObjectLink resource={NodePools} to={metadata} /> }]}
        />
      </Loaded>
    </TabBody>
  );
}
