import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { screen, waitFor } from '@testing-library/react';
import user from '@testing-library/user-event';
import { HostMaintenances } from '../../../api/ours/maintenance';
import { hostMaintenance } from '../../testing/fixtures';
import { cluster, httpError, k8sDelete, k8sGet, k8sPatch, render } from '../../testing/sdk';
import { useSubject } from '../cluster/useSubject';
import { useNavigate } from '../router';
import { FormDialog } from './FormDialog';

function Dialog({ record, closeOverlay }) {
  const subject = useSubject(HostMaintenances, record, {
    facts: ({ status }) => status.phase,
    whyOver: ({ status }) => (status.finishedAt ? 'It has finished' : undefined),
  });
  return (
    <FormDialog
      title="End?"
      submitLabel="End"
      subject={subject}
      onSubmit={() => subject.setSpec('ended', true)}
      closeOverlay={closeOverlay}
    >
      It is {subject.object.status.phase}
    </FormDialog>
  );
}

function Page({ record }) {
  const launch = useOverlay();
  const navigate = useNavigate();
  return (
    <>
      <button onClick={() => launch(Dialog, { record })}>Open</button>
      <button onClick={() => navigate('/elsewhere')}>Leave</button>
    </>
  );
}

let record;
const changed = ({ metadata, status }) => ({
  ...record,
  metadata: { ...record.metadata, ...metadata },
  status: { ...record.status, ...status },
});
const submit = () => screen.getByText('End').closest('button');
const versionsWritten = () => k8sPatch.mock.calls.map(([{ data }]) => data[0].value);
const closed = () => waitFor(() => expect(screen.queryByRole('dialog')).toBeNull());

beforeEach(async () => {
  record = cluster.put(hostMaintenance({ phase: 'Draining' }));
  render(<Page record={record} />);
  await user.click(screen.getByText('Open'));
});

test.each([
  ['spec', { metadata: { generation: 2 } }],
  ['fact', { status: { phase: 'Succeeded' } }],
])('a changed %s must be accepted, and the write then names the new version', async (_what, change) => {
  const { metadata, status } = cluster.put(changed(change));
  screen.getByText(`It is ${status.phase}`);
  screen.getByText('This changed while the dialog was open');
  expect(submit().disabled).toBe(true);
  await user.click(screen.getByText('I have checked'));
  await user.click(submit());
  expect(versionsWritten()).toEqual([metadata.resourceVersion]);
});

test.each([
  ['It has finished', () => cluster.put(changed({ status: { finishedAt: 'now' } }))],
  ['firmware has been deleted', () => k8sDelete({ resource: record })],
  ['firmware has been deleted', () => cluster.put(changed({ metadata: { uid: 'namesake' } }))],
])('says "%s", and promises nothing more (%#)', async (text, happen) => {
  await happen();
  screen.getByText(text);
  expect(screen.queryByText(/It is/)).toBeNull();
  expect(submit().disabled).toBe(true);
});

test('a status that only ticked on troubles nobody', async () => {
  cluster.put(changed({ status: { message: 'seen' } }));
  k8sPatch.mockRejectedValueOnce(httpError(409, 'modified'));
  k8sGet.mockResolvedValueOnce(changed({ metadata: { resourceVersion: 'newest' }, status: { message: 'unseen' } }));
  await user.click(submit());
  await closed();
  expect(versionsWritten().at(-1)).toBe('newest');
});

test.each([{ metadata: { generation: 2 } }, { status: { phase: 'Succeeded' } }, { status: { finishedAt: 'now' } }])(
  'a change that the watch has not brought yet stops the write: %j',
  async (change) => {
    k8sPatch.mockRejectedValueOnce(httpError(409, 'modified'));
    k8sGet.mockResolvedValueOnce(changed(change));
    await user.click(submit());
    await screen.findByText(/so nothing was done/);
    expect(versionsWritten()).toEqual([record.metadata.resourceVersion]);
  },
);

test('leaving the page closes the dialog', async () => {
  await user.click(screen.getByText('Leave'));
  await closed();
});
