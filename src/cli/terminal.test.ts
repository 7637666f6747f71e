import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LiveScreen } from './live';
import { render, Terminal, toned } from './terminal';

it('lines tables up as kubectl does', () => {
  expect(render([{ head: ['VM', 'PHASE'], rows: [['worker-a1', toned('bad', 'Failed')]] }], false)).toEqual([
    'VM          PHASE',
    'worker-a1   Failed',
  ]);
});

it("lets no text of a user's steer the terminal, or pass for a line of its own", () => {
  const text = fc.string({ unit: fc.constantFrom(...'\x1b\x9b\x07\r\n\b\u2028\u202e[2Ja ') });
  fc.assert(
    fc.property(text, (typed) => {
      const lines = render([typed, toned('bad', typed), { rows: [['x', typed]] }], false);
      expect(lines).toHaveLength(3);
      expect(lines.join('')).toMatch(/^[[2Jax ]*$/);
    }),
  );
});

function attach(stream: object) {
  let written = '';
  const terminal = Object.assign(new Terminal(), { stream: { write: (text) => (written += text), ...stream } });
  return { live: new LiveScreen(terminal), written: () => written };
}

const frame = (phase: string) => [
  'Host host-1',
  {
    head: ['VM', 'PHASE'],
    rows: [
      ['w1', 'Held'],
      ['w2', toned('busy', phase)],
    ],
  },
];

it('gives a pipe one dated line for each change', () => {
  const { live, written } = attach({ isTTY: false });
  for (const phase of ['Queued', 'Queued', 'Draining']) live.update(frame(phase));
  expect(written().replace(/^\d{4}-\S+Z /gm, '')).toBe('Host host-1\nw1  Held\nw2  Queued\nw2  Draining\n');
});

it('redraws a terminal in place, within its height, and in colour only if that is wanted', () => {
  const draw = (hasColors: boolean, rows: number) => {
    const { live, written } = attach({ isTTY: true, hasColors: () => hasColors, rows, columns: 80 });
    for (const phase of ['Queued', 'Draining']) live.update(frame(phase));
    return written();
  };
  expect(draw(true, 24)).toContain('\x1b[36mDraining');
  expect(draw(false, 24)).toContain('\x1b[2K');
  expect(draw(false, 24)).not.toContain('\x1b[36m');
  expect(draw(false, 4)).toContain('and 2 more lines');
});
