import { screen } from '@testing-library/react';
import user from '@testing-library/user-event';
import { Link, useLocation, useNavigate } from '../shared/router';
import { budgetBlocker, guestMaintenance } from '../testing/fixtures';
import { cluster, render } from '../testing/sdk';
import { MaintenanceList } from './MaintenanceList';

const column = (title) => [...document.querySelectorAll(`td[data-label="${title}"]`)].map((cell) => cell.textContent);

function Page() {
  const { pathname } = useLocation();
  const navigate = useNavigate();
  if (pathname !== '/') return <button onClick={() => navigate(-1)}>Back</button>;
  return (
    <>
      <Link to="/elsewhere">Leave</Link>
      <MaintenanceList query={{}} />
    </>
  );
}

beforeEach(() => {
  const statusOf = (n) => {
    if (n === 1700) return { phase: 'Draining', blockers: [budgetBlocker] };
    if (n === 30 || n === 200) return { phase: 'Succeeded', forced: { source: 'Person', by: `user-${n}` } };
    return { phase: n === 900 ? 'Moving' : 'Succeeded' };
  };
  cluster.put(
    ...Array.from({ length: 2400 }, (_, n) =>
      guestMaintenance(statusOf(n), { virtualMachineName: `vm-${n}` }, `gm-${n}`),
    ),
    guestMaintenance({ phase: 'Planned' }, { dryRun: true }),
  );
  render(<Page />);
});

test('of 2,400 records one page is drawn: blocked first, then active, and no previews', () => {
  expect(column('Host or VM')).toHaveLength(20);
  expect(column('Host or VM').slice(0, 3)).toEqual(['vm-1700', 'vm-900', 'vm-0']);
  expect(document.body.textContent).toContain('1 - 20 of 2400');
});

test('sorting is by number, and filtering from a later page still finds its rows', async () => {
  await user.click(screen.getByText('Host or VM'));
  await user.click(screen.getByLabelText('Next page'));
  expect(column('Host or VM').slice(0, 2)).toEqual(['vm-20', 'vm-21']);

  await user.click(screen.getByPlaceholderText(/Filter by/));
  await user.paste(' TENANT-A  vm-2399');
  expect(column('Host or VM')).toEqual(['vm-2399']);
});

test('forced records can be found, and their order outlives Back and is that of the download', async () => {
  await user.click(screen.getByText('Forced', { selector: 'button *' }));
  await user.click(screen.getByText('Host or VM'));
  await user.click(screen.getByText('Host or VM'));
  await user.click(screen.getByPlaceholderText(/Filter by/));
  await user.paste('user-');
  await user.click(screen.getByText('Leave'));
  await user.click(screen.getByText('Back'));
  expect(column('Host or VM')).toEqual(['vm-200', 'vm-30']);
  expect(screen.getByPlaceholderText(/Filter by/).value).toBe('user-');

  vi.spyOn(URL, 'createObjectURL').mockReturnValue('#');
  const file = vi.spyOn(globalThis, 'File');
  await user.click(screen.getByText('Download'));
  await user.click(screen.getByText('JSON'));
  const { items } = JSON.parse(file.mock.lastCall[0].join(''));
  expect(items.map(({ metadata }) => metadata.name)).toEqual(['gm-200', 'gm-30']);
});
