import {
  forEachRegister,
  forEachUse,
  type MachineFunction,
  type MachineInstruction,
  type Phi,
  type Register,
} from './machine';

/**
 * Removes what no side effect or branch depends on. Selection relies on it: it emits every form of
 * a value that a later instruction might want, such as both the generic and the shared address.
 */
export function removeDeadCode(fn: MachineFunction): void {
  const definitions = new Array<MachineInstruction | Phi | undefined>(fn.registerCount);
  const used = new Uint8Array(fn.registerCount);
  const pending: Register[] = [];
  const use = (register: Register): void => {
    if (!used[register.id]) pending.push(register);
    used[register.id] = 1;
  };

  for (const { phis, instructions, terminator } of fn.blocks) {
    for (const phi of phis) definitions[phi.result.id] = phi;
    for (const instruction of instructions) {
      if (instruction.effects === 'write') forEachUse(instruction, use);
      else forEachRegister(instruction.results, (result) => (definitions[result.id] = instruction));
    }
    if (terminator.kind === 'branch') use(terminator.condition);
  }
  for (let register = pending.pop(); register; register = pending.pop()) {
    const definition = definitions[register.id];
    if (definition && 'inputs' in definition) forEachRegister([...definition.inputs.values()], use);
    else if (definition) forEachUse(definition, use);
  }

  const isNeeded = (instruction: MachineInstruction): boolean => {
    let needed = instruction.effects === 'write';
    forEachRegister(instruction.results, (result) => (needed ||= used[result.id] === 1));
    return needed;
  };
  for (const block of fn.blocks) {
    block.phis = block.phis.filter((phi) => used[phi.result.id]);
    block.instructions = block.instructions.filter(isNeeded);
  }
}
