import { renderHook, waitFor } from '@testing-library/react';
import { HostMaintenances } from '../../../api/ours/maintenance';
import { httpError, k8sCreate } from '../../testing/sdk';
import { useDryRun } from './useDryRun';

const preview = () => renderHook((nodeName) => useDryRun(HostMaintenances, { nodeName }), { initialProps: 'host-1' });
const asked = () => k8sCreate.mock.calls.map(([{ data }]) => data.spec.nodeName);

test('only the input at which typing pauses is sent', async () => {
  const { rerender } = preview();
  for (const typed of ['host-', 'host-2', 'host-23']) rerender(typed);
  await waitFor(() => expect(asked()).toEqual(['host-1', 'host-23']));
});

test('an old refusal is not shown again when the input returns to what it was', async () => {
  k8sCreate.mockRejectedValueOnce(httpError(500, 'etcd is away'));
  const { result, rerender } = preview();
  await waitFor(() => expect(result.current.error).toBe('etcd is away'));
  rerender('host-');
  rerender('host-1');
  expect(result.current).toEqual({});
  await waitFor(() => expect(asked()).toEqual(['host-1', 'host-1']));
});
