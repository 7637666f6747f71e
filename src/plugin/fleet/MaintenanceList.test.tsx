import { screen } from '@testing-library/react';
import user from '@testing-library/user-event';
import { budgetBlocker, guestMaintenance } from '../testing/fixtures';
import { cluster, render } from '../testing/sdk';
import { MaintenanceList } from './MaintenanceList';

const column = (title) => [...document.querySelectorAll(`td[data-label="${title}"]`)].map((cell) => cell.textContent);

beforeEach(() => {
  const statusOf = (n) => {
    if (n === 1700) return { phase: 'Draining', blockers: [budgetBlocker] };
    return { phase: n === 900 ? 'Moving' : 'Succeeded' };
  };
  cluster.put(
    ...Array.from({ length: 2400 }, (_, n) =>
      guestMaintenance(statusOf(n), { virtualMachineName: `vm-${n}` }, `gm-${n}`),
    ),
    guestMaintenance({ phase: 'Planned' }, { dryRun: true }),
  );
  render(<MaintenanceList query={{}} />);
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
