import { screen, waitFor } from '@testing-library/react';
import { expect, test } from 'vitest';
import { cluster, k8sDelete, k8sPatch } from '../../testing/sdk';
import {
  button,
  chooseAction,
  created,
  dialog,
  dryRuns,
  fill,
  GiB,
  openTab,
  PATIENTLY,
  press,
  putMixedTenant,
  user,
} from '../testing/site';

const size = (cpu, memory) => ({ cpu, memory: memory * GiB, gpus: 0 });
const since = '2026-03-01T11:00:00Z';
const trainer = { namespace: 'ml', name: 'trainer' };

const PLAN = {
  phase: 'Planned',
  departures: [{ machine: 'metal-m1', node: 'metal-1', stage: 'Waiting', pods: 7 }],
  capacity: { removed: size(32, 128), requested: size(1.5, 3), added: size(4, 16), matchingAddNodes: 8 },
};
const STRANDING = {
  cannotFollow: [{ ...trainer, obstacle: 'Gpu', stranded: true }],
  blockers: [
    { reason: 'PodsStranded', object: { kind: 'Pod', ...trainer, inTenant: true }, selfResolving: false, since },
  ],
};

async function answer(spec, status) {
  await waitFor(() => expect(dryRuns('NodePoolMove')).toMatchObject([{ spec }]), PATIENTLY);
  cluster.put({ ...dryRuns('NodePoolMove')[0], status });
}

const dryRunsAreGone = () => waitFor(() => expect(dryRuns('NodePoolMove')).toEqual([]), PATIENTLY);

const putMove = (spec, status) =>
  cluster.put({
    kind: 'NodePoolMove',
    metadata: { namespace: 'clusters', name: 'shift', uid: 'shift' },
    spec: { from: 'metal', to: 'vms', nodes: 1, ...spec },
    status: { tenant: 'shop', ...status },
  });

test('a move starts only from a plan for the input as it stands, with consent to strand pods', async () => {
  putMixedTenant();
  openTab();
  await press('Move capacity');
  await answer({ from: 'metal', to: 'vms', nodes: 1 }, { phase: 'Planned', blockers: [] });
  expect(button('Start move').disabled).toBe(true);

  await answer({ addNodes: 1 }, PLAN);
  dialog().getByText('−112 GiB');
  expect(button('Start move').disabled).toBe(false);
  await answer({ addNodes: 1 }, { ...PLAN, conditions: [{ type: 'Blocked', status: 'Unknown' }] });
  expect(button('Start move').disabled).toBe(true);
  await answer({ addNodes: 1 }, PLAN);
  await press('Add 8 to match the CPU and memory');
  expect(button('Start move').disabled).toBe(true);

  await answer({ addNodes: 8 }, { ...PLAN, ...STRANDING });
  dialog().getByText('Needs a GPU that the target lacks');
  expect(button('Start move').disabled).toBe(true);
  await user.click(dialog().getByLabelText('Move even if pods are stranded'));
  await answer({ allowStrandedPods: true }, PLAN);
  await press('Start move');
  expect(created().map(({ spec }) => spec)).toEqual([
    { from: 'metal', to: 'vms', nodes: 1, addNodes: 8, targetTimeout: '1h', allowStrandedPods: true },
  ]);
  await dryRunsAreGone();
});

test('the source cannot lose more nodes than it has, a time may be in words, and closing leaves no dry run', async () => {
  putMixedTenant();
  openTab();
  await chooseAction('vms', 'Move capacity');
  await fill('Nodes to remove', '2');
  dialog().getByText('Enter a whole number from 1 to 1.');
  expect(dialog().getByLabelText<HTMLInputElement>('Nodes to remove').value).toBe('2');
  await fill('Nodes to remove', '1');
  await fill('Time to wait for the target', '90 minutes');
  await answer({ from: 'vms', to: 'metal', targetTimeout: '90m' }, PLAN);
  await user.keyboard('{Escape}');
  await dryRunsAreGone();
  expect(created()).toEqual([]);
});

test('a running move shows its step, can be paused and cancelled, and keeps its pools from being scaled', async () => {
  putMixedTenant();
  const blockers = [{ reason: 'TargetNotReady', detail: '1/2', selfResolving: true, since }];
  putMove({}, { ...PLAN, phase: 'Growing', target: { ready: 1, wanted: 2 }, blockers });
  openTab();
  screen.getByLabelText('Add nodes to vms: In progress');
  screen.getByText("Waiting for the target's nodes");
  await chooseAction('vms', 'Scale');
  expect(document.querySelector('[role=dialog]')).toBeNull();

  await press('Pause');
  expect(k8sPatch.mock.lastCall![0].data[1]).toEqual({ op: 'add', path: '/spec/paused', value: true });
  putMove({ paused: true }, { phase: 'Growing', blockers: [{ reason: 'Paused', selfResolving: false, since }] });
  screen.getByLabelText('Add nodes to vms: Paused');

  await press('Cancel move');
  expect(k8sPatch).toHaveBeenCalledTimes(1);
  await press('Cancel move');
  expect(k8sPatch.mock.lastCall![0].data[1]).toEqual({ op: 'add', path: '/spec/ended', value: true });
  expect(k8sDelete).not.toHaveBeenCalled();
  putMove({ ended: true }, { phase: 'Growing' });
  screen.getByText('Cancelling');
  expect(screen.queryByText('Cancel move')).toBeNull();
});

test('a move that would strand pods goes on only after they have been shown', async () => {
  putMixedTenant();
  putMove({}, { phase: 'Pending', ...STRANDING });
  openTab();
  screen.getByLabelText('Check: Needs action');
  await press('Move anyway');
  dialog().getByText('ml/trainer');
  putMove({}, { phase: 'Pending', ...STRANDING, cannotFollow: [{ ...STRANDING.cannotFollow[0], name: 'newcomer' }] });
  dialog().getByText('ml/newcomer');
  expect(dialog().getByText('Move anyway').closest('button')!.disabled).toBe(true);
  await press('I have checked');
  expect(k8sPatch).not.toHaveBeenCalled();
  await press('Move anyway');
  expect(k8sPatch.mock.lastCall![0].data[1]).toEqual({ op: 'add', path: '/spec/allowStrandedPods', value: true });
});

test('a failed move stays on record with its cause', () => {
  putMixedTenant();
  putMove({}, { phase: 'Failed', outcome: 'TargetTimedOut', finishedAt: since });
  openTab();
  expect(screen.getByText('shift').closest('tr')!.textContent).toMatch(/Failed.*the source was not touched/);
  expect(screen.queryByText('Cancel move')).toBeNull();
});

test('Cancel move writes nothing to a move that finished while its dialog was open', async () => {
  putMixedTenant();
  putMove({}, { ...PLAN, phase: 'Draining' });
  openTab();
  await press('Cancel move');
  putMove({}, { phase: 'Succeeded', outcome: 'Moved', finishedAt: since });
  dialog().getByText('The move has finished in the meantime.');
  await press('Cancel move');
  expect([k8sPatch.mock.calls, k8sDelete.mock.calls]).toEqual([[], []]);
});

test('a move can keep its nodes, and its preview names the servers', async () => {
  putMixedTenant();
  openTab();
  await chooseAction('vms', 'Move capacity');
  await user.click(await screen.findByLabelText('Keep the drained nodes until I release them', {}, PATIENTLY));
  await answer({ release: 'Manual' }, { ...PLAN, servers: { needed: 1, free: 2, names: ['rack-7', 'rack-8'] } });
  dialog().getByText('It takes any 1 of these servers');
  dialog().getByText('rack-7, rack-8');
  await press('Start move');
  expect(created()[0].spec.release).toBe('Manual');
});

test('kept nodes are released only after they have been named', async () => {
  putMixedTenant();
  putMove({ release: 'Manual' }, { phase: 'Held', departures: [{ ...PLAN.departures[0], stage: 'Drained' }] });
  openTab();
  screen.getByLabelText('Await release: In progress');
  await press('Release nodes');
  dialog().getByText('metal-1');
  await press('Release nodes');
  expect(k8sPatch.mock.lastCall![0].data[1]).toEqual({ op: 'add', path: '/spec/release', value: 'Immediately' });
});
