import { at, getOrCreate, reachableFrom } from '../../base/collections';
import { errorAt, FindingError } from '../../base/diagnostic';
import type { Span } from '../../base/span';
import { append, createBlock, createInstruction } from '../../ir/builder';
import type { Instruction, Operation } from '../../ir/instructions';
import type { Block } from '../../ir/module';
import { voidType, type Type } from '../../ir/types';
import type { Value } from '../../ir/values';

const mostInstructions = 400_000;
const atomicFlags: ReadonlySet<string> = new Set(['atomic']);

/** A place where paths meet, each bringing values. */
export class Join {
  readonly edges: { readonly from: Block; readonly values: readonly Value[] }[] = [];

  constructor(readonly block: Block) {}
}

interface Scope {
  readonly keys: string[];
  /** The block before a loop, or before a branch that is nearly always taken: where invariant work goes. */
  readonly before: Block | undefined;
}

/** Builds the blocks of one function. It shares equal values, and keeps invariant ones out of loops. */
export class FunctionBuilder {
  /** Values that change as the code runs. Every join and loop carries them. */
  state: Value[] = [];
  /** False after a jump, until a join is reached. */
  isReachable = true;
  private block: Block;
  private readonly blocks: Block[] = [];
  private readonly scopes: Scope[] = [{ keys: [], before: undefined }];
  private readonly known = new Map<string, unknown>();
  private readonly depths = new Map<Value, number>();
  private readonly ids = new Map<object, number>();
  private readonly removable = new Set<Value>();
  private blockCount = 0;

  /** `span` is given to each new instruction. */
  constructor(public span: Span) {
    this.block = createBlock('entry', span);
    this.blocks.push(this.block);
  }

  get isAtTop(): boolean {
    return this.scopes.length === 1;
  }

  idOf(thing: object): number {
    return getOrCreate(this.ids, thing, () => this.ids.size);
  }

  /** Does the work once for all the code that this place dominates. */
  remember<T>(key: string, work: () => T): T {
    if (this.known.has(key)) return this.known.get(key) as T;
    const result = work();
    this.known.set(key, result);
    at(this.scopes, -1).keys.push(key);
    return result;
  }

  withSpan<T>(span: Span, work: () => T): T {
    const outer = this.span;
    this.span = span;
    const result = work();
    this.span = outer;
    return result;
  }

  /** An instruction that stays where it is put. One that only reads may be dropped if nothing uses it. */
  emit(
    operation: Operation,
    type: Type,
    operands: Value[],
    isRemovable = false,
    blocks?: Block[],
  ): Instruction {
    const instruction = this.create(
      { operation, type, operands, blocks },
      this.block,
      this.scopes.length - 1,
    );
    this.block.instructions.push(instruction);
    if (isRemovable) this.removable.add(instruction);
    return instruction;
  }

  /** An instruction that depends on its operands alone. `detail` tells apart those with one opcode. */
  pure(operation: Operation, type: Type, operands: Value[], detail = '', mayMove = true): Value {
    let key = `${operation.opcode}${detail} ${type.id}`;
    let needed = 0;
    for (const operand of operands) {
      key += ` ${this.idOf(operand)}`;
      needed = Math.max(needed, this.depths.get(operand) ?? 0);
    }
    const found = this.known.get(key);
    if (found) return found as Value;
    let [depth, home] = [this.scopes.length - 1, this.block];
    for (let before; mayMove && depth > needed && (before = at(this.scopes, depth).before); depth--)
      home = before;
    const instruction = this.create({ operation, type, operands }, home, depth);
    if (home === this.block) home.instructions.push(instruction);
    else home.instructions.splice(-1, 0, instruction);
    this.removable.add(instruction);
    this.known.set(key, instruction);
    at(this.scopes, depth).keys.push(key);
    return instruction;
  }

  scoped<T>(work: () => T, before?: Block): T {
    this.scopes.push({ keys: [], before });
    const result = work();
    for (const key of this.scopes.pop()?.keys ?? []) this.known.delete(key);
    return result;
  }

  newJoin(name: string): Join {
    return new Join(createBlock(`${name}.${++this.blockCount}`, this.span));
  }

  jump(join: Join, values: readonly Value[] = []): void {
    if (this.isReachable) this.branch([], [join], values);
    this.isReachable = false;
  }

  /** Goes on in a new block if the condition is `stays`, and otherwise jumps. Gives the block that it left. */
  jumpUnless(condition: Value, join: Join, values: readonly Value[] = [], stays = true): Block {
    const [left, onward] = [this.block, this.newJoin(stays ? 'then' : 'after')];
    this.branch([condition], stays ? [onward, join] : [join, onward], values);
    this.blocks.push((this.block = onward.block));
    return left;
  }

  /** Goes on at a join, and gives the values that meet there. */
  arrive({ block, edges }: Join): Value[] {
    this.isReachable = edges.length > 0;
    if (!this.isReachable) return [];
    this.blocks.push((this.block = block));
    const merged = at(edges, 0).values.map((first, index) => {
      const incoming = edges.map(({ values }) => at(values, index));
      if (incoming.every((value) => value === first)) return first;
      return this.emit(
        { opcode: 'phi' },
        first.type,
        incoming,
        true,
        edges.map(({ from }) => from),
      );
    });
    this.state = merged.splice(merged.length - this.state.length);
    return merged;
  }

  /** Runs one of two pieces of code. Invariant work leaves the first if it is the usual one. */
  choose(
    condition: Value,
    first: () => Value[] | undefined,
    second?: () => Value[],
    isUsual = false,
  ): Value[] {
    if (condition.kind === 'integer') return (condition.value !== 0n ? first() : second?.()) ?? [];
    const [other, end] = [this.newJoin('else'), this.newJoin('end')];
    const before = this.jumpUnless(condition, second ? other : end);
    this.scoped(() => this.jump(end, first()), isUsual ? before : undefined);
    if (second) {
      this.arrive(other);
      this.scoped(() => this.jump(end, second()));
    }
    return this.arrive(end);
  }

  when(condition: Value, work: () => void, isUsual = false): void {
    this.choose(condition, () => void work(), undefined, isUsual);
  }

  /** The body gets the carried values, and the join that starts another trip. */
  loop(initial: readonly Value[], body: (carried: Value[], header: Join) => void): void {
    const [header, before] = [this.newJoin('loop'), this.block];
    this.jump(header, initial);
    this.isReachable = true;
    this.blocks.push((this.block = header.block));
    this.scoped(() => {
      const phis = at(header.edges, 0).values.map(({ type }) =>
        this.emit({ opcode: 'phi' }, type, [], true, []),
      );
      this.state = phis.slice(initial.length);
      body(phis.slice(0, initial.length), header);
      for (const { from, values } of header.edges) {
        phis.forEach((phi, index) => {
          phi.operands.push(at(values, index));
          phi.blocks.push(from);
        });
      }
    }, before);
  }

  leave(opcode: 'ret' | 'unreachable'): void {
    if (this.isReachable) this.emit({ opcode }, voidType, []);
    this.isReachable = false;
  }

  /** Drops what nothing uses, names the rest, and records its uses. */
  finish(): Block[] {
    const roots = this.blocks.flatMap(({ instructions }) =>
      instructions.filter((each) => !this.removable.has(each)),
    );
    const live = reachableFrom<Value>(roots, (value) => (value.kind === 'instruction' ? value.operands : []));
    let count = 0;
    for (const block of this.blocks) {
      for (const instruction of block.instructions.splice(0)) {
        if (!live.has(instruction)) continue;
        if (instruction.type !== voidType) instruction.name = `v.${count++}`;
        append(instruction);
      }
    }
    return this.blocks;
  }

  private branch(operands: Value[], targets: readonly Join[], values: readonly Value[]): void {
    for (const { edges } of targets) edges.push({ from: this.block, values: [...values, ...this.state] });
    this.emit(
      { opcode: 'br' },
      voidType,
      operands,
      false,
      targets.map(({ block }) => block),
    );
  }

  private create(parts: Parameters<typeof createInstruction>[0], home: Block, depth: number): Instruction {
    if (this.depths.size >= mostInstructions) {
      const message = `this kernel takes over ${mostInstructions} instructions; use smaller tiles, or more warps`;
      throw new FindingError(errorAt(this.span, 'input-limit', message));
    }
    const { operation } = parts;
    const isAtomicAccess = (operation.opcode === 'load' || operation.opcode === 'store') && operation.atomic;
    const instruction = createInstruction(
      isAtomicAccess ? { ...parts, flags: atomicFlags } : parts,
      home,
      this.span,
    );
    this.depths.set(instruction, depth);
    return instruction;
  }
}
