// Cuts a kernel at its collectives into kernels of the same model, and the steps by which a host runs them.
import { at, getOrCreate } from '../../base/collections';
import { errorAt, FindingError, type Finding } from '../../base/diagnostic';
import type { Mesh } from '../model/mesh';
import { collectiveOps, terminatorOps } from '../model/operations';
import {
  allOperands,
  hasFlag,
  operand,
  operandsOf,
  opsIn,
  resultOf,
  type Op,
  type Region,
  type TileFunction,
  type TileValue,
} from '../model/program';
import type { Chip } from '../targets/chips';
import { hostOperationOf } from './arithmetic';
import { callSteps, libraryGaps } from './calls';
import { controlsOf, HostValues, widthOf, yieldedBy } from './host-values';
import { Outline } from './outline';
import { orderSteps } from './overlap';
import { contentsOf, hasWork, pieceOf, type Contents } from './pieces';
import type { LaunchStep, LetStep, Operand, Split, Step } from './steps';

/** Each piece may repeat all that precedes it, so the work is quadratic. */
const mostCollectives = 256;

const copyStep = (name: string, from: Operand, bits: number): LetStep => ({
  step: 'let',
  name,
  op: 'copy',
  operands: [from],
  operandBits: bits,
  bits,
});

class Splitter {
  private readonly outline: Outline;
  private readonly host: HostValues;
  /** By the last statement of their stretch. */
  private readonly stretches = new Map<Op, Contents>();
  private readonly sharedInUse = new Set<Op>();
  private readonly pieces: TileFunction[] = [];
  private nextId = 0;

  constructor(
    private readonly fn: TileFunction,
    private readonly mesh: Mesh,
  ) {
    this.outline = new Outline(fn);
    this.host = new HostValues(this.outline, mesh);
  }

  split(): Split {
    const { fn, mesh, host, pieces } = this;
    this.cut(fn.body, undefined);
    const steps = this.stepsOf(fn.body);
    orderSteps(steps);
    return { fn, mesh, parameters: host.parameters, coordinates: host.coordinates, steps, pieces };
  }

  /** Finds the pieces, and with them all that the host must work out. */
  private cut({ ops }: Region, loop: Op | undefined): void {
    let stretch: Op[] = [];
    const close = (): void => {
      if (hasWork(stretch)) this.keep(stretch, loop);
      stretch = [];
    };
    for (const op of ops.filter(({ name }) => !terminatorOps.has(name))) {
      if (!this.outline.cuts(op)) {
        stretch.push(op);
        continue;
      }
      close();
      if (op.regions.length > 0) this.host.require(controlsOf(op), op);
      for (const region of op.regions) this.cut(region, op.name === 'for' ? op : loop);
    }
    close();
  }

  private keep(stretch: readonly Op[], loop: Op | undefined): void {
    const { outline } = this;
    const contents = contentsOf(outline, stretch, this.mesh.axes);
    for (const value of contents.passed)
      this.host.require([value], outline.sourceOf(value) ?? at(stretch, 0));
    for (const op of contents.ops.filter(({ name }) => name === 'tile.alloc_shared')) {
      const outlivesTrip = loop && outline.placeOf(op) < outline.placeOf(loop);
      if (this.sharedInUse.has(op) || outlivesTrip) {
        const message = `${resultOf(op).name} is live across this collective, which ends the kernel and its shared memory; allocate a buffer on each side`;
        outline.refuse(outlivesTrip ? loop : op, resultOf(op), message);
      }
      this.sharedInUse.add(op);
    }
    this.stretches.set(at(stretch, -1), contents);
  }

  private stepsOf({ ops }: Region): Step[] {
    return ops.flatMap((op) => {
      const [steps, contents] = [this.hostSteps(op), this.stretches.get(op)];
      return contents ? [...steps, this.launch(contents)] : steps;
    });
  }

  private launch(contents: Contents): LaunchStep {
    const { fn, host, pieces } = this;
    const named = (values: readonly TileValue[]): string[] => values.map((value) => host.nameOf(value));
    const extras = [...named(contents.passed), ...contents.axes.map((axis) => host.coordinateAlong(axis))];
    const isCut = fn.body.ops.some((op) => this.outline.cuts(op));
    const piece = pieceOf(fn, isCut ? `${fn.name}_${pieces.length}` : fn.name, contents, extras);
    pieces.push(piece);
    return {
      step: 'launch',
      id: this.nextId++,
      piece,
      arguments: [...host.parameters, ...extras],
      reads: named(contents.reads),
      writes: named(contents.writes),
      after: [],
    };
  }

  private hostSteps(op: Op): Step[] {
    const { host, mesh, fn } = this;
    if (collectiveOps.has(op.name))
      return callSteps(op, this.nextId++, { mesh, host, parameters: fn.body.parameters });
    if (!this.outline.cuts(op) && !op.results.some((result) => host.isNeeded(result))) return [];
    if (op.name === 'for') return this.loop(op);
    if (op.name === 'if') {
      const [then = [], otherwise = []] = op.regions.map((region) => [
        ...this.stepsOf(region),
        ...this.assign(op.results, yieldedBy(region)),
      ]);
      return [{ step: 'if', condition: host.operandOf(operand(op, 'condition')), then, else: otherwise }];
    }
    const operation = hostOperationOf(op);
    const inputs = allOperands(op);
    const result = resultOf(op);
    // Constants and ranks are operands as they stand.
    if (!operation) return [];
    const operands = inputs.map((value) => host.operandOf(value));
    const widths = { operandBits: widthOf(at(inputs, -1)), bits: widthOf(result) };
    return [{ step: 'let', name: host.nameOf(result), op: operation, operands, ...widths }];
  }

  private assign(targets: readonly TileValue[], sources: readonly TileValue[]): LetStep[] {
    const { host } = this;
    return targets.flatMap((target, index) =>
      host.isNeeded(target)
        ? copyStep(host.nameOf(target), host.operandOf(at(sources, index)), widthOf(target))
        : [],
    );
  }

  /** The results hold the carried values between trips, so that two of them can be swapped. */
  private loop(op: Op): Step[] {
    const region = at(op.regions, 0);
    const [counter, carried] = [at(region.parameters, 0), region.parameters.slice(1)];
    const [from = 0, to = 0, by = 0] = controlsOf(op).map((value) => this.host.operandOf(value));
    const body = [
      ...this.assign(carried, op.results),
      ...this.stepsOf(region),
      ...this.assign(op.results, yieldedBy(region)),
    ];
    const counting = { counter: this.host.nameOf(counter), from, to, by, bits: widthOf(counter) };
    return [
      ...this.assign(op.results, operandsOf(op, 'initValues')),
      { step: 'for', ...counting, unsigned: hasFlag(op, 'unsignedCmp'), body },
    ];
  }
}

function attempt(fn: TileFunction, mesh: Mesh): Split | Finding | null {
  const ops = opsIn(fn.body);
  const calls = ops.filter(({ name }) => collectiveOps.has(name));
  if (calls.length === 0 && !ops.some(({ name }) => name === 'tile.rank')) return null;
  const excess = calls[mostCollectives];
  if (excess)
    return errorAt(
      excess.span,
      'input-limit',
      `a kernel has at most ${mostCollectives} collectives; use a loop`,
    );
  try {
    return new Splitter(fn, mesh).split();
  } catch (error) {
    if (error instanceof FindingError) return error.finding;
    throw error;
  }
}

const outcomes = new WeakMap<TileFunction, Split | Finding | null>();

function outcomeOf(fn: TileFunction): Split | Finding | null {
  const { mesh } = fn.surroundings;
  const isSound =
    fn.role === 'kernel' && fn.isWhole && fn.findings.every(({ severity }) => severity !== 'error');
  return isSound && typeof mesh === 'object' ? getOrCreate(outcomes, fn, () => attempt(fn, mesh)) : null;
}

/** Undefined for a kernel that neither has a collective nor reads its rank, and for one that cannot be split. */
export function splitOf(fn: TileFunction): Split | undefined {
  const outcome = outcomeOf(fn);
  return outcome && 'steps' in outcome ? outcome : undefined;
}

/** The kernels that a function becomes. */
export const piecesOf = (fn: TileFunction): readonly TileFunction[] => splitOf(fn)?.pieces ?? [fn];

export function obstaclesToSplit(fn: TileFunction, chip: Chip): Finding[] {
  const outcome = outcomeOf(fn);
  return !outcome ? [] : 'steps' in outcome ? libraryGaps(outcome, chip) : [outcome];
}
