import { liveOutOf, loopsOf, type NumberedLoop } from '../../analysis/numbered-flow';
import { at, getOrCreate } from '../../base/collections';
import { rangeOf, type Span } from '../../base/span';
import type { LiveRange, LiveReason, LiveValue, Peak, PressurePoint } from '../model';
import type { Origin, Origins } from '../origins';
import { operationsBy, type Code, type Operation } from './code';

interface Site {
  readonly origin: Origin | undefined;
  readonly block: number;
  /** In the order of the PTX. */
  readonly position: number;
}

/** The live values of a function, told in the lines and names of the user's file. */
export class Pressure {
  private readonly sites = new Map<Operation, Site>();
  private readonly definitions: Operation[][];
  private readonly readers: Operation[][];
  private readonly liveOut: number[][];
  private readonly loops: (NumberedLoop | undefined)[];
  private readonly byLine = new Map<number, PressurePoint>();
  private highest: { operation: Operation; registers: number } | undefined;

  constructor(
    private readonly code: Code,
    private readonly origins: Origins,
    private readonly scratchOf: (operation: Operation) => number,
  ) {
    code.blocks.forEach(({ steps }, block) => {
      for (const operation of steps)
        this.sites.set(operation, {
          origin: origins.of(operation.instruction),
          block,
          position: this.sites.size,
        });
    });
    this.definitions = operationsBy(code, 'defines');
    this.readers = operationsBy(code, 'uses');
    this.liveOut = liveOutOf(code.blocks, code.variables.length);
    this.loops = loopsOf(code.blocks);
    for (let block = code.blocks.length - 1; block >= 0; block--)
      this.walk(block, (operation, registers) => this.record(operation, registers));
  }

  points(): PressurePoint[] {
    return [...this.byLine].sort(([left], [right]) => left - right).map(([, point]) => point);
  }

  peakSpan(): Span | undefined {
    return this.highest && this.siteOf(this.highest.operation).origin?.span;
  }

  peak(): Peak | undefined {
    if (!this.highest) return undefined;
    const { operation: peak, registers } = this.highest;
    const { block, origin } = this.siteOf(peak);
    const values = new Map<unknown, LiveValue>();
    this.walk(block, (operation, here, live) => {
      if (operation !== peak || here !== registers || values.size > 0) return;
      for (const variable of live) {
        const value = this.explain(variable, peak);
        const key = this.origins.isPtx ? variable : `${value.definedAt} ${value.reason}`;
        values.set(key, { ...value, registers: value.registers + (values.get(key)?.registers ?? 0) });
      }
      const scratch = registers - [...values.values()].reduce((sum, value) => sum + value.registers, 0);
      values.set('callee', { registers: scratch, reason: 'callee', definedAt: origin?.line });
    });
    const sorted = [...values.values()]
      .filter((value) => value.registers > 0)
      .sort(
        (left, right) => right.registers - left.registers || (left.definedAt ?? 0) - (right.definedAt ?? 0),
      );
    return { line: origin?.line ?? 0, registers, values: sorted };
  }

  liveRanges(): LiveRange[] {
    const reaches = this.code.variables.map((_, variable) => [
      ...at(this.definitions, variable),
      ...at(this.readers, variable),
    ]);
    this.code.blocks.forEach(({ steps }, block) => {
      const last = steps.at(-1);
      if (last) for (const variable of at(this.liveOut, block)) at(reaches, variable).push(last);
    });
    const ranges = new Map<number, LiveRange>();
    reaches.forEach((operations, variable) => {
      const extents = new Map<string | undefined, { first: number; last: number }>();
      for (const { line, owner } of operations.flatMap((operation) => this.siteOf(operation).origin ?? [])) {
        const { first = line, last = line } = extents.get(owner) ?? {};
        extents.set(owner, { first: Math.min(first, line), last: Math.max(last, line) });
      }
      for (const { line, owner } of this.holdersOf(variable)) {
        const isTemporary = at(this.readers, variable).every(
          (reader) => this.siteOf(reader).origin?.line === line,
        );
        if (isTemporary) continue;
        const known = ranges.get(line) ?? { line, registers: 0, first: line, last: line };
        const { first, last } = extents.get(owner) ?? known;
        const registers = known.registers + at(this.code.variables, variable).units;
        ranges.set(line, {
          line,
          registers,
          first: Math.min(first, known.first),
          last: Math.max(last, known.last),
        });
      }
    });
    return [...ranges.values()];
  }

  private siteOf(operation: Operation): Site {
    return this.sites.get(operation) ?? { origin: undefined, block: 0, position: 0 };
  }

  /** Visits each operation twice, from the block's end: with what is live across it, and then with its operands too. */
  private walk(
    block: number,
    visit: (operation: Operation, registers: number, live: ReadonlySet<number>) => void,
  ): void {
    const live = new Set(at(this.liveOut, block));
    const unitsOf = (variable: number): number => at(this.code.variables, variable).units;
    let units = [...live].reduce((sum, variable) => sum + unitsOf(variable), 0);
    for (const operation of at(this.code.blocks, block).steps.toReversed()) {
      for (const result of operation.defines) if (live.delete(result)) units -= unitsOf(result);
      visit(operation, units + Math.round(this.scratchOf(operation)), live);
      for (const used of operation.uses) if (!live.has(used) && live.add(used)) units += unitsOf(used);
      visit(operation, units, live);
    }
  }

  private record(operation: Operation, registers: number): void {
    const { origin } = this.siteOf(operation);
    if (!origin) return;
    if (registers > (this.byLine.get(origin.line)?.registers ?? -1))
      this.byLine.set(origin.line, { end: rangeOf(origin.span).end, registers });
    if (registers >= (this.highest?.registers ?? 0)) this.highest = { operation, registers };
  }

  /** The statements whose values stand in this variable. If several share it, the phi that joins them comes first. */
  private holdersOf(variable: number): Origin[] {
    const writers = at(this.definitions, variable).flatMap(
      (operation) => this.siteOf(operation).origin ?? [],
    );
    const phis = writers.length > 1 ? writers.toReversed().flatMap(({ phi }) => phi ?? []) : [];
    const holders = new Map<number, Origin>();
    for (const origin of [...phis, ...writers]) getOrCreate(holders, origin.line, () => origin);
    return [...holders.values()];
  }

  private reasonFor(variable: number, peak: Operation): LiveReason {
    const isIn = (loop: NumberedLoop, operation: Operation): boolean => {
      let around = this.loops[this.siteOf(operation).block];
      while (around && around !== loop) around = around.parent;
      return around !== undefined;
    };
    const [loop, writers] = [this.loops[this.siteOf(peak).block], at(this.definitions, variable)];
    if (loop && !writers.some((writer) => isIn(loop, writer)))
      return at(this.readers, variable).some((reader) => isIn(loop, reader))
        ? 'loop-invariant'
        : 'crosses-loop';
    if (loop && !writers.every((writer) => isIn(loop, writer))) return 'loop-carried';
    return peak.uses.includes(variable) ? 'operand' : 'awaits-use';
  }

  private explain(variable: number, peak: Operation): LiveValue {
    const { name, units } = at(this.code.variables, variable);
    const [holder] = this.holdersOf(variable);
    const reason = this.reasonFor(variable, peak);
    const { position } = this.siteOf(peak);
    const readers = at(this.readers, variable).map((reader) => this.siteOf(reader));
    const later = readers.find((reader) => reader.position >= position);
    const inLoop =
      reason === 'loop-invariant'
        ? readers.find(({ block }) => this.loops[block] === this.loops[this.siteOf(peak).block])
        : undefined;
    const usedAt = (inLoop ?? later ?? readers.at(-1))?.origin?.line;
    return {
      name: this.origins.isPtx ? name : holder?.name,
      registers: units,
      reason,
      definedAt: holder?.line,
      usedAt,
    };
  }
}
