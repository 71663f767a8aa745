// What splitting must know of a function's statements.
import { at, getOrCreate } from '../../base/collections';
import { errorAt, FindingError } from '../../base/diagnostic';
import { collectiveOps } from '../model/operations';
import {
  allOperands,
  opsIn,
  valuesDefinedBy,
  type Op,
  type TileFunction,
  type TileValue,
} from '../model/program';

export const withInner = (op: Op): Op[] => opsIn({ parameters: [], ops: [op] });

/** The values that a statement and those inside it take from outside. */
export function inputsOf(op: Op): TileValue[] {
  const ops = withInner(op);
  const own = valuesDefinedBy(ops);
  return ops.flatMap(allOperands).filter((value) => !own.has(value));
}

export class Outline {
  private readonly ops: readonly Op[];
  private readonly places: ReadonlyMap<Op, number>;
  private readonly loops = new Map<TileValue, Op>();
  private readonly cutting = new Map<Op, boolean>();

  constructor(readonly fn: TileFunction) {
    this.ops = opsIn(fn.body);
    this.places = new Map(this.ops.map((op, index) => [op, index]));
    for (const op of this.ops)
      for (const parameter of op.regions.flatMap(({ parameters }) => parameters))
        this.loops.set(parameter, op);
  }

  placeOf(op: Op): number {
    return this.places.get(op) ?? 0;
  }

  /** The statement that gives a value, as a result or to its region. The function's parameters have none. */
  sourceOf(value: TileValue): Op | undefined {
    return value.definition ?? this.loops.get(value);
  }

  /** Whether it is or holds a collective, so that the host must do it. */
  cuts(op: Op): boolean {
    return getOrCreate(
      this.cutting,
      op,
      () => collectiveOps.has(op.name) || op.regions.some(({ ops }) => ops.some((inner) => this.cuts(inner))),
    );
  }

  /** Blames the first collective from `start` on for what it does to a value. */
  refuse(start: Op, value: TileValue, message: string): never {
    const calls = this.ops.filter(({ name }) => collectiveOps.has(name));
    const call = calls.find((op) => this.placeOf(op) >= this.placeOf(start)) ?? at(calls, -1);
    const related = [{ span: value.span, message: `${value.name} is defined here` }];
    throw new FindingError(errorAt(call.span, 'backend-gap', message, related));
  }
}
