// The live looks that come before a decision which cannot be undone.

import { type GuestSnapshot, theGuest } from './snapshot';
import type { GuestStep } from './steps';

export const confirmEmpty = (snapshot: GuestSnapshot): GuestStep => ({
  do: 'ConfirmEmpty',
  guest: snapshot.node?.metadata.name ?? theGuest(snapshot).name,
  isRegistered: snapshot.node !== undefined,
  terms: snapshot.cluster?.terms,
});

export const confirmInstance = ({ target, vmi }: GuestSnapshot): GuestStep => ({
  do: 'ConfirmUnchanged',
  among: 'vmis',
  ref: target,
  seen: vmi,
});

/**
 * The VM, its host and its migration are as they were seen. Our caches may be behind our own last step, or behind those
 * of the replica whose gate began the maintenance.
 */
export function confirmVM(snapshot: GuestSnapshot): GuestStep[] {
  const { target, cause, status, vm, host, management } = snapshot;
  const check = { do: 'ConfirmUnchanged' } as const;
  const checks: GuestStep[] = [{ ...check, among: 'vms', ref: target, seen: vm }, confirmInstance(snapshot)];
  if (host) checks.push({ ...check, among: 'nodes', ref: host.metadata, seen: host });
  const name = status.migrations?.at(-1)?.name ?? cause.migration;
  if (name) {
    const seen = management.migrationsOf(target).find(({ metadata }) => metadata.name === name);
    checks.push({ ...check, among: 'migrations', ref: { ...target, name }, seen });
  }
  return checks;
}
