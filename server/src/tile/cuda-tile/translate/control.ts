// Loops and branches, which also hand on the variables that their statements change.
import { at } from '../../../base/collections';
import { terminatorOps } from '../../model/operations';
import { hasFlag, operandsOf, opsIn, type Op, type Region, type TileValue } from '../../model/program';
import { changedBy } from './memory';
import { translatedType, type Translation, type Translators, type Variable } from './translation';

/** A buffer that is allocated inside is not known yet, and ends with its region. */
function variablesOf(t: Translation, { regions }: Op): Variable[] {
  const changed = regions.flatMap((region) => opsIn(region).flatMap(changedBy));
  return [...new Set(changed)].filter((variable) => t.values.has(variable));
}

function assign(t: Translation, variables: readonly Variable[], values: readonly TileValue[]): void {
  variables.forEach((variable, index) => {
    const value = at(values, values.length - variables.length + index);
    t.values.set(variable, value);
    if (!t.names.has(value))
      t.names.set(value, typeof variable === 'string' ? `%${variable}` : variable.name);
  });
}

function translateBody(
  t: Translation,
  ops: readonly Op[],
  end: string,
  variables: readonly Variable[],
): void {
  const last = ops.find(({ name }) => terminatorOps.has(name));
  t.translate(last ? ops.slice(0, ops.indexOf(last)) : ops);
  t.b.leave(
    end,
    [...(last ? operandsOf(last, 'operands') : []), ...variables].map((value) => t.get(value)),
  );
}

export const controlTranslators: Translators = {
  for(t, op) {
    const { b } = t;
    const variables = variablesOf(t, op);
    const { parameters, ops } = at(op.regions, 0);
    const initValues = [...operandsOf(op, 'initValues'), ...variables].map((value) => t.get(value));
    const types = initValues.map(({ type }) => type);
    const own = [translatedType(at(parameters, 0)), ...types].map((type) => b.value(type));
    const body = b.region(own, () => {
      parameters.forEach((parameter, index) => t.set(parameter, at(own, index)));
      assign(t, variables, own);
      translateBody(t, ops, 'continue', variables);
    });
    const bounds = Object.fromEntries(
      ['lowerBound', 'upperBound', 'step'].map((role) => [role, t.operand(op, role)]),
    );
    const results = b.emit(
      'for',
      { ...bounds, initValues },
      types,
      { unsignedCmp: hasFlag(op, 'unsignedCmp') },
      [body],
    );
    assign(t, variables, results);
    return results;
  },

  if(t, op) {
    const { b } = t;
    const variables = variablesOf(t, op);
    const before = variables.map((variable) => t.get(variable));
    const types = [...op.results.map(translatedType), ...before.map(({ type }) => type)];
    const branch = (region: Region | undefined): Region =>
      b.region([], () => {
        assign(t, variables, before);
        translateBody(t, region?.ops ?? [], 'yield', variables);
      });
    const regions = (types.length > 0 ? [op.regions[0], op.regions[1]] : op.regions).map(branch);
    const results = b.emit('if', { condition: t.operand(op, 'condition') }, types, {}, regions);
    assign(t, variables, results);
    return results;
  },

  return: () => [],
};
