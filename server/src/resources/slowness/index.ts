import type { Finding } from '../../base/diagnostic';
import { definedFunctions, instructionsOf, type Module } from '../../ir/module';
import { accidentalDoubles } from './accidental-f64';
import { localArrays } from './local-array';
import { narrowOffsets } from './narrow-offset';

/** The everyday slow spots of a module that has been inlined, unrolled and folded. */
export function slowSpotsOf(module: Module): Finding[] {
  return definedFunctions(module).flatMap((fn) => {
    const instructions = instructionsOf(fn);
    return [
      ...accidentalDoubles(instructions),
      ...localArrays(instructions, module.layout),
      ...narrowOffsets(instructions),
    ];
  });
}
