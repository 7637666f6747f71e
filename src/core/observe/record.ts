import { keyOf } from '../../api/object';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { identify } from '../guests/queue';
import { describeTreatment } from '../guests/report';
import { type GuestSnapshot, MAX_LISTED_PODS } from '../guests/snapshot';
import { workloadsOn } from '../objects/pods';
import { expiryOf } from '../requests/expiry';
import { plural } from '../requests/messages';
import type { Sighting } from '../requests/records';

/** The drain that took the VM down may have taken one of its tenant's API servers too. */
const TENANT_PATIENCE_MS = 30_000;
/** Five minutes after a Node falls silent, Kubernetes deletes its pods, and a later count would be too low. */
const EVIDENCE_LASTS_MS = 4 * 60_000;

/** Until then, the record waits for its tenant to answer. */
export const tenantAwaitedUntil = ({ time }: Sighting): number => Date.parse(time) + TENANT_PATIENCE_MS;

/** The whole status of an observed record, which is written once. The tenant still lists the pods that were hit. */
export function reportSighting(request: GuestMaintenance, sighting: Sighting, snapshot: GuestSnapshot): GuestStatus {
  const { cluster, guest, cause, settings, now } = snapshot;
  const { event, time, treatment } = sighting;
  const canTell = cluster && guest && now < Date.parse(time) + EVIDENCE_LASTS_MS;
  const pods = canTell
    ? workloadsOn(guest.nodeName, cluster)
        .filter(({ metadata }) => Date.parse(metadata.creationTimestamp) <= Date.parse(time))
        .map(({ metadata }) => keyOf(metadata))
    : undefined;

  const hit = pods ? plural(pods.length, 'pod') : 'an unknown number of pods';
  const alternative = treatment
    ? `With protection Enabled, guest-drain would ${describeTreatment(treatment)}.`
    : 'Protection cannot hold a crash, a power loss or a shutdown inside the guest.';
  return {
    ...identify(snapshot),
    observedGeneration: request.metadata.generation,
    phase: 'Observed',
    phaseTimes: { Observed: time },
    message: `Observed only: the VM was ${event.toLowerCase()} with ${hit} on its guest. ${alternative}`,
    trigger: cause.trigger,
    fromHost: cause.host,
    treatment,
    observed: { event, time, podCount: pods?.length, pods: pods?.sort().slice(0, MAX_LISTED_PODS) ?? [] },
    expiresAt: expiryOf(request, time, settings.retention.records),
  };
}
