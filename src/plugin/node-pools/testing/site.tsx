import { screen, within } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { vi } from 'vitest';
import { POOL_UID_LABEL } from '../../../api/ours/pools';
import * as objects from '../../../core/pools/testing/objects';
import { cluster, k8sCreate, render } from '../../testing/sdk';
import NodePoolsTab from '../NodePoolsTab';
// The tab loads these lazily. Loading them here keeps that out of the first test's time.
import '../add/AddPoolWizard';
import '../move/MoveDialog';

// A walk through the wizard renders a great deal, which is slow on a busy machine.
vi.setConfig({ testTimeout: 300_000 });

export const GiB = 2 ** 30;
export const PATIENTLY = { timeout: 45_000 };
export const user = userEvent.setup({ delay: null, pointerEventsCheck: 0 });

export const nodePool = (name, type, spec = {}, status = {}) => ({
  ...objects.nodePool(name, type, { release: { image: 'registry.example/release:4.22.3-multi' }, ...spec }),
  kind: 'NodePool',
  status: { version: '4.22.3', ...status },
});

/** The HybridNodePool "vms", and its NodePool. */
export function vmPool(replicas, status = {}) {
  const hybrid = { ...objects.vmPool(), kind: 'HybridNodePool', status };
  const backed = nodePool('vms', 'Agent', { replicas });
  backed.metadata = { ...backed.metadata, uid: 'backed', labels: { [POOL_UID_LABEL]: hybrid.metadata.uid } };
  return [hybrid, backed];
}

const readyPool = (name, provider, count, capacity, place = (_index) => ({})) => ({
  name,
  provider,
  readyNodes: count,
  totalNodes: count,
  capacity: { cpu: capacity.cpu * count, memory: capacity.memory * count, gpus: capacity.gpus * count },
  nodes: Array.from({ length: count }, (_, index) => ({
    machine: `${name}-m${index}`,
    name: `${name}-${index}`,
    state: 'Ready',
    capacity,
    ...place(index),
  })),
});

export const report = (pools, hybrid = { provider: 'KubeVirt', enabled: true, namespaces: ['pool-vms'] }) => ({
  kind: 'NodePoolReport',
  metadata: objects.meta('shop', 'clusters'),
  status: { pools, hybrid },
});

/** An Agent tenant with two GPU servers and a VM. */
export function putMixedTenant() {
  cluster.put(
    nodePool('metal', 'Agent', { replicas: 2 }),
    ...vmPool(1),
    report([
      readyPool('metal', 'BareMetal', 2, { cpu: 32, memory: 128 * GiB, gpus: 1 }, (index) => ({
        server: { namespace: 'inventory', name: `agent-${index}`, hostname: `rack-${index}`, model: 'Acme R1' },
      })),
      readyPool('vms', 'KubeVirt', 1, { cpu: 4, memory: 16 * GiB, gpus: 0 }, () => ({
        vm: { namespace: 'pool-vms', name: 'vms-abc' },
        host: 'host-2',
      })),
    ]),
  );
}

export const openTab = (platform = 'Agent') => render(<NodePoolsTab obj={objects.tenant(platform)} />);

export const dialog = () => within(document.querySelector<HTMLElement>('[role=dialog]')!);
export const button = (label) => screen.getByText(label, { selector: 'button *' }).closest('button')!;
export const press = async (label) =>
  user.click((await screen.findAllByText(label, { selector: 'button *' }, PATIENTLY)).at(-1)!);

export async function fill(label, text) {
  const input = await screen.findByLabelText(
    new RegExp(`^${label}`),
    { selector: 'input:not([type=radio])' },
    PATIENTLY,
  );
  await user.clear(input);
  await user.paste(text);
}

export async function chooseAction(pool, action) {
  await user.click(screen.getByLabelText(`Actions for ${pool}`));
  await user.click(within(await screen.findByRole('menu', {}, PATIENTLY)).getByText(action));
}

export const dryRuns = (kind) => cluster.list(kind).filter(({ spec }) => spec.dryRun);

/** What was created for real, as it went over the wire. */
export const created = () =>
  k8sCreate.mock.calls.map(([{ data }]) => JSON.parse(JSON.stringify(data))).filter(({ spec }) => !spec.dryRun);
