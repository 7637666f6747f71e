import { act, screen } from '@testing-library/react';
import { controller } from '../testing/fixtures';
import { cluster, render } from '../testing/sdk';
import { ControllerAlert } from './ControllerAlert';

const renew = (skewMs = 0) => cluster.put(...controller(Date.now() + skewMs));
const pass = (ms) => act(() => vi.advanceTimersByTime(ms));

beforeEach(() => {
  vi.useFakeTimers();
  cluster.put(controller()[0]);
  render(<ControllerAlert />);
});
afterEach(() => vi.useRealTimers());

test('silence raises the warning, and a renewal clears it', () => {
  renew();
  pass(29_000);
  expect(screen.queryByRole('alert')).toBeNull();
  pass(2000);
  expect(screen.getByRole('alert').textContent).toContain('Check its pods in namespace ops');
  renew();
  expect(screen.queryByRole('alert')).toBeNull();
});

test('a controller that never started is reported', () => {
  pass(7000);
  expect(screen.getByRole('alert').textContent).toContain('not responding');
});

test.each([-3_600_000, 3_600_000])("a browser's clock that is off by %i ms raises no warning", (skewMs) => {
  for (let renewals = 0; renewals < 30; renewals++) {
    renew(skewMs);
    pass(2000);
    expect(screen.queryByRole('alert')).toBeNull();
  }
});
