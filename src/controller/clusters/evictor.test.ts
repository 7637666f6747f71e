import { expect, test, vi } from 'vitest';
import { Pods } from '../../api/upstream/kubernetes';
import { pod } from '../../core/testing/objects';
import { Cache } from '../../kube/cache';
import type { Client } from '../../kube/client';
import { ApiError } from '../../kube/errors';
import { classify, Evictor } from './evictor';

test.each([
  [404, { message: 'not found' }, 'Accepted'],
  [409, { message: 'Precondition failed: UID in precondition: a, UID in object meta: b' }, 'Accepted'],
  [409, { message: 'the object has been modified' }, 'Refused'],
  [429, { message: 'Cannot evict pod', details: { causes: [{ reason: 'DisruptionBudget' }] } }, 'Budget'],
  [429, { message: 'Too many requests, please try again later.' }, 'Throttled'],
  [429, { message: 'admission webhook "x" denied the request: disruption budget' }, 'Refused'],
  [500, { message: 'This pod has more than one PodDisruptionBudget' }, 'Refused'],
])('%i %j counts as %s', (code, status, answer) => {
  expect(classify(new ApiError(code, status))).toBe(answer);
});

test("an eviction names the pod's UID, so that it cannot hit a successor of the same name", async () => {
  const request = vi.fn().mockResolvedValue({});
  const listed = pod('shop/db-0', 'worker');
  await new Evictor(new Cache({ request } as unknown as Client, Pods)).evict([{ pod: listed, basis: '1,' }]);
  expect(request).toHaveBeenCalledExactlyOnceWith(
    'POST',
    '/api/v1/namespaces/shop/pods/db-0/eviction',
    expect.objectContaining({ deleteOptions: { preconditions: { uid: listed.metadata.uid } } }),
  );
});
