import fc from 'fast-check';
import { toCsv, toJson } from '../../core/records/export';
import { at, endedHost, guestMaintenance } from '../testing/fixtures';

const cellsOf = (csv) => [...csv.matchAll(/"((?:[^"]|"")*)"/g)].map(([, cell]) => cell.replaceAll('""', '"'));

test('no reason becomes a formula, or breaks out of its cell', () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@\t\r\n ",;a1(') });
  const cellsWith = (reason) => cellsOf(toCsv([guestMaintenance({ phase: 'Succeeded' }, { reason })]));
  fc.assert(
    fc.property(text, (typed) => {
      fc.pre(typed.trim() !== '');
      const cells = cellsWith(typed);
      expect(cells).toHaveLength(cellsWith('plain').length);
      expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell))).toEqual([]);
      expect(cells.map((cell) => cell.replace(/^'/, ''))).toContain(typed.trim());
    }),
  );
});

test("a host's row says who forced which VM, and who ended it", () => {
  expect(toCsv([endedHost])).toContain(`"Person","alice",,2,"worker-a1","bob","${at(80)}","${at(50)}"`);
});

test('JSON is the object itself, or a List of several', () => {
  const record = guestMaintenance({ phase: 'Succeeded' });
  expect(JSON.parse(toJson([{ ...record, metadata: { ...record.metadata, managedFields: [{}] } }]))).toEqual(record);
  expect(JSON.parse(toJson([record, record]))).toEqual({ apiVersion: 'v1', kind: 'List', items: [record, record] });
});
