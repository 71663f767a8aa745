// Follows a plan as one rank's host would.
import { hostOperations } from './arithmetic';
import { isName, type Operand, type Step } from './steps';

export class HostRun {
  constructor(private readonly values: Map<string, bigint>) {}

  valueOf(operand: Operand): bigint {
    return isName(operand) ? (this.values.get(operand) ?? 0n) : BigInt(operand);
  }

  /** Gives each step as it is reached, and a loop on each trip. Throws `RangeError` where the arithmetic is undefined. */
  *follow(steps: readonly Step[]): Generator<Step, void> {
    for (const step of steps) {
      yield step;
      if (step.step === 'if') yield* this.follow(this.valueOf(step.condition) ? step.then : step.else);
      else if (step.step === 'let') {
        const { compute, isUnsigned } = hostOperations[step.op];
        const [a = 0n, b = 0n, c = 0n] = this.read(step.operands, isUnsigned, step.operandBits);
        this.values.set(step.name, BigInt.asIntN(step.bits, BigInt(compute(a, b, c))));
      } else if (step.step === 'for') {
        const [from = 0n, to = 0n, by = 0n] = this.read(
          [step.from, step.to, step.by],
          step.unsigned,
          step.bits,
        );
        if (by <= 0n && from < to) throw new RangeError(`The step of the loop over ${step.counter} is ${by}`);
        for (let counter = from; counter < to; counter += by) {
          this.values.set(step.counter, BigInt.asIntN(step.bits, counter));
          yield* this.follow(step.body);
          yield step;
        }
      }
    }
  }

  private read(operands: readonly Operand[], isUnsigned: boolean, bits: number): bigint[] {
    return operands.map((operand) =>
      isUnsigned ? BigInt.asUintN(bits, this.valueOf(operand)) : this.valueOf(operand),
    );
  }
}
