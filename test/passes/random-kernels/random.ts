/** A seeded source of choices (SplitMix32). */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x2c1b3c6d);
  }

  word(): number {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  }

  below(count: number): number {
    return this.word() % count;
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + this.below(most - least + 1);
  }

  chance(probability: number): boolean {
    return this.word() < probability * 2 ** 32;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  oneOf(words: string): string {
    return this.pick(words.split(' '));
  }

  /** Calls one of the choices. A weight of 0 or `false` rules its choice out. */
  weighted<T>(choices: readonly (readonly [weight: number | false, make: () => T])[]): T {
    let left = this.below(choices.reduce((sum, [weight]) => sum + Number(weight), 0));
    for (const [weight, make] of choices) if ((left -= Number(weight)) < 0) return make();
    throw new Error('nothing can be chosen');
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.flatMap(() => left.splice(this.below(left.length), 1));
  }
}
