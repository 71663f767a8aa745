import { at } from '../../base/collections';
import { isCast, type CastOpcode, type Instruction, type IntegerOpcode } from '../../ir/instructions';
import type { Type } from '../../ir/types';
import type { ConstantExpression, Value } from '../../ir/values';
import type { Scalar } from '../machine';
import { castPointer, elementPointer } from './addresses';
import { piecesOf, regroup } from './bits';
import { convertFloat, formatOf } from './float-formats';
import { applyFloat, compareFloats, floatOperations, negate, packedOpcode } from './floats';
import { binary } from './integers';
import { floatToInteger, integerToFloat } from './number-conversions';
import { isPacked, type Selected, type Selection } from './selection';
import { extractElement, insertElement, memberRange, shuffleVector } from './vectors';
import { arithmetic, chooseLane, compareLanes, resize, type Lane } from './wide-integers';

type Computation = Pick<Instruction, 'type' | 'flags'> & { readonly operands: readonly Value[] };

/** For operations that treat a register the same whether it holds one lane or two. */
export function mapParts(
  code: Selection,
  operands: readonly Value[],
  compute: (...parts: Scalar[]) => Scalar,
): Selected {
  const inputs = operands.map((operand) => code.partsOf(operand));
  return { parts: at(inputs, 0).map((_, index) => compute(...inputs.map((parts) => at(parts, index)))) };
}

export function selectFloatOperation(
  code: Selection,
  name: string,
  { type, operands, flags }: Computation,
): Selected {
  const format = formatOf(code, type);
  const operation = floatOperations.get(name);
  const packed = operation && isPacked(type) && packedOpcode(code, operation, format, flags);
  if (packed) {
    return mapParts(code, operands, (...pairs) =>
      code.compute(packed, 32, ...pairs.map((pair) => code.inRegister(pair))),
    );
  }
  return code.mapLanes(type, operands, (lanes) => [applyFloat(code, name, lanes.flat(), format, flags)]);
}

function selectIntegerOperation(
  code: Selection,
  opcode: IntegerOpcode,
  { type, operands }: Computation,
): Selected {
  return code.mapLanes(type, operands, (lanes) =>
    arithmetic(code, opcode, at(lanes, 0), at(lanes, 1), code.laneBits(type)),
  );
}

function selectCast(code: Selection, opcode: CastOpcode, source: Value, type: Type): Selected {
  const [from, to] = [code.laneBits(source.type), code.laneBits(type)];
  const each = (convert: (lane: Lane) => Lane): Selected =>
    code.mapLanes(type, [source], (lanes) => convert(at(lanes, 0)));
  switch (opcode) {
    case 'bitcast':
      if (source.type === type) return code.selected(source);
      return {
        parts: regroup(code, piecesOf(code.partsOf(source), code.shapesOf(source.type)), code.shapesOf(type)),
      };
    case 'addrspacecast':
      return castPointer(code, source, type);
    case 'fptrunc':
    case 'fpext':
      return each((lane) => [
        convertFloat(code, at(lane, 0), formatOf(code, source.type), formatOf(code, type)),
      ]);
    case 'fptosi':
    case 'fptoui':
      return each((lane) =>
        floatToInteger(code, at(lane, 0), formatOf(code, source.type), to, opcode === 'fptosi'),
      );
    case 'sitofp':
    case 'uitofp':
      return each((lane) => [integerToFloat(code, lane, from, opcode === 'sitofp', formatOf(code, type))]);
    default:
      // This refuses a type that is too large, before any work on it.
      code.shapesOf(type);
      return each((lane) => resize(code, lane, from, to, opcode === 'sext'));
  }
}

/** Everything that only computes, as an instruction or as a constant expression. */
export function selectComputation(code: Selection, operation: Instruction | ConstantExpression): Selected {
  const { type } = operation;
  const operands: readonly Value[] = operation.operands;
  const operand = (index: number): Value => at(operands, index);
  const { opcode } = operation;
  switch (opcode) {
    case 'and':
    case 'or':
    case 'xor':
      if (isPacked(type)) return mapParts(code, operands, (left, right) => binary(code, opcode, left, right));
      return selectIntegerOperation(code, opcode, operation);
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
      return selectIntegerOperation(code, opcode, operation);
    case 'fadd':
    case 'fsub':
    case 'fmul':
    case 'fdiv':
    case 'frem':
      return selectFloatOperation(code, opcode, operation);
    case 'fneg':
      return mapParts(code, operands, (value) => negate(code, value, formatOf(code, type)));
    case 'icmp':
      return code.mapLanes(type, operands, (lanes) => [
        compareLanes(code, operation.predicate, at(lanes, 0), at(lanes, 1), code.laneBits(operand(0).type)),
      ]);
    case 'fcmp': {
      const format = formatOf(code, operand(0).type);
      return code.mapLanes(type, operands, (lanes) => [
        compareFloats(code, operation.predicate, at(lanes.flat(), 0), at(lanes.flat(), 1), format),
      ]);
    }
    case 'select': {
      const select = (lanes: readonly Lane[]): Lane =>
        chooseLane(code, at(at(lanes, 0), 0), at(lanes, 1), at(lanes, 2));
      if (operand(0).type.kind === 'vector') return code.mapLanes(type, operands, select);
      return { parts: select(operands.map((value) => code.partsOf(value))) };
    }
    // An undefined value is always 0 here, so it is frozen already.
    case 'freeze':
      return code.selected(operand(0));
    case 'extractelement':
      return { parts: extractElement(code, operand(0), operand(1)) };
    case 'insertelement':
      return { parts: insertElement(code, operand(0), operand(1), operand(2)) };
    case 'shufflevector':
      return { parts: shuffleVector(code, operands, type) };
    case 'extractvalue':
      return {
        parts: code.partsOf(operand(0)).slice(...memberRange(code, operand(0).type, operation.indices)),
      };
    case 'insertvalue': {
      const [start, end] = memberRange(code, type, operation.indices);
      return { parts: code.partsOf(operand(0)).toSpliced(start, end - start, ...code.partsOf(operand(1))) };
    }
    case 'getelementptr':
      return elementPointer(code, operation.sourceType, operands, type);
    default:
      if (isCast(opcode)) return selectCast(code, opcode, operand(0), type);
      return code.refuse(
        opcode === 'broken' ? 'this statement could not be read' : `PTX has no \`${opcode}\``,
      );
  }
}
