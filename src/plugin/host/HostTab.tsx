import { WrenchIcon } from '@patternfly/react-icons';
import { type ReactNode, useMemo } from 'react';
import { type GuestMaintenance, GuestMaintenances, HostMaintenances } from '../../api/ours/maintenance';
import { HostRollouts } from '../../api/ours/rollouts';
import type { Node } from '../../api/upstream/kubernetes';
import { currentOf, isUnderWay, targetOf } from '../../core/records/maintenance';
import { Findings } from '../maintenance/Findings';
import { History } from '../maintenance/History';
import { ScheduledList } from '../maintenance/ScheduledList';
import { AwaitedTurns } from '../rollouts/AwaitedTurns';
import { useList } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { blockersOf } from './blockers';
import { type GuestRow, HostGuests } from './HostGuests';
import { HostProgress } from './HostProgress';
import { MaintainHostButton } from './MaintainHostButton';

const rowOf = (record: GuestMaintenance): GuestRow => ({
  phase: 'Queued',
  ...record.status,
  namespace: record.metadata.namespace ?? '',
  virtualMachine: record.spec.virtualMachineName,
  record,
});

/** Guests that are leaving for another cause, such as `oc adm drain` or an upgrade. */
function LeavingGuests({ host, records }: { host: string; records: GuestMaintenance[] }): ReactNode {
  const t = useT();
  return (
    <>
      <Section title={t('Maintenance')} actions={<MaintainHostButton host={host} />}>
        <p>
          {t(
            'Guests of this host are under maintenance. Only a maintenance of the host itself says when it is safe to power off.',
          )}
        </p>
        <Findings blockers={blockersOf(records)} />
      </Section>
      <HostGuests rows={records.map(rowOf)} />
    </>
  );
}

export default function HostTab({
  obj: {
    metadata: { name: host },
  },
}: {
  obj: Node;
}): ReactNode {
  const t = useT();
  const hosts = useList(HostMaintenances);
  const guests = useList(GuestMaintenances);
  // The tab is of use without rollouts, so it does not wait for them.
  const rollouts = useList(HostRollouts);
  const current = currentOf(hosts.data, host);
  const records = useMemo(() => guests.data.filter(({ status }) => status?.fromHost === host), [guests.data, host]);
  const own = useMemo(() => hosts.data.filter((record) => targetOf(record) === host), [hosts.data, host]);
  const history = useMemo(() => [...own, ...records], [own, records]);
  const leaving = records.filter(isUnderWay);
  return (
    <TabBody>
      <Loaded watches={[hosts, guests]}>
        <AwaitedTurns host={host} rollouts={rollouts.data} />
        {current && <HostProgress record={current} />}
        {!current && leaving.length > 0 && <LeavingGuests host={host} records={leaving} />}
        {!current && leaving.length === 0 && (
          <Notice
            icon={WrenchIcon}
            title={t('This host is not under maintenance')}
            action={<MaintainHostButton host={host} />}
          >
            {t('You see what will happen to each guest before anything starts.')}
          </Notice>
        )}
        <ScheduledList records={own} />
        <History name={host} records={history} showTargets />
      </Loaded>
    </TabBody>
  );
}
