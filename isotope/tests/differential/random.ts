// A small seeded generator of random choices: a seed gives the same case on every machine.
import { createHash } from "node:crypto";

export class Random {
  private drawn = 0;

  constructor(private readonly seed: number) {}

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    const bits = createHash("sha256").update(`${this.seed}/${this.drawn++}`).digest().readUInt32LE();
    return least + (bits % (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.between(0, 999) < probability * 1000;
  }

  pick<T>(choices: readonly T[]): T {
    const choice = choices[this.between(0, choices.length - 1)];
    if (choice === undefined) throw new Error("nothing to pick from");
    return choice;
  }

  /** From `least` to `most` different choices, if there are that many. */
  some<T>(choices: readonly T[], least: number, most: number): T[] {
    const shuffled = choices.map((choice) => ({ choice, place: this.between(0, 1 << 30) }));
    shuffled.sort((a, b) => a.place - b.place);
    return shuffled.slice(0, this.between(least, most)).map(({ choice }) => choice);
  }

  repeat<T>(least: number, most: number, make: () => T): T[] {
    return Array.from({ length: this.between(least, most) }, make);
  }
}

/** Moves a few lines further down. */
export function withLateLines(lines: string[], random: Random): string[] {
  return lines
    .map((line, i) => ({ line, place: i + (random.chance(0.2) ? random.between(1, 15) : 0) }))
    .sort((a, b) => a.place - b.place)
    .map(({ line }) => line);
}
