import { numbersOf } from '../../ir/attributes';
import { isKernel, type IrFunction } from '../../ir/module';
import { predicateRegisters, registerBudget } from '../../target/residency';
import type { MachineFunction, Register } from '../machine';
import type { RegisterNames } from '../printer';
import { parameterName } from '../signatures';
import type { AllocationOptions, Unit } from '../unit';
import { colour } from './colouring';
import { findInterference } from './interference';
import { assignPlaces, placesUsed } from './physical';
import { findRecipes, Spiller } from './spilling';
import { formTuples, type Tuple } from './tuples';

/** Computing a value again costs this much of a trip to local memory. */
const recipeCost = 0.2;

function budgetOf(
  { target }: Unit,
  { attributes }: IrFunction,
  { maxRegisters = Infinity }: AllocationOptions,
): number {
  const sizes = numbersOf(attributes, 'nvvm.reqntid') ?? numbersOf(attributes, 'nvvm.maxntid');
  const bounds = {
    threads: sizes?.reduce((product, size) => product * size, 1),
    blocks: numbersOf(attributes, 'nvvm.minctasm')?.[0],
    registers: numbersOf(attributes, 'nvvm.maxnreg')?.[0],
  };
  return Math.min(maxRegisters, registerBudget(target.gpu, bounds));
}

/** Each round spills a register that is no temporary, or else raises the budget, so it ends. */
function allocateFile(
  machine: MachineFunction,
  file: { readonly isPredicates: boolean; readonly budget: number },
  spiller: Spiller,
  parameters: ReadonlySet<string>,
): ReadonlyMap<Register, number> {
  for (let { budget } = file; ;) {
    const tuples = file.isPredicates ? new Map<Register, Tuple>() : formTuples(machine, spiller.temporaries);
    const interference = findInterference(machine, ({ width }) => (width === 1) === file.isPredicates);
    const recipes = findRecipes(machine, parameters);
    const spillCost = (register: Register): number =>
      spiller.temporaries.has(register)
        ? Infinity
        : (interference.costs.get(register) ?? 1) * (recipes.has(register) ? recipeCost : 1);
    const outcome = colour({ interference, tuples, budget, spillCost });
    if ('places' in outcome) return outcome.places;
    if (outcome.spills.size > 0) spiller.spill(outcome.spills, recipes);
    else budget++;
  }
}

/** Fits a function without phis into a thread's registers, and gives their names for the printer. */
export function allocate(
  unit: Unit,
  fn: IrFunction,
  machine: MachineFunction,
  options: AllocationOptions,
): RegisterNames {
  const budget = budgetOf(unit, fn, options);
  const area = unit.names.unused('__spills');
  const spiller = new Spiller(machine, area);
  // Only a kernel's parameters are sure to keep their values.
  const parameters = new Set(
    isKernel(fn) ? fn.parameters.map((_, index) => parameterName(unit, fn, index)) : [],
  );
  // Predicates come first, since they spill into registers.
  const places = new Map([
    ...allocateFile(machine, { isPredicates: true, budget: predicateRegisters }, spiller, parameters),
    ...allocateFile(machine, { isPredicates: false, budget }, spiller, parameters),
  ]);
  if (spiller.bytes > 0) machine.slots.push({ name: area, size: spiller.bytes, align: 16, origin: fn.span });

  const { registers, predicates } = placesUsed(places);
  const { names, declarations } = assignPlaces(machine, places);
  const excess = registers > budget ? ', which is too few for one of the instructions' : '';
  const summary = `// registers: ${registers} of ${budget}${excess}; predicates: ${predicates}; spilled bytes: ${spiller.bytes}`;
  return { names, declarations: [summary, ...declarations] };
}
