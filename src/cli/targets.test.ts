import { expect, it } from 'vitest';
import { meta } from '../core/testing/objects';
import { findTarget, type Requests } from './targets';

const host = (name: string, nodeName: string, status: object) => ({ metadata: meta(name), spec: { nodeName }, status });
const guest = (key: string, virtualMachineName: string, status: object) => ({
  metadata: meta(key),
  spec: { virtualMachineName },
  status,
});

const requests = {
  rollouts: [
    { metadata: meta('fw'), spec: {}, status: { hosts: [{ name: 'host-1', phase: 'Emptying' }] } },
    { metadata: meta('host-3'), spec: {}, status: { hosts: [] } },
  ],
  hosts: [
    host('host-1', 'host-1', { phase: 'Running', startedAt: 'then' }),
    host('old', 'host-1', { phase: 'Ended' }),
    host('old-2', 'host-2', { phase: 'Ended' }),
    host('disk', 'host-3', { phase: 'Succeeded', startedAt: 'then' }),
  ],
  guests: [
    guest('a/w1-x', 'w1', { phase: 'Draining', fromHost: 'host-1' }),
    guest('a/w2-x', 'w2', { phase: 'Queued', fromHost: 'host-2' }),
    guest('b/w2-y', 'w2', { phase: 'Held', fromHost: 'host-4' }),
    guest('b/w1-y', 'w1', { phase: 'Succeeded', fromHost: 'host-1' }),
  ],
} as Requests;

it.each([
  ['host-1', 'host-1: w1-x'],
  ['Node HOST-1', 'host-1: w1-x'],
  ['hostmaintenance.guestdrain.io/old', 'old:'],
  ['fw', 'fw: w1-x'],
  ['w1', 'w1-x: w1-x'],
  ['gm/w2-y', 'w2-y: w2-y'],
  ['hro/host-3', 'host-3:'],
  // Under a plain drain, whatever was on record for it before.
  ['host-2', ': w2-x'],
])('"%s" is %s', (typed, found) => {
  const { rollout, host, guest, guests } = findTarget(typed.split(' '), requests);
  const names = guests.map(({ metadata }) => ` ${metadata.name}`).join('');
  expect(`${(rollout ?? host ?? guest)?.metadata.name ?? ''}:${names}`).toBe(found);
});

it.each([
  ['w2', 'could be vm/w2 -n a or vm/w2 -n b'],
  ['host-3', 'could be host/host-3 or rollout/host-3'],
  ['host-1 host-2', 'Give one NAME'],
  ['vm/host-1', 'No maintenance is on record'],
])('refuses to guess at "%s"', (typed, message) => {
  expect(() => findTarget(typed.split(' '), requests)).toThrow(message);
});
