import { expect, it, vi } from 'vitest';
import type { HostMaintenance } from '../api/ours/maintenance';
import type { HostRollout } from '../api/ours/rollouts';
import { meta } from '../core/testing/objects';
import { ApiError } from '../kube/errors';
import { HostCommands } from './host-commands';
import type { Pulse } from './installation';
import type { LiveScreen } from './live';
import type { Session } from './session';

const handedOver = (status = 'True') =>
  ({
    metadata: meta('fw-host-1', { uid: 'turn', resourceVersion: '7' }),
    spec: { nodeName: 'host-1' },
    status: { phase: 'Succeeded', conditions: [{ type: 'SafeToPowerOff', status }] },
  }) as HostMaintenance;

const pulse = (isAlive: boolean) => ({ hasBeatenSince: () => isAlive }) as unknown as Pulse;

function setUp(command = ['test', 'bmc-host-1', '=', 'bmc-{}']) {
  const patch = vi.fn(async (_resource, _ref, _patch) => ({}));
  const shown: string[] = [];
  const session = {
    client: { patch },
    terminal: { stream: { write: () => true }, show: ({ text }) => shown.push(text) },
    interrupted: new AbortController().signal,
    commandLine: (...words) => words.join(' '),
  } as unknown as Session;
  const live = { keep: () => undefined } as LiveScreen;
  const commands = new HostCommands(session, { metadata: meta('fw') } as HostRollout, { command, live });
  const offer = async (maintenance: HostMaintenance, isAlive = true) => {
    commands.offer([maintenance], pulse(isAlive));
    await commands.finish().catch(() => undefined);
  };
  const ran = () => shown.filter((line) => line.startsWith('Running')).length;
  return { commands, patch, offer, ran, shown, specs: () => patch.mock.calls.flatMap(([, , { spec }]) => spec ?? []) };
}

it('runs nothing on the word of a controller that may be dead, or for a host that is no longer empty', async () => {
  const { offer, ran, specs } = setUp();
  await offer(handedOver(), false);
  await offer(handedOver('False'));
  expect(ran()).toBe(0);

  await offer(handedOver());
  await offer(handedOver());
  expect([ran(), specs()]).toEqual([1, [{ ended: true }]]);
});

it('runs nothing if the maintenance has changed since it said "safe to power off", and looks again', async () => {
  const { offer, ran, patch } = setUp();
  patch.mockRejectedValueOnce(new ApiError(409, {}));
  await offer(handedOver());
  expect([ran(), patch.mock.calls[0]![2].metadata.resourceVersion]).toEqual([0, '7']);

  await offer(handedOver());
  expect(ran()).toBe(1);
});

it('gives the host back although the API server is away when the command returns', async () => {
  const { commands, offer, patch, specs } = setUp();
  patch
    .mockResolvedValueOnce({})
    .mockRejectedValueOnce(new Error('ECONNREFUSED'))
    .mockRejectedValueOnce(new ApiError(500, {}));
  await offer(handedOver());
  expect([commands.failure, specs().length]).toEqual([undefined, 3]);
});

it.each([
  [['false'], 'exited with 1'],
  [['sh', '-c', 'kill $$'], 'was ended by SIGTERM'],
  [['no-such-program'], 'could not start'],
])('pauses the rollout, and keeps the host, after %j', async (command, fault) => {
  const { commands, offer, specs } = setUp(command);
  await offer(handedOver());
  expect([commands.failure, specs()]).toEqual([expect.stringContaining(fault), [{ paused: true }]]);
});

it('knows its own claim, if the answer to making it was lost', async () => {
  const { offer, ran, patch } = setUp();
  patch.mockRejectedValueOnce(new Error('timeout')).mockRejectedValueOnce(new ApiError(409, {}));
  await offer(handedOver());
  const claimed = handedOver();
  claimed.metadata.annotations = patch.mock.calls[0]![2].metadata.annotations;
  await offer(claimed);
  expect(ran()).toBe(1);
});

it('says that the command succeeded, if that cannot be recorded', async () => {
  const { commands, offer, patch } = setUp();
  patch.mockResolvedValueOnce({}).mockRejectedValueOnce(new ApiError(401, {}));
  await offer(handedOver());
  await expect(commands.finish()).rejects.toThrow(/succeeded for host-1.*Log in again.*Run: end host\/host-1$/);
});

it("repeats none of the command's arguments", async () => {
  const { commands, offer, shown } = setUp(['false', '-P', 'hunter2']);
  await offer(handedOver());
  expect([commands.failure, ...shown].join()).toMatch(/rollout fw -- false ARGUMENTS\.\.\.,Running false for host-1$/);
});
