import { createInterface } from 'node:readline';
import { styleText } from 'node:util';
import CliTable from 'cli-table3';
import wrapAnsi from 'wrap-ansi';
import { stringify } from 'yaml';

export type Tone = 'good' | 'busy' | 'warning' | 'bad' | 'quiet' | 'heading';
export type Text = string | { text: string; tone?: Tone };
export interface Table {
  head?: string[];
  rows: Text[][];
}
/** What a command shows: a line for each text, and tables. */
export type Screen = (Text | Table)[];

export type Format = 'table' | 'csv' | 'json' | 'yaml';

const STYLES = { good: 'green', busy: 'cyan', warning: 'yellow', bad: 'red', quiet: 'dim', heading: 'bold' } as const;

/** No borders, and three spaces between columns, as kubectl has it. */
const BORDERLESS = Object.fromEntries(
  ['top', 'bottom', 'left', 'right', 'mid']
    .flatMap((side) => [side, `${side}-left`, `${side}-mid`, `${side}-right`])
    .map((part) => [part, '']),
);

export const toned = (tone: Tone | undefined, text: string): Text => ({ text, tone });

export const isTable = (part: Text | Table): part is Table => typeof part === 'object' && 'rows' in part;

/** Users and tenants write some of this text, and a terminal obeys control characters. */
export const plainOf = (text: Text): string =>
  (typeof text === 'string' ? text : text.text).replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ');

export function render(screen: Screen, hasColors: boolean): string[] {
  const paint = (text: Text): string =>
    hasColors && typeof text === 'object' && text.tone
      ? styleText(STYLES[text.tone], plainOf(text), { validateStream: false })
      : plainOf(text);
  return screen.flatMap((part) => {
    if (!isTable(part)) return paint(part);
    if (part.rows.length === 0) return [];
    const table = new CliTable({
      chars: { ...BORDERLESS, middle: '   ' },
      style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
    });
    const head = part.head ? [part.head.map((title) => toned('quiet', title))] : [];
    for (const row of [...head, ...part.rows]) table.push(row.map(paint));
    return table
      .toString()
      .split('\n')
      .map((line) => line.trimEnd());
  });
}

export class Terminal {
  /** Where text for people goes. It makes way when standard output is for a program. */
  readonly stream: NodeJS.WriteStream;

  constructor(readonly format: Format = 'table') {
    this.stream = this.isForPrograms ? process.stderr : process.stdout;
  }

  get isForPrograms(): boolean {
    return this.format !== 'table';
  }

  get isLive(): boolean {
    return this.stream.isTTY && process.env.TERM !== 'dumb';
  }

  render(screen: Screen): string[] {
    const { isTTY, columns } = this.stream;
    const lines = render(screen, isTTY && this.stream.hasColors());
    // A terminal would break a long line in the middle of a word.
    return isTTY && columns
      ? lines.flatMap((line) => wrapAnsi(line, columns, { hard: true, trim: false }).split('\n'))
      : lines;
  }

  show(...screen: Screen): void {
    this.stream.write(
      this.render(screen)
        .map((line) => `${line}\n`)
        .join(''),
    );
  }

  /** Prints the value under `-o json` or `-o yaml`, and else nothing. */
  emit(value: object): void {
    if (this.format === 'json') process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
    if (this.format === 'yaml') process.stdout.write(stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }));
  }

  /** Throws unless the answer is yes, so that a script never goes on after a no. */
  async confirm(question: string, signal: AbortSignal): Promise<void> {
    process.stderr.write(`${plainOf(question)} [y/N] `);
    for await (const answer of createInterface({ input: process.stdin, signal })) {
      if (!process.stdin.isTTY) process.stderr.write('\n');
      if (/^y(es)?$/i.test(answer.trim())) return;
      throw new Error('The answer was not yes, so nothing was changed.');
    }
    process.stderr.write('\n');
    signal.throwIfAborted();
    throw new Error('Nobody answered, so nothing was changed. Pass --yes to go ahead without the question.');
  }
}
