import { expect, it } from 'vitest';
import { emptyTenant, meta, node, pod } from '../../core/testing/objects';
import { ApiError } from '../../kube/errors';
import { StaleViewError } from '../../kube/staleness';
import { takeStep } from './steps';

function confirmEmpty(liveNode: object, livePods: object[]) {
  const tenant = emptyTenant();
  Object.assign(tenant.client, { get: async () => liveNode, list: async () => livePods });
  return takeStep({ do: 'ConfirmEmpty', guest: 'w1', isRegistered: true }, { tenant }, {});
}

it('the live look passes only a guest that is cordoned and has no pod left to evict', async () => {
  const cordoned = node('w1', { unschedulable: true });
  await expect(confirmEmpty(cordoned, [pod('shop/done', 'w1', { phase: 'Succeeded' })])).resolves.toBeUndefined();
  await expect(confirmEmpty(cordoned, [pod('shop/late', 'w1')])).rejects.toThrow(StaleViewError);
  await expect(confirmEmpty(node('w1'), [])).rejects.toThrow(StaleViewError);
});

it.each([
  [{ do: 'AskKubeVirt', vm: { metadata: meta('ns/w1') }, action: 'start' }, 409],
  [{ do: 'CreateMigration', name: 'm' }, 409],
  [{ do: 'DeleteInstance', vmi: { metadata: meta('ns/w1') } }, 429],
])("a refused $do reaches the driver with the server's answer", async (step, code) => {
  const refuse = () => Promise.reject(new ApiError(code, { message: 'the answer' }));
  const request = { metadata: meta('ns/m'), spec: {} };
  await expect(takeStep(step, { request }, { client: { request: refuse, delete: refuse } })).rejects.toThrow(
    'the answer',
  );
});
