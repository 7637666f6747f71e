import { VirtualMachineIcon } from '@patternfly/react-icons';
import { type ReactNode, useMemo, useState } from 'react';
import { GuestMaintenances } from '../../api/ours/maintenance';
import type { VirtualMachine } from '../../api/upstream/kubevirt';
import { isHalted } from '../../core/objects/vms';
import { currentOf, finishedAt, isReal, newestFirst, targetOf } from '../../core/records/maintenance';
import { History } from '../maintenance/History';
import { ScheduledList } from '../maintenance/ScheduledList';
import { useList } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { MaintainGuestButton } from './buttons';
import { type ListedVirtualMachine, whyNoGuest } from './eligibility';
import { GuestFacts } from './GuestFacts';
import { GuestProgress } from './GuestProgress';

/** A maintenance that ended this shortly before the tab was opened, or since, stays in full view. */
const RECENT_MS = 10 * 60_000;

function Guest({ vm }: { vm: VirtualMachine }): ReactNode {
  const t = useT();
  const { namespace, name } = vm.metadata;
  const [openedAt] = useState(Date.now);
  const watch = useList(GuestMaintenances, { namespace });
  const records = useMemo(
    () => watch.data.filter((record) => targetOf(record) === name && isReal(record)).sort(newestFirst),
    [watch.data, name],
  );
  const current = currentOf(records, name);
  const recent = records.find((record) => Date.parse(finishedAt(record) ?? '') > openedAt - RECENT_MS);
  const state = vm.status?.printableStatus;
  // A halted VM runs on while its stop is held, and the record of a cancelled stop can arrive before the VM's change.
  const isStopped = state === 'Stopped' || (isHalted(vm) && state !== 'Running');
  // "The guest is back in service" would read as the present.
  const isOutdated = isStopped && recent?.status?.outcome?.reason === 'GuestRecovered';
  return (
    <TabBody>
      <Loaded watches={[watch]}>
        {current && <GuestProgress title={t('Maintenance')} record={current} />}
        {!current && isStopped && (
          <InlineAlert variant="warning" title={t('The VM is stopped')}>
            {t("Someone stopped the VM itself. To bring its guest back, choose Start in the VM's own menu.")}
          </InlineAlert>
        )}
        <ScheduledList records={records} />
        <Section title={t('Guest')} actions={!current && <MaintainGuestButton vm={{ namespace, name }} />}>
          <GuestFacts vm={vm} last={records.find(({ status }) => status?.tenant)?.status} />
        </Section>
        {!current && recent && !isOutdated && <GuestProgress title={t('Last maintenance')} record={recent} />}
        <History name={name} records={records} />
      </Loaded>
    </TabBody>
  );
}

/** kubevirt-plugin also shows this tab before the VM has loaded, and for one that has not been created yet. */
export default function GuestTab({ obj: vm }: { obj?: ListedVirtualMachine }): ReactNode {
  const t = useT();
  if (!vm?.metadata) return null;
  const objection = whyNoGuest(t, vm);
  if (!objection) return <Guest vm={vm} />;
  return (
    <Notice icon={VirtualMachineIcon} title={objection}>
      {t("Guest drain moves the workloads off a hosted cluster's worker before its VM stops, restarts or migrates.")}
    </Notice>
  );
}
