import { at, reachableFrom } from '../../base/collections';
import { operationsBy, operationsOf, type Code, type Operation } from './code';

function isIntegerStep({ instruction: { opcode, modifiers } }: Operation): boolean {
  const isSimple = /^(mov|add|sub|mul|mad|shl|shr|and|or|xor|not|neg|cvt|cvta|selp|setp|bfe)$/.test(opcode);
  return isSimple && !modifiers.some((modifier) => /^b?f\d/.test(modifier));
}

function readsOwnRegister({ instruction: { operands } }: Operation): boolean {
  return operands[1]?.kind === 'name' && /^%(tid|laneid|warpid|lanemask|clock)/.test(operands[1].name);
}

/** Finds the integers that are cheap to hold, as far as their operands tell: sets `isUniform` and `isIndex`. */
export function markIntegers(code: Code): void {
  const [definitions, readers] = [operationsBy(code, 'defines'), operationsBy(code, 'uses')];
  const resultsOf = (isSource: (operation: Operation) => boolean): Set<number> =>
    reachableFrom(
      operationsOf(code).flatMap((operation) => (isSource(operation) ? operation.defines : [])),
      (variable) => at(readers, variable).flatMap(({ defines }) => defines),
    );
  const varying = resultsOf((operation) => !isIntegerStep(operation) || readsOwnRegister(operation));
  const data = resultsOf(
    (operation) =>
      !isIntegerStep(operation) || operation.defines.some((result) => at(definitions, result).length > 1),
  );
  code.variables.forEach((variable, index) => {
    const writers = at(definitions, index);
    const isChosenByBranches = writers.length > 1 && writers.every(({ uses }) => uses.length === 0);
    variable.isUniform = !varying.has(index) && !isChosenByBranches;
    variable.isIndex = !data.has(index);
  });
}
