import { createHash } from 'node:crypto';

/** The same seed gives the same throws. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number) {
    return createHash('sha256').update(`${this.seed} ${this.throws++}`).digest().readUInt32BE() % limit;
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)]!;
  }

  /** Deals every name once before any comes again, so that a short run is varied too. */
  deck<Name extends string>(cards: Record<Name, unknown>) {
    let left: Name[] = [];
    return () => {
      if (left.length === 0) left = Object.keys(cards) as Name[];
      return left.splice(this.below(left.length), 1)[0]!;
    };
  }
}
