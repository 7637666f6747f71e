import { act } from '@testing-library/react';
import { useState } from 'react';
import { usePulseFlag } from '../flags';
import { MaintenanceList } from '../fleet/MaintenanceList';
import { RolloutProgress } from '../rollouts/RolloutProgress';
import { at, controller, host, hostMaintenance } from '../testing/fixtures';
import { cluster, render } from '../testing/sdk';
import HostTab from './HostTab';
import { isSafe } from './node-status';
import StatusSummary from './StatusSummary';

const record = hostMaintenance({
  phase: 'Succeeded',
  safeAt: at(9),
  conditions: [{ type: 'SafeToPowerOff', status: 'True' }],
});
const rollout = {
  metadata: { name: 'fw' },
  spec: {},
  status: { hosts: [{ name: 'host-1', phase: 'HandedOver', maintenance: 'firmware' }] },
};

/** As the console does with the extension that requires the flag. */
function NodeList() {
  const [isOn, setOn] = useState(false);
  usePulseFlag((_flag, value) => setOn(value));
  return isOn && isSafe(cluster.list('Node')[0], { hosts: { data: [record], loaded: true } }) && 'Safe to power off';
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe.each([
  ['the Node list', <NodeList />],
  [
    "the Node list's popover",
    <StatusSummary host="host-1" records={[{ ...record, metadata: { uid: 'one' } }]} rollouts={[]} />,
  ],
  ["the Node's tab", <HostTab obj={host} />],
  ['the fleet page', <MaintenanceList query={{}} />],
  ["a rollout's page", <RolloutProgress rollout={rollout} />],
])('%s', (_view, view) => {
  function show(renewedAt) {
    cluster.put(record, host, ...controller(renewedAt));
    const { container } = render(view);
    return () => container.textContent.includes('Safe to power off');
  }

  test('stops calling a host safe when the controller stops, and says so again when it is back', () => {
    const saysSafe = show(Date.now() - 10_000);
    expect(saysSafe()).toBe(true);
    act(() => vi.advanceTimersByTime(5000));
    expect(saysSafe()).toBe(false);
    cluster.put(...controller());
    expect(saysSafe()).toBe(true);
  });

  test.each([-60_000, 60_000])('waits for a renewal if the Lease is %i ms from now', (skewMs) => {
    const saysSafe = show(Date.now() + skewMs);
    expect(saysSafe()).toBe(false);
    cluster.put(...controller(Date.now() + skewMs + 2000));
    expect(saysSafe()).toBe(true);
  });

  test('does not call an uncordoned host safe', () => {
    const saysSafe = show();
    cluster.put({ ...host, spec: {} });
    expect(saysSafe()).toBe(false);
  });
});
