import { isReflection, reflected } from '../../analysis/reflection';
import { replace } from '../../ir/editing';
import { instructionsOf } from '../../ir/module';
import { integerConstant } from '../../ir/values';
import type { FunctionPass } from '../pass';

export const answerReflection: FunctionPass = {
  kind: 'function',
  name: 'nvvm-reflect',
  summary: 'Answers `__nvvm_reflect` from the target and the module flags.',
  preserves: 'control-flow',
  run({ fn, module }) {
    let changed = false;
    for (const call of instructionsOf(fn).filter(isReflection)) {
      const [, argument] = call.operands;
      const answer = argument && reflected(argument, module, module.settings.gpu.sm);
      if (answer === undefined || call.type.kind !== 'integer') continue;
      replace(call, integerConstant(call.type, answer));
      changed = true;
    }
    return changed;
  },
};
