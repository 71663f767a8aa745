// What an instruction or constant makes of its operands. Phis and calls into bodies are the solver's.
import { at } from '../../base/collections';
import { calleeName, type Call, type Instruction } from '../../ir/instructions';
import { memberCount, spaceOf, type Type } from '../../ir/types';
import type { ConstantExpression, Value } from '../../ir/values';
import { AddressSpace } from '../../target/address-spaces';
import type { Intrinsic } from '../../target/intrinsics/intrinsic';
import { addressSteps } from '../addresses';
import { intrinsicCalledBy } from '../calls';
import type { Program } from '../program';
import { add, binary, chooseExactly, compare, computeExactly, resize, scaled } from './arithmetic';
import { readRegister, type Launch } from './launch';
import {
  aggregateOf,
  constant,
  constantOf,
  isExact,
  join,
  memberOf,
  mixOf,
  opaque,
  pointerTo,
  undefinedValue,
  uniform,
  unknown,
  varying,
  type ThreadValue,
} from './value';
import { Variance, type Cause } from './variance';

const mostMembers = 32;
const fullMask = -1;

/** Of a value that is no instruction or argument. */
export function constantValue(value: Value, program: Program): ThreadValue {
  switch (value.kind) {
    case 'integer':
      return constant(Number(value.value));
    case 'undef':
    case 'poison':
      return undefinedValue;
    case 'global': {
      const global = program.module.globals.get(value.name);
      return global?.kind === 'variable'
        ? pointerTo({ space: global.space || AddressSpace.Global, object: global })
        : uniform;
    }
    case 'expression':
      return transfer(
        value,
        value.operands.map((operand) => constantValue(operand, program)),
        program,
      );
    default:
      return uniform;
  }
}

function inserted(
  aggregate: ThreadValue,
  type: Type,
  indices: readonly number[],
  member: ThreadValue,
): ThreadValue {
  const [index, ...deeper] = indices;
  if (index === undefined) return member;
  // A large aggregate would blame all its members for one that varies.
  if (memberCount(type) > mostMembers)
    return mixOf([aggregate, member]).variance === Variance.Block ? uniform : unknown;
  const inner = type.kind === 'struct' ? at(type.fields, index) : type.kind === 'array' ? type.element : type;
  return aggregateOf(
    Array.from({ length: memberCount(type) }, (_, position) =>
      position === index
        ? inserted(memberOf(aggregate, position), inner, deeper, member)
        : memberOf(aggregate, position),
    ),
  );
}

function select(condition: ThreadValue, ifTrue: ThreadValue, ifFalse: ThreadValue, type: Type): ThreadValue {
  const taken = constantOf(condition);
  if (taken !== undefined) return taken ? ifTrue : ifFalse;
  if (type.kind === 'integer' && [condition, ifTrue, ifFalse].every(isExact))
    return chooseExactly(condition, ifTrue, ifFalse);
  return varying(join(ifTrue, ifFalse), condition.variance, condition.cause);
}

function transferInteger(
  operation: Instruction | ConstantExpression,
  inputs: readonly ThreadValue[],
  bits: number,
): ThreadValue {
  const left = at(inputs, 0);
  const right = inputs[1] ?? left;
  switch (operation.opcode) {
    case 'icmp':
      return compare(operation.predicate, left, right, bits);
    case 'zext':
    case 'sext':
    case 'trunc':
      return resize(
        operation.opcode,
        left,
        bits,
        operation.type.kind === 'integer' ? operation.type.bits : bits,
      );
    case 'or':
      return binary(operation.flags.has('disjoint') ? 'add' : 'or', left, right, bits);
    case 'add':
    case 'sub':
    case 'mul':
    case 'udiv':
    case 'sdiv':
    case 'urem':
    case 'srem':
    case 'shl':
    case 'lshr':
    case 'ashr':
    case 'and':
    case 'xor':
      return binary(operation.opcode, left, right, bits);
    default:
      return mixOf(inputs);
  }
}

export function transfer(
  operation: Instruction | ConstantExpression,
  inputs: readonly ThreadValue[],
  program: Program,
): ThreadValue {
  const first = inputs[0] ?? uniform;
  const { type, operands } = operation;
  switch (operation.opcode) {
    case 'getelementptr': {
      if (!first.pointees || type.kind === 'vector') return mixOf(inputs);
      const steps = addressSteps(operation.sourceType, operands, program.module.layout);
      const start = add(first, constant(steps.offset));
      return steps.scaled.reduce(
        (sum, { operand, scale }) => add(sum, scaled(at(inputs, operand), scale)),
        start,
      );
    }
    case 'bitcast':
    case 'addrspacecast':
      return type.kind === 'pointer' && !first.members ? first : mixOf(inputs);
    case 'ptrtoint':
      // Code that looks at an address may be testing its alignment, so what it guards is not certain to run.
      return mixOf([first, unknown]);
    case 'freeze':
      return first === undefinedValue ? unknown : first;
    case 'select':
      return select(first, at(inputs, 1), at(inputs, 2), type);
    case 'extractvalue':
      return operation.indices.reduce(memberOf, first);
    case 'insertvalue':
      return inserted(first, type, operation.indices, at(inputs, 1));
    case 'extractelement':
    case 'insertelement': {
      const index = constantOf(at(inputs, -1));
      if (index === undefined) return mixOf(inputs);
      return inputs.length === 2 ? memberOf(first, index) : inserted(first, type, [index], at(inputs, 1));
    }
    case 'load': {
      // What another thread may be writing can change between two warps' reads.
      const isRacing = operation.atomic !== undefined || operation.flags.has('volatile');
      const isPrivate = spaceOf(at(operands, 0).type) === AddressSpace.Local;
      return mixOf(isRacing || isPrivate ? [first, unknown] : [first]);
    }
    case 'alloca':
      // Every thread has the same address, but its own memory there.
      return operation.kind === 'instruction'
        ? pointerTo({ space: AddressSpace.Local, object: operation }, Variance.Unknown)
        : unknown;
    case 'atomicrmw':
    case 'cmpxchg':
      return operation.kind === 'instruction'
        ? opaque(Variance.Thread, { kind: 'source', at: operation })
        : unknown;
    case 'broken':
    case 'va_arg':
    case 'landingpad':
      return unknown;
    default: {
      const operandType = operands[0]?.type;
      return operandType?.kind === 'integer'
        ? transferInteger(operation, inputs, operandType.bits)
        : mixOf(inputs);
    }
  }
}

const testedSpaces: Readonly<Record<string, number>> = {
  'llvm.nvvm.isspacep.global': AddressSpace.Global,
  'llvm.nvvm.isspacep.shared': AddressSpace.Shared,
  'llvm.nvvm.isspacep.const': AddressSpace.Constant,
  'llvm.nvvm.isspacep.local': AddressSpace.Local,
};

/** Deciding `isspacep` keeps the rules out of the code that it guards. */
function spaceTestResult({ name }: Intrinsic, pointer: ThreadValue | undefined): ThreadValue | undefined {
  const tested = testedSpaces[name];
  if (tested === undefined) return undefined;
  const answers = new Set(pointer?.pointees?.map(({ space }) => space === tested));
  return answers.size === 1 ? constant(answers.has(true) ? -1 : 0) : undefined;
}

function intrinsicResult(call: Call, intrinsic: Intrinsic, inputs: readonly ThreadValue[]): ThreadValue {
  const cause: Cause = { kind: 'source', at: call };
  const mask = inputs[intrinsic.maskOperand ?? 0];
  const hasFullMask = mask !== undefined && constantOf(mask) === fullMask;
  switch (intrinsic.variance) {
    case 'operands': {
      const [, extreme] = /^llvm\.([su]m(?:in|ax))$/.exec(intrinsic.name) ?? [];
      if (!extreme || call.type.kind !== 'integer' || inputs.length !== 2) return mixOf(inputs);
      return computeExactly(extreme as 'smin', at(inputs, 0), at(inputs, 1), call.type.bits);
    }
    case 'block':
      return uniform;
    case 'warp':
      return opaque(Variance.Warp, cause);
    case 'masked-warp':
    case 'source-lane': {
      const data = mixOf(inputs);
      if (data.variance <= Variance.Unknown || !hasFullMask)
        return data.variance === Variance.Block ? uniform : unknown;
      const isOneLane = intrinsic.variance === 'masked-warp' || (inputs[2]?.variance ?? 0) < Variance.Thread;
      return opaque(isOneLane ? Variance.Warp : Variance.Thread, { ...cause, previous: data.cause });
    }
    case 'thread':
      return opaque(Variance.Thread, cause);
    case 'unknown':
      return unknown;
  }
}

/** The result of a call whose body cannot be seen. `inputs` are its arguments. */
export function externalResult(call: Call, inputs: readonly ThreadValue[], launch: Launch): ThreadValue {
  // MLIR states the block's size so, as in `range(i32 0, 1)` on a read of `tid.y`.
  const range = call.type.kind === 'integer' ? call.resultAttributes.get('range')?.value : undefined;
  const bounds = range && /(-?\d+)\s*,\s*(-?\d+)$/.exec(range);
  if (bounds && Number(bounds[2]) - Number(bounds[1]) === 1) return constant(Number(bounds[1]));
  const intrinsic = intrinsicCalledBy(call);
  if (!intrinsic) {
    const isPureMath =
      calleeName(call)?.startsWith('__nv_') &&
      call.functionType.parameters.every((type) => type.kind !== 'pointer');
    return isPureMath ? mixOf(inputs) : unknown;
  }
  const register = call.type.kind === 'integer' ? intrinsic.specialRegister : undefined;
  const known =
    register === undefined ? undefined : readRegister(launch, register, { kind: 'source', at: call });
  return known ?? spaceTestResult(intrinsic, inputs[0]) ?? intrinsicResult(call, intrinsic, inputs);
}
