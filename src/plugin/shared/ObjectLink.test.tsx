import { screen } from '@testing-library/react';
import { MaintenancePolicies } from '../../api/ours/maintenance';
import { render } from '../testing/sdk';
import { ObjectLink } from './ObjectLink';

test.each([undefined, 'yaml'])('a link has the style that keeps a short name on one line, with tab %s', (tab) => {
  render(<ObjectLink resource={MaintenancePolicies} to={{ namespace: 'clusters', name: 'tenant-b' }} tab={tab} />);
  expect(screen.getByText('tenant-b').closest('span').className).toBe('guest-drain-link');
});
