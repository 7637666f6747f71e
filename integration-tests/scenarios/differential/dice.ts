import { Dice } from '../production/soak/dice';

/** The soak's dice, with the throws that generators of objects need. */
export class ObjectDice extends Dice {
  chance(percent: number) {
    return this.below(100) < percent;
  }

  maybe<T>(percent: number, make: () => T) {
    return this.chance(percent) ? make() : undefined;
  }

  some<T>(least: number, most: number, make: (index: number) => T) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }
}

/** Consecutive seeds from SEED on, as many as the named variable says. */
export function seeds(variable: string, usualCount: number) {
  const [first, count] = [['SEED', 1] as const, [variable, usualCount] as const].map(([name, fallback]) => {
    const text = process.env[name] || `${fallback}`;
    if (!/^\d+$/.test(text)) throw new Error(`${name} must be a whole number, not "${text}".`);
    return Number(text);
  });
  return Array.from({ length: count! }, (_, index) => first! + index);
}
