import { at, getOrCreate } from '../../base/collections';
import type { Span } from '../../base/span';
import type { Requirement } from '../../target/gpus';
import {
  immediate,
  newRegister,
  typeOfWidth,
  type Effects,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Name,
  type Operand,
  type Phi,
  type Register,
  type Scalar,
  type Width,
} from '../machine';
import { refuse } from '../refusal';
import type { Target } from '../target';

/** The low `bits` of a value. What its register holds above them is unknown. */
export interface Piece {
  readonly value: Scalar;
  readonly bits: number;
}

/** What is known of a register's bits, so that packing and extending need not be done twice. */
interface BitFacts {
  /** Its low bits are these pieces, lowest first. */
  pieces?: readonly Piece[];
  /** Its low bits are a range of another register. */
  slice?: { readonly source: Register; readonly offset: number; readonly bits: number };
  /** It is the zero or sign extension of this many low bits. */
  zeroExtends?: number;
  signExtends?: number;
}

/** The type at the end of an opcode decides how its constants are spelled. */
function spellFor(opcode: string, operand: Scalar | Name): Operand {
  if (operand.kind !== 'immediate' || opcode.startsWith('mov')) return operand;
  const isFloat = opcode.endsWith('.f32') || opcode.endsWith('.f64');
  return isFloat === operand.isFloat ? operand : immediate(operand.width, operand.bits, isFloat);
}

function keyOf(operand: Scalar | Name): string {
  if (operand.kind === 'name') return operand.text;
  return operand.kind === 'register' ? `%${operand.id}` : String(operand.bits);
}

/** Appends machine instructions in SSA form. */
export class Builder {
  readonly machine: MachineFunction = { blocks: [], slots: [], registerCount: 0 };
  /** The blocks entered since this was last reset, which are printed in this order. */
  entered: MachineBlock[] = [];
  block: MachineBlock;
  /** Whether `f32` arithmetic flushes subnormal numbers to zero. */
  flushesSubnormals = false;
  private readonly facts = new Map<Register, BitFacts>();
  private readonly available = new Map<string, readonly Register[]>();

  constructor(
    readonly target: Target,
    public origin: Span,
  ) {
    this.block = this.newBlock();
  }

  get sm(): number {
    return this.target.gpu.sm;
  }

  refuse(message: string): never {
    return refuse(this.origin, message);
  }

  require(requirement: Requirement, subject: string): void {
    this.target.require(requirement, subject, this.origin);
  }

  register(width: Width): Register {
    return newRegister(this.machine, width);
  }

  factsOf(register: Register): Readonly<BitFacts> | undefined {
    return this.facts.get(register);
  }

  learn(register: Register, facts: BitFacts): Register {
    const known = this.facts.get(register);
    this.facts.set(register, known ? Object.assign(known, facts) : facts);
    return register;
  }

  append(instruction: Omit<MachineInstruction, 'origin'>): void {
    this.block.instructions.push({ ...instruction, origin: this.origin });
  }

  emit(
    opcode: string,
    results: readonly Operand[],
    operands: readonly Operand[],
    effects: Effects = 'write',
  ): void {
    this.block.instructions.push({ opcode, results, operands, effects, origin: this.origin });
  }

  /** An instruction without side effects. */
  compute(opcode: string, width: Width, ...operands: (Scalar | Name)[]): Register {
    const result = this.register(width);
    this.emit(
      opcode,
      [result],
      operands.map((operand) => spellFor(opcode, operand)),
      'none',
    );
    return result;
  }

  /** Runs `create` unless the block already has its results. It is for steps that the IR does not spell out. */
  once(key: string, create: () => readonly Register[]): readonly Register[] {
    return getOrCreate(this.available, key, create);
  }

  /** Like `compute`, but at most once in a block. */
  reuse(opcode: string, width: Width, ...operands: (Scalar | Name)[]): Register {
    let key = opcode;
    for (const operand of operands) key += ` ${keyOf(operand)}`;
    return at(
      this.once(key, () => [this.compute(opcode, width, ...operands)]),
      0,
    );
  }

  inRegister(value: Scalar): Register {
    return value.kind === 'register'
      ? value
      : this.reuse(`mov.${typeOfWidth(value.width)}`, value.width, value);
  }

  newBlock(name?: string): MachineBlock {
    return { name, phis: [], instructions: [], terminator: { kind: 'exit', origin: this.origin } };
  }

  enter(block: MachineBlock): void {
    this.block = block;
    this.entered.push(block);
    if (this.available.size > 0) this.available.clear();
  }

  jump(target: MachineBlock): void {
    this.block.terminator = { kind: 'jump', target, origin: this.origin };
  }

  branch(condition: Scalar, ifTrue: MachineBlock, ifFalse: MachineBlock): void {
    if (condition.kind === 'immediate') this.jump(condition.bits ? ifTrue : ifFalse);
    else if (ifTrue === ifFalse) this.jump(ifTrue);
    else this.block.terminator = { kind: 'branch', condition, ifTrue, ifFalse, origin: this.origin };
  }

  addPhi(block: MachineBlock, width: Width, origin = this.origin): Phi {
    const phi: Phi = { result: this.register(width), inputs: new Map(), origin };
    block.phis.push(phi);
    return phi;
  }

  /** Runs `body` only where the condition holds. Elsewhere the results are `otherwise`. */
  when(condition: Scalar, otherwise: readonly Scalar[], body: () => readonly Scalar[]): readonly Scalar[] {
    if (condition.kind === 'immediate') return condition.bits ? body() : otherwise;
    const [inside, after] = [this.newBlock(), this.newBlock()];
    const phis = otherwise.map((value) => this.addPhi(after, value.width));
    this.feed(phis, otherwise);
    this.branch(condition, inside, after);
    this.enter(inside);
    this.feed(phis, body());
    this.jump(after);
    this.enter(after);
    return phis.map((phi) => phi.result);
  }

  /** Runs `body` at least once, and again while it asks. Gives the last `next`. */
  loop(
    initial: readonly Scalar[],
    body: (current: readonly Scalar[]) => { next: readonly Scalar[]; again: Scalar },
  ): readonly Scalar[] {
    const [header, after] = [this.newBlock(), this.newBlock()];
    const phis = initial.map((value) => this.addPhi(header, value.width));
    this.feed(phis, initial);
    this.jump(header);
    this.enter(header);
    const { next, again } = body(phis.map((phi) => phi.result));
    this.feed(phis, next);
    this.branch(this.inRegister(again), header, after);
    this.enter(after);
    return next;
  }

  private feed(phis: readonly Phi[], values: readonly Scalar[]): void {
    values.forEach((value, index) => phis[index]?.inputs.set(this.block, value));
  }
}
