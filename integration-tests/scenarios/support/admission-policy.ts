import { onTestFinished } from 'vitest';
import type { TestCluster } from './cluster';

/** Enforces a ValidatingAdmissionPolicy until the test ends. The API server takes a moment to hear of it. */
export async function enforcePolicy(cluster: TestCluster, name: string, policy: object) {
  const specs = {
    ValidatingAdmissionPolicy: policy,
    ValidatingAdmissionPolicyBinding: { policyName: name, validationActions: ['Deny'] },
  };
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const items = Object.entries(specs).map(([kind, spec]) => ({ apiVersion, kind, metadata: { name }, spec }));
  await cluster.applyText({ apiVersion: 'v1', kind: 'List', items });
  onTestFinished(async () => {
    await cluster.kubectl('delete', Object.keys(specs).join(), name);
  });
}
