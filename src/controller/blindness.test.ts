import { expect, it, onTestFinished, vi } from 'vitest';
import { emptyFleet } from '../core/testing/objects';
import { stopWhenBlind } from './blindness';

it('stops a replica that has been without a watch for a minute, and not for shorter spells', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [fleet, stop] = [emptyFleet(), new AbortController()];
  stopWhenBlind(fleet, stop);

  for (const failing of [true, false, true]) {
    fleet.vmis.failingSince = failing ? performance.now() : Infinity;
    vi.advanceTimersByTime(59_000);
    expect(stop.signal.aborted).toBe(false);
  }
  vi.advanceTimersByTime(2000);
  expect(stop.signal.reason.message).toBe('it could not watch virtualmachineinstances for a minute');
});
