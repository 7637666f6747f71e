import { createLogUpdate } from 'log-update';
import { isTable, plainOf, type Screen, type Terminal } from './terminal';

const linesOf = (screen: Screen): string[] =>
  screen
    .flatMap((part) =>
      isTable(part) ? part.rows.map((row) => row.map(plainOf).filter(Boolean).join('  ')) : plainOf(part),
    )
    .filter(Boolean);

/** A screen that changes. A terminal sees it redrawn in place; a pipe or a file gets a dated line for each change. */
export class LiveScreen {
  private readonly redraw: ReturnType<typeof createLogUpdate>;
  private printed = new Set<string>();

  constructor(private readonly terminal: Terminal) {
    this.redraw = createLogUpdate(terminal.stream, { showCursor: true });
  }

  /** `isShared` says that another program is writing to the terminal too, whose output a redraw would wipe out. */
  update(screen: Screen, isShared = false): void {
    const lines = linesOf(screen);
    if (this.terminal.isLive && !isShared) {
      this.redraw(this.fitted(screen));
    } else {
      this.keep();
      const time = new Date().toISOString().replace(/\.\d+/, '');
      this.terminal.show(...lines.filter((line) => !this.printed.has(line)).map((line) => `${time} ${line}`));
    }
    this.printed = new Set(lines);
  }

  /** Leaves the present frame where it is. The next is drawn below it. */
  keep(): void {
    this.redraw.done();
  }

  /** Lines that have scrolled out of the window cannot be redrawn. */
  private fitted(screen: Screen): string {
    const room = (this.terminal.stream.rows || 24) - 2;
    const lines = this.terminal.render(screen);
    const more = lines.length > room ? [`... and ${lines.length - room} more lines`] : [];
    return [...lines.slice(0, room), ...more].join('\n');
  }
}
