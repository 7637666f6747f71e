import { stringify } from 'csv-stringify/browser/esm/sync';

export type CsvRow = Record<string, string | number | undefined>;

/** Users write some of these cells, and a spreadsheet runs one that starts like a formula, even after spaces. */
export const formatCsv = (rows: CsvRow[]): string =>
  stringify(rows, {
    header: true,
    bom: true,
    quoted_string: true,
    escape_formulas: true,
    cast: { string: (text) => text.trim() },
  });
