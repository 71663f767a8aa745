// Operations that several threads must reach together, and what the threads that miss one go on to do.
import type { Program } from '../analysis/program';
import { reconvergenceOf } from '../analysis/reconvergence';
import { blocksBeforeEffects } from '../analysis/threads/effects';
import type { Invocation } from '../analysis/threads/invocation';
import { findPartings, type Parting } from '../analysis/threads/partings';
import { isExact } from '../analysis/threads/value';
import { intrinsicCalledBy } from '../analysis/calls';
import { at, getOrCreate, reachableFrom } from '../base/collections';
import type { Note } from '../base/diagnostic';
import { isCall, type Instruction } from '../ir/instructions';
import type { InvocationContext } from './rule';
import { nameOf } from './wording';

/** An operation, at its own instruction or at a call that leads to it. */
export interface Site<T> {
  readonly instruction: Instruction;
  readonly operation: T;
  /** The instruction that performs it. */
  readonly origin: Instruction;
  /** False where the callee may not execute it. */
  readonly isSure: boolean;
}

export type SiteFinder<T> = (invocation: Invocation, program: Program) => readonly Site<T>[];

/** `keyOf` tells the operations that must be judged apart; a call keeps one site for each key. */
export function siteFinder<T>(
  operationsAt: (instruction: Instruction, invocation: Invocation) => readonly T[],
  keyOf: (operation: T) => string,
): SiteFinder<T> {
  const known = new WeakMap<Invocation, readonly Site<T>[]>();
  const throughCall = (instruction: Instruction, callee: Invocation, program: Program): Site<T>[] => {
    const kept = new Map<string, Site<T>>();
    for (const site of find(callee, program)) {
      const reconvergence = program.get(reconvergenceOf, callee.fn);
      const isSure =
        site.isSure && reconvergence.alwaysReaches(at(callee.fn.blocks, 0), site.instruction.parent);
      const earlier = kept.get(keyOf(site.operation));
      if (!earlier || (isSure && !earlier.isSure))
        kept.set(keyOf(site.operation), { ...site, instruction, isSure });
    }
    return [...kept.values()];
  };
  const find: SiteFinder<T> = (invocation, program) =>
    getOrCreate(known, invocation, () =>
      [...invocation.blocks()]
        .flatMap((block) => block.instructions.filter(isCall))
        .flatMap((call) => {
          const callee = invocation.calleeAt(call, program);
          if (callee) return throughCall(call, callee, program);
          return operationsAt(call, invocation).map((operation) => ({
            instruction: call,
            operation,
            origin: call,
            isSure: true,
          }));
        }),
    );
  return find;
}

/** Each site with each varying branch that decides who executes it. */
export function partedSites<T>(
  sites: readonly Site<T>[],
  { invocation, program, activeIn }: InvocationContext,
): [Site<T>, Parting][] {
  if (sites.length === 0) return [];
  const goals = new Set(sites.map(({ instruction }) => instruction.parent));
  const partings = findPartings(invocation, goals, activeIn, program.get(reconvergenceOf, invocation.fn));
  return sites.flatMap((site) =>
    (partings.get(site.instruction.parent) ?? []).map((parting): [Site<T>, Parting] => [site, parting]),
  );
}

export function othersOnlyReturn({ bypasses }: Parting, { invocation, program }: InvocationContext): boolean {
  const busy = blocksBeforeEffects(invocation, program);
  return !bypasses.some((block) => busy.has(block));
}

/** The sites that the threads which miss one can come to instead. */
export function sitesAfter<T>(
  { bypasses }: Parting,
  sites: readonly Site<T>[],
  { invocation, program }: InvocationContext,
): Site<T>[] {
  const reached = reachableFrom(bypasses, program.get(reconvergenceOf, invocation.fn).successors);
  return sites.filter(({ instruction }) => reached.has(instruction.parent));
}

/** Whether a branch compares a thread's index with a constant, as opposed to a bound or data. */
export function testsThreadIndex({ branch, choice }: Parting, { invocation }: InvocationContext): boolean {
  if (isExact(choice)) return true;
  const [condition, source] = [branch.operands[0], choice.cause?.at];
  if (condition?.kind !== 'instruction' || condition.opcode !== 'icmp' || source?.kind !== 'instruction')
    return false;
  if (!intrinsicCalledBy(source)?.specialRegister?.startsWith('tid.')) return false;
  const index = invocation.valueAt(source, source);
  const values = condition.operands.map((operand) => invocation.valueAt(operand, condition));
  return values.includes(index) && values.some(isExact);
}

export function conditionOf({ branch }: Parting): string {
  return nameOf(at(branch.operands, 0), 'the condition');
}

export function partingNotes<T>(site: Site<T>, parting: Parting, operation: string): Note[] {
  const branch = {
    span: parting.branch.span,
    message: `threads part at this branch on ${conditionOf(parting)}`,
  };
  return site.origin === site.instruction
    ? [branch]
    : [branch, { span: site.origin.span, message: `the ${operation} is here` }];
}
