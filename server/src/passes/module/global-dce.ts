import type { ModulePass } from '../pass';
import { reachedGlobals } from './references';

export const eliminateDeadGlobals: ModulePass = {
  kind: 'module',
  name: 'globaldce',
  summary: 'Removes the functions and variables that nothing outside the module can reach.',
  run(module) {
    const reached = new Set(reachedGlobals(module));
    const dead = [...module.globals.keys()].filter((name) => !reached.has(name));
    for (const name of dead) module.globals.delete(name);
    return dead.length > 0;
  },
};
