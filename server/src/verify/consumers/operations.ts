// Intrinsics and instructions that a consumer can read, but not compile.
import {
  atomicityOf,
  argumentsOf,
  calleeName,
  isCall,
  type Call,
  type Instruction,
} from '../../ir/instructions';
import { floatType, spaceOf } from '../../ir/types';
import { intrinsicNamed } from '../../target/intrinsics';
import type { Intrinsic } from '../../target/intrinsics/intrinsic';
import { signatureProblem } from '../signatures';
import type { Consumer } from './consumer';
import { firstLlvm, inNewerLibnvvm, inOlderLibnvvm, type PrefixesByValue } from './intrinsic-facts';

function lookUp(table: PrefixesByValue): (name: string) => number | undefined {
  let values: ReadonlyMap<string, number> | undefined;
  return (name) => {
    values ??= new Map(
      Object.entries(table).flatMap(([value, prefixes]) =>
        prefixes.split(/\s+/).map((prefix) => [prefix ? `llvm.${prefix}` : 'llvm', Number(value)] as const),
      ),
    );
    for (let end = name.length; end > 0; end = name.lastIndexOf('.', end - 1)) {
      const value = values.get(name.slice(0, end));
      if (value !== undefined) return value;
    }
    return undefined;
  };
}

const firstReleaseOf = lookUp(firstLlvm);
const supportIn = { older: lookUp(inOlderLibnvvm), newer: lookUp(inNewerLibnvvm) };
const [lacks, hasOlderSignature] = [1, 2];

/** The release that gave these their present operands. */
const reshaped: readonly (readonly [RegExp, number])[] = [[/^llvm\.(lifetime|masked)\./, 22]];
const clusterSpace = { number: 7, firstRelease: 21 };

function hasOnlyNewestSignature(call: Call, intrinsic: Intrinsic): boolean {
  const [signature, ...olderSignatures] = intrinsic.olderSignatures ?? [];
  return (
    !signatureProblem(call, intrinsic) &&
    signatureProblem(call, { ...intrinsic, signature, olderSignatures }) !== undefined
  );
}

function intrinsicProblem(call: Call, { release, libnvvm }: Consumer): string | undefined {
  const intrinsic = intrinsicNamed(calleeName(call) ?? '');
  if (!intrinsic) return undefined;
  const { name } = intrinsic;
  const support = libnvvm && supportIn[libnvvm](name);
  const first = firstReleaseOf(name) ?? 0;
  if (support === lacks) return `lacks \`${name}\`, or has other operands for it`;
  if (!libnvvm && first > release) return `lacks \`${name}\`, which came with LLVM ${first}`;
  const isOlder =
    support === hasOlderSignature || reshaped.some(([names, since]) => release < since && names.test(name));
  if (isOlder && hasOnlyNewestSignature(call, intrinsic)) return `takes the older operands of \`${name}\``;
  const usesClusterSpace = [call, ...argumentsOf(call)].some(
    ({ type }) => spaceOf(type) === clusterSpace.number,
  );
  if (usesClusterSpace && !intrinsic.overloaded && (libnvvm || release < clusterSpace.firstRelease))
    return `takes \`addrspace(3)\` in \`${name}\`, not \`addrspace(7)\``;
  return undefined;
}

function olderLibnvvmProblem(instruction: Instruction): string | undefined {
  const { opcode } = instruction;
  if (opcode === 'fence') return 'cannot compile `fence`; call `llvm.nvvm.membar.*`';
  const ordering = atomicityOf(instruction)?.ordering;
  if ((opcode === 'load' || opcode === 'store') && ordering && !/^(unordered|monotonic)$/.test(ordering))
    return `cannot compile an atomic \`${opcode}\` that is \`${ordering}\``;
  if (opcode !== 'atomicrmw' && opcode !== 'cmpxchg') return undefined;
  if (opcode === 'atomicrmw' && instruction.operation === 'nand') return 'cannot compile `atomicrmw nand`';
  const type = instruction.operands[1]?.type;
  return type?.kind === 'integer' && type.bits < 32
    ? `cannot compile \`${opcode}\` of \`${type.text}\``
    : undefined;
}

/** It reads well after the name of the consumer. */
export function operationProblem(instruction: Instruction, consumer: Consumer): string | undefined {
  if (isCall(instruction)) return intrinsicProblem(instruction, consumer);
  if (consumer.libnvvm === 'older') return olderLibnvvmProblem(instruction);
  const { opcode, type } = instruction;
  const fillsBfloats =
    opcode === 'insertelement' &&
    type.kind === 'vector' &&
    type.length > 1 &&
    type.element === floatType('bfloat');
  return consumer.libnvvm && fillsBfloats
    ? 'cannot compile `insertelement` into a vector of `bfloat`'
    : undefined;
}
