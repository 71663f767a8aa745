import {
  forEachRegister,
  successorsOf,
  type MachineBlock,
  type MachineFunction,
  type MachineInstruction,
  type Register,
} from './machine';

/** A guarded instruction takes its turn even in a warp that skips it, so only the shortest arms pay. */
const longestArm = 2;
const predicable = /^(mov\.|(ld|st)\.(?!param)|atom\.|add\.|sub\.)/;

function canGuard({ instructions }: MachineBlock, condition: Register): boolean {
  let keepsCondition = true;
  for (const { results } of instructions)
    forEachRegister(results, (result) => (keepsCondition &&= result !== condition));
  // A value that is made under one guard and used under the next looks to ptxas as if it were live before.
  const isChained = instructions.slice(0, -1).some(({ opcode }) => !/^(mov|st)\./.test(opcode));
  return (
    instructions.length <= longestArm &&
    keepsCondition &&
    !isChained &&
    instructions.every(({ opcode, verbatim, guard }) => predicable.test(opcode) && !verbatim && !guard)
  );
}

/** Turns a branch around a short arm into guards. It is the last stage, so no other needs to know of them. */
export function predicate(fn: MachineFunction): void {
  const entries = new Map<MachineBlock, number>();
  for (const block of fn.blocks)
    for (const next of successorsOf(block)) entries.set(next, (entries.get(next) ?? 0) + 1);
  const absorbed = new Set<MachineBlock>();

  for (const block of fn.blocks) {
    if (block.terminator.kind !== 'branch') continue;
    const { condition, ifTrue, ifFalse, origin } = block.terminator;
    const exitOf = (arm: MachineBlock): MachineBlock | undefined =>
      arm.terminator.kind === 'jump' && entries.get(arm) === 1 && canGuard(arm, condition)
        ? arm.terminator.target
        : undefined;
    const [afterTrue, afterFalse] = [exitOf(ifTrue), exitOf(ifFalse)];
    const join = afterTrue === ifFalse ? ifFalse : afterFalse === ifTrue ? ifTrue : undefined;
    const target = join ?? (afterTrue === afterFalse ? afterTrue : undefined);
    if (!target) continue;
    for (const arm of [ifTrue, ifFalse].filter((next) => next !== target)) {
      const guard: MachineInstruction['guard'] = { condition, isNegated: arm === ifFalse };
      for (const instruction of arm.instructions) block.instructions.push({ ...instruction, guard });
      absorbed.add(arm);
    }
    block.terminator = { kind: 'jump', target, origin };
  }
  if (absorbed.size > 0) fn.blocks = fn.blocks.filter((block) => !absorbed.has(block));
}
