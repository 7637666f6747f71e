import { explain } from '../errors';
import { type Screen, type Tone, toned } from '../terminal';

/** A note is for what someone has chosen, and so is no trouble. */
export type Verdict = 'OK' | 'Note' | 'Trouble' | 'Unknown';

export interface Result {
  verdict: Verdict;
  message: string;
  remedy?: string;
}

export interface Finding extends Result {
  /** "install", or a tenant's namespace and name. */
  subject: string;
  check: string;
}

export const ok = (message: string): Result => ({ verdict: 'OK', message });
export const note = (message: string, remedy?: string): Result => ({ verdict: 'Note', message, remedy });
export const trouble = (message: string, remedy?: string): Result => ({ verdict: 'Trouble', message, remedy });
export const unknown = (message: string, remedy?: string): Result => ({ verdict: 'Unknown', message, remedy });

export const isWell = ({ verdict }: Result): boolean => verdict === 'OK' || verdict === 'Note';

/** A check that could not be made has not passed. */
export const orUnknown = (checking: Promise<Result>): Promise<Result> =>
  checking.catch((error: unknown) => unknown(explain(error)));

const TONES: Record<Verdict, Tone> = { OK: 'good', Note: 'warning', Trouble: 'bad', Unknown: 'bad' };

export const findingsScreen = (title: string, findings: Finding[]): Screen => [
  toned('heading', title),
  {
    rows: findings.flatMap(({ verdict, check, message, remedy }) => [
      [toned(TONES[verdict], `  ${verdict.padEnd(7)}`), check.padEnd(12), message],
      ...(remedy ? [['', '', `Remedy: ${remedy}`]] : []),
    ]),
  },
];
