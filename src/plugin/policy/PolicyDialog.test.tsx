import { screen } from '@testing-library/react';
import user from '@testing-library/user-event';
import { tenant } from '../testing/fixtures';
import { cluster, k8sCreate, k8sPatch, lastPatch, render } from '../testing/sdk';
import { PolicyDialog } from './PolicyDialog';

test("a policy that someone else writes behind the dialog is pointed out, and keeps that person's settings", async () => {
  render(<PolicyDialog tenant={tenant} closeOverlay={() => undefined} />);
  await user.type(screen.getByLabelText('Unavailable nodes'), '2');
  cluster.put({ kind: 'MaintenancePolicy', metadata: tenant, spec: { protection: 'Observe' } });
  await user.click(screen.getByText('Save'));
  expect([k8sCreate.mock.calls, k8sPatch.mock.calls]).toEqual([[], []]);

  await user.click(screen.getByText('I have checked'));
  await user.click(screen.getByText('Save'));
  expect(lastPatch()).toEqual({ '/spec': { protection: 'Observe', maxUnavailable: 2 } });
});
