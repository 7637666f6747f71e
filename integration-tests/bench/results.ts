export interface Result {
  name: string;
  unit: string;
  value: number;
  /** What `value` is the median or percentile of. */
  samples?: number[];
  /** What it is compared with, in the same unit. */
  baseline?: { name: string; value: number; samples?: number[] };
  ratio?: number;
  /** The least that the simulated workload allows. */
  floor?: number;
  /** The most that `ratio` may be where there is one, else `value`. Absent from a figure that is only for comparison. */
  target?: number;
  met: boolean;
}

export const percentile = (samples: number[], share: number): number =>
  samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1] ?? NaN;

const median = (samples: number[]): number => percentile(samples, 0.5);

export const figure = (name: string, value: number, unit: string, target?: number, samples?: number[]): Result => ({
  name,
  unit,
  value,
  samples,
  target,
  met: value <= (target ?? Infinity),
});

export function comparison(
  name: string,
  ours: number[],
  other: string,
  theirs: number[],
  target: number | undefined,
  unit = 's',
): Result {
  const [value, baseline] = [median(ours), { name: other, value: median(theirs), samples: theirs }];
  const ratio = value / baseline.value;
  return { name, unit, value, samples: ours, baseline, ratio, target, met: ratio <= (target ?? Infinity) };
}

const round = (value: number): number => Number(value.toPrecision(3));

export function describe({ name, unit, value, baseline, ratio, floor, target, met }: Result): string {
  const parts = [
    `${round(value)} ${unit}`,
    baseline && ratio !== undefined && `${round(ratio)} x ${baseline.name} (${round(baseline.value)} ${unit})`,
    floor && `floor ${floor} ${unit}`,
    target !== undefined && `target ${target} ${baseline ? 'x' : unit}`,
  ];
  return `${target === undefined ? '    ' : met ? 'met ' : 'MISS'}  ${name}: ${parts.filter(Boolean).join(', ')}`;
}
