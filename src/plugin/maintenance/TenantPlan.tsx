import { ResourceLink } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { Ref } from '../../api/object';
import type { HostGuest } from '../../api/ours/maintenance';
import { HostedClusters } from '../../api/upstream/hypershift';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { groupVersionKindOf } from '../shared/cluster/models';
import { useT } from '../shared/i18n';
import { besideOutages } from './downtime';
import { Findings } from './Findings';
import { TreatmentSummary } from './TreatmentSummary';
import './maintenance.css';

type GuestPlan = Pick<HostGuest, 'virtualMachine' | 'treatment' | 'pods' | 'blockers' | 'warnings'>;

/** What will happen to each of one tenant's VMs. Its outages are shown before it. */
export function TenantPlan({ tenant, guests }: { tenant: Ref | undefined; guests: GuestPlan[] }): ReactNode {
  const t = useT();
  return (
    <div className="guest-drain-plan" role="group" aria-label={tenant?.name}>
      {tenant && (
        <div className="guest-drain-plan__tenant">
          <ResourceLink groupVersionKind={groupVersionKindOf(HostedClusters)} name={tenant.name} linkTo={false} />
        </div>
      )}
      {guests.map(({ virtualMachine, treatment, pods, blockers, warnings }) => (
        <div key={virtualMachine} className="guest-drain-plan__guest">
          <ResourceLink groupVersionKind={groupVersionKindOf(VirtualMachines)} name={virtualMachine} linkTo={false} />
          <TreatmentSummary treatment={treatment} />
          <span>
            {pods && t('{{count}} pods to drain', { count: pods.total, defaultValue_one: '{{count}} pod to drain' })}
          </span>
          <Findings blockers={blockers} warnings={besideOutages(warnings)} isPreview />
        </div>
      ))}
    </div>
  );
}
