import { keyOf, toRef } from '../../api/object';
import type { HostGuest } from '../../api/ours/maintenance';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { exodusOf } from '../guests/destination';
import { previewGuest } from '../guests/plan';
import { type Ask, type Observations, observeGuest } from '../guests/snapshot';
import type { Snapshot } from '../objects/cluster';
import { type Blocker, condense, toBlockers } from '../requests/findings';
import { DONE } from '../requests/waits';
import { findGuest } from '../tenants/guest';
import { blockersOfGuests, byName, toRow, vmOfRow } from './guest-rows';
import { guestVMsOn } from './occupants';
import type { HostWait } from './snapshot';

/** Shared among a preview's guests, so that a full host's plan stays far below etcd's limit. */
const MAX_PREVIEW_FINDINGS = 400;

interface GuestPreview {
  row: HostGuest;
  blockers: Blocker[];
  isConnecting: boolean;
}

function previewLeaving(vmi: VirtualMachineInstance, base: Snapshot, observations: Observations): GuestPreview {
  const { namespace, name, uid } = vmi.metadata;
  const cause = { trigger: 'HostMaintenance', vmiUID: uid, host: vmi.status?.nodeName } as const;
  const ask: Ask = { target: { namespace, name }, action: 'Auto', cause, isPreview: true, status: {} };
  const { notes, blockers = [], warnings = [] } = previewGuest(observeGuest(ask, base, observations));
  const row = { ...toRow(ask.target, notes), warnings: condense(warnings) };
  return { row, blockers, isConnecting: observations.access.state === 'Connecting' };
}

/** Runs each guest's own waits, as if the host were closed. */
export const previewGuests: HostWait = ({ request, hostName, status, inquiries, management, settings, now }) => {
  const base = { management, settings, now };
  const vmis = guestVMsOn(hostName, management).sort((a, b) => byName(a.metadata, b.metadata));
  const exodus = exodusOf(vmis, base);

  const previews = vmis.flatMap((vmi): GuestPreview | [] => {
    const tenant = findGuest(vmi.metadata, management)?.tenant;
    if (!tenant) return [];
    const found = inquiries.ofTenant(tenant, `VM ${vmi.metadata.uid} leaves ${hostName}`, (access) =>
      previewLeaving(vmi, base, { access, attempts: new Map(), exodus }),
    );
    const row = toRow(vmi.metadata, { phase: 'Planned', tenant: toRef(tenant) });
    return found ?? { row, blockers: [], isConnecting: true };
  });

  const limit = Math.max(1, Math.floor(MAX_PREVIEW_FINDINGS / 2 / vmis.length));
  const previous = new Map(request?.status?.guests?.map((row) => [keyOf(vmOfRow(row)), row.blockers]));
  const guests = previews.map(({ row, blockers }) => ({
    ...row,
    blockers: toBlockers(blockers, previous.get(keyOf(vmOfRow(row))), now).slice(0, limit),
    warnings: (row.warnings ?? []).slice(0, limit),
  }));
  const isConnecting = [status, ...previews].some((part) => part.isConnecting);
  return { ...DONE, notes: { guests, isConnecting }, blockers: blockersOfGuests(guests) };
};
