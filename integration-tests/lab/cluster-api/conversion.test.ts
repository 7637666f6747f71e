import { describe, expect, it } from 'vitest';
import { convert } from './conversion';
import { parseVersions } from './serving';

const [older, newer] = [[{ type: 'NodeHealthy', status: 'True' }], [{ type: 'NodeReady', status: 'True' }]];
const metadata = { namespace: 'clusters-a', name: 'm1' };
const infrastructure = { kind: 'KubevirtMachine', name: 'w1' };
const v1beta1 = {
  apiVersion: 'cluster.x-k8s.io/v1beta1',
  metadata,
  spec: {
    infrastructureRef: {
      ...infrastructure,
      apiVersion: 'infrastructure.cluster.x-k8s.io/v1alpha1',
      namespace: 'clusters-a',
    },
  },
  status: {
    nodeRef: { apiVersion: 'v1', kind: 'Node', name: 'w1' },
    infrastructureReady: true,
    failureReason: 'UpdateError',
    conditions: older,
    v1beta2: { conditions: newer },
  },
};
const v1beta2 = {
  apiVersion: 'cluster.x-k8s.io/v1beta2',
  metadata,
  spec: { infrastructureRef: { ...infrastructure, apiGroup: 'infrastructure.cluster.x-k8s.io' } },
  status: {
    nodeRef: { name: 'w1' },
    initialization: { infrastructureProvisioned: true },
    conditions: newer,
    deprecated: { v1beta1: { failureReason: 'UpdateError', conditions: older } },
  },
};

describe("Cluster API's versions", () => {
  it('convert into each other', () => {
    expect(convert(v1beta1, 'v1beta2')).toEqual(v1beta2);
    expect(convert(v1beta2, 'v1beta1')).toEqual(v1beta1);
  });

  it("keep a merge patch's removals, and add nothing to it", () => {
    expect(convert({ status: { failureReason: null } }, 'v1beta2')).toEqual({
      status: { deprecated: { v1beta1: { failureReason: null } } },
    });
  });

  it('are read from a list', () => {
    expect(parseVersions('v1beta2, V1beta1')).toEqual(['v1beta2', 'v1beta1']);
    for (const text of ['', 'v1', 'v1beta1,v1beta1']) expect(() => parseVersions(text)).toThrow('Give v1beta1');
  });
});
