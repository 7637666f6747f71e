import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDelay } from './faults';

describe('parseDelay', () => {
  it.each([
    ['8s', 8000],
    [' 1M 30S ', 90_000],
    ['500ms', 500],
    ['0.5s', 500],
    ['0', 0],
    ['Never', Infinity],
  ])('reads %j', (text, ms) => expect(parseDelay(text)).toBe(ms));

  it.each(['', '8', 'soon', '-1s', '1s!'])('refuses %j by name', (text) => {
    expect(() => parseDelay(text)).toThrow(`"${text}" is not a delay`);
  });

  it('adds up its parts', () => {
    fc.assert(
      fc.property(fc.nat(99), fc.nat(99), fc.nat(999), (minutes, seconds, ms) => {
        expect(parseDelay(`${minutes}m${seconds}s${ms}ms`)).toBe((minutes * 60 + seconds) * 1000 + ms);
      }),
    );
  });
});
