import type { Span } from '../base/span';

/** Registers are untyped: a width of 1 is a predicate, any other is `.b16` and its like. */
export type Width = 1 | 8 | 16 | 32 | 64 | 128;

export interface Register {
  readonly kind: 'register';
  readonly width: Width;
  /** Dense within a function. */
  readonly id: number;
}

export interface Immediate {
  readonly kind: 'immediate';
  readonly width: Width;
  /** Unsigned. */
  readonly bits: bigint;
  /** It is printed as a float of its width. */
  readonly isFloat: boolean;
}

/** A variable, function, parameter or special register, as PTX spells it. */
export interface Name {
  readonly kind: 'name';
  readonly text: string;
}

export interface Address {
  readonly kind: 'address';
  readonly base: Register | Name;
  readonly offset: number;
}

/** `{a, b}`, `[a, b]`, `(a, b)` or `a|b`. */
export interface OperandList {
  readonly kind: 'list';
  readonly style: '{}' | '[]' | '()' | '|';
  readonly items: readonly Operand[];
}

export type Scalar = Register | Immediate;
export type Operand = Scalar | Name | Address | OperandList;

export interface Copy {
  readonly to: Register;
  readonly from: Scalar;
}

/** `none` and `read` instructions may be dropped when their results are unused. */
export type Effects = 'none' | 'read' | 'write';

export interface MachineInstruction {
  /** With its modifiers, such as `ld.global.v2.b32`. */
  readonly opcode: string;
  /** The registers in these are defined; they are printed first. */
  readonly results: readonly Operand[];
  readonly operands: readonly Operand[];
  readonly effects: Effects;
  readonly origin: Span;
  /** Printed in place of the usual form, for inline asm and the directives around a call. */
  readonly verbatim?: readonly (string | Operand)[];
  /** Results that must start with a value, which phi elimination puts there. */
  readonly ties?: readonly Copy[];
  /** Only predication, the last stage, adds one. */
  readonly guard?: { readonly condition: Register; readonly isNegated: boolean };
}

export interface Phi {
  readonly result: Register;
  readonly inputs: Map<MachineBlock, Scalar>;
  readonly origin: Span;
}

type Terminator = { readonly origin: Span } & (
  | { readonly kind: 'jump'; readonly target: MachineBlock }
  /** The two targets differ. */
  | {
      readonly kind: 'branch';
      readonly condition: Register;
      readonly ifTrue: MachineBlock;
      readonly ifFalse: MachineBlock;
    }
  | { readonly kind: 'ret' | 'exit' }
);

export interface MachineBlock {
  /** The IR block that starts here, if one does. */
  readonly name: string | undefined;
  phis: Phi[];
  instructions: MachineInstruction[];
  terminator: Terminator;
}

interface StackSlot {
  readonly name: string;
  readonly size: number;
  readonly align: number;
  readonly origin: Span;
}

/** It is in SSA form until its phis are eliminated. */
export interface MachineFunction {
  /** In the order of printing; the entry comes first. */
  blocks: MachineBlock[];
  readonly slots: StackSlot[];
  registerCount: number;
}

export function newRegister(fn: MachineFunction, width: Width): Register {
  return { kind: 'register', width, id: fn.registerCount++ };
}

export function immediate(width: Width, value: bigint | number, isFloat = false): Immediate {
  return { kind: 'immediate', width, bits: BigInt.asUintN(width, BigInt(value)), isFloat };
}

export function named(text: string): Name {
  return { kind: 'name', text };
}

export function listOf(style: OperandList['style'], items: readonly Operand[]): OperandList {
  return { kind: 'list', style, items };
}

export function typeOfWidth(width: Width): string {
  return width === 1 ? 'pred' : `b${width}`;
}

export function successorsOf({ terminator }: MachineBlock): MachineBlock[] {
  if (terminator.kind === 'jump') return [terminator.target];
  return terminator.kind === 'branch' ? [terminator.ifTrue, terminator.ifFalse] : [];
}

export function retarget(block: MachineBlock, replace: (target: MachineBlock) => MachineBlock): void {
  const { terminator } = block;
  if (terminator.kind === 'jump') block.terminator = { ...terminator, target: replace(terminator.target) };
  if (terminator.kind !== 'branch') return;
  const [ifTrue, ifFalse] = [replace(terminator.ifTrue), replace(terminator.ifFalse)];
  block.terminator =
    ifTrue === ifFalse
      ? { kind: 'jump', target: ifTrue, origin: terminator.origin }
      : { ...terminator, ifTrue, ifFalse };
}

export function forEachRegister(operands: readonly Operand[], visit: (register: Register) => void): void {
  for (const operand of operands) {
    if (operand.kind === 'register') visit(operand);
    else if (operand.kind === 'address' && operand.base.kind === 'register') visit(operand.base);
    else if (operand.kind === 'list') forEachRegister(operand.items, visit);
  }
}

export function forEachUse(instruction: MachineInstruction, visit: (register: Register) => void): void {
  forEachRegister(instruction.operands, visit);
  if (!instruction.ties) return;
  for (const { from } of instruction.ties) if (from.kind === 'register') visit(from);
}

export function renameOperand(operand: Operand, rename: (register: Register) => Register): Operand {
  if (operand.kind === 'register') return rename(operand);
  if (operand.kind === 'list') {
    return listOf(
      operand.style,
      operand.items.map((item) => renameOperand(item, rename)),
    );
  }
  const isBased = operand.kind === 'address' && operand.base.kind === 'register';
  return isBased ? { ...operand, base: rename(operand.base) } : operand;
}

/** How many 32-bit registers hold it. A predicate takes one place in its own file. */
export function unitsOf({ width }: Register): number {
  return Math.ceil(width / 32);
}

export function usesOf(instruction: MachineInstruction): Register[] {
  const found = new Set<Register>();
  forEachUse(instruction, (register) => found.add(register));
  return [...found];
}

export function resultsOf({ results }: MachineInstruction): Register[] {
  const found = new Set<Register>();
  forEachRegister(results, (register) => found.add(register));
  return [...found];
}

export function move(to: Register, from: Scalar, origin: Span): MachineInstruction {
  return { opcode: `mov.${typeOfWidth(to.width)}`, results: [to], operands: [from], effects: 'none', origin };
}
