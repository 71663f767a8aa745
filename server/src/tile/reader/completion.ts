// What a statement leaves unsaid: the types that follow from its operands, and attributes in the model's terms.
import { at } from '../../base/collections';
import type { Element } from '../model/elements';
import { wholeTile } from '../model/operations';
import { numbersAttribute } from '../model/program';
import { isStatic, tileType, unknownType, type Type } from '../model/types';
import { constantBits, elementBits } from './attributes';
import type { Draft } from './draft';
import { fail } from './problems';

// prettier-ignore
const predicates: Readonly<Record<string, string>> = {
  eq: 'equal', ne: 'not_equal', lt: 'less_than', le: 'less_than_or_equal', gt: 'greater_than', ge: 'greater_than_or_equal',
};

const typeOf = (draft: Draft, role: string): Type => draft.valuesOf(role)[0]?.type ?? unknownType;

function completeComparison(draft: Draft): void {
  if (draft.dialect === 'cuda_tile') return;
  const { values } = draft.attributes;
  const written = String(values.get('integer_predicate') ?? values.get('float_predicate'));
  // `ord`, `uno`, `true` and `false` have no other name.
  values.set('comparison_predicate', predicates[written.length <= 3 ? written.slice(-2) : ''] ?? written);
  if (draft.definition.name === 'cmpi')
    values.set('signedness', written.startsWith('u') ? 'unsigned' : 'signed');
  else values.set('comparison_ordering', written.startsWith('u') ? 'unordered' : 'ordered');
  const type = typeOf(draft, 'lhs');
  draft.results.push(type.kind === 'tile' ? tileType(type.shape, 'i1') : unknownType);
}

function completeLoad(draft: Draft): void {
  const [buffer, type] = [at(draft.valuesOf('buffer'), 0), typeOf(draft, 'buffer')];
  if (draft.results.length === 0 && type.kind === 'buffer') {
    const shape = numbersAttribute(buffer, 'tile.shape') ?? type.shape;
    if (!isStatic(shape)) {
      const message = `this load has no shape: ${buffer.name} has a \`?\` and no \`tile.shape\`; add \`: tensor<…>\``;
      fail(draft.cursor.home, 'tile-shape', message);
    }
    draft.results.push(tileType(shape, type.element));
  }
  const result = (draft.results[0] ??= unknownType);
  const [pad] = draft.attributes.leaves('pad');
  draft.attributes.values.delete('pad');
  if (!pad || result.kind !== 'tile') return;
  const whole = { ...pad, text: result.element.startsWith('i') ? pad.text.replace(/\.0*$/, '') : pad.text };
  draft.attributes.values.set('pad', [elementBits(whole, result.element)]);
}

function completeConstant({ attributes, results: [type], cursor }: Draft): void {
  const literal = attributes.literals.get('value');
  if (type?.kind !== 'tile' || type.pointee || !literal)
    return fail(cursor.home, 'type-mismatch', 'a constant is a tile of numbers');
  attributes.values.set('value', constantBits(literal, type, cursor.home));
}

function completeCombination(draft: Draft): void {
  const { attributes, cursor } = draft;
  if (draft.dialect === 'tile') {
    const type = typeOf(draft, 'operands');
    const axis =
      attributes.values.get('axis') ?? (type.kind === 'tile' && type.shape.length > 1 ? undefined : 0);
    attributes.values.set(
      'dim',
      axis ?? fail(cursor.home, 'syntax', `${draft.written} needs \`{axis = N}\``),
    );
    return;
  }
  const identities = attributes.leaves('identities');
  const operands = draft.valuesOf('operands');
  if (identities.length !== operands.length)
    fail(
      cursor.home,
      'type-mismatch',
      `there are ${operands.length} operands and ${identities.length} identities`,
    );
  const bits = operands.map(({ type }, index) =>
    type.kind === 'tile' ? elementBits(at(identities, index), type.element) : 0n,
  );
  attributes.values.set('identities', bits);
}

/** One stated type stands for all the results. */
function repeatResult({ results }: Draft, count: number | undefined): void {
  const [type] = results;
  if (type && results.length === 1 && count !== undefined)
    results.splice(0, 1, ...Array<Type>(count).fill(type));
}

function completeShapeQuery(draft: Draft, named: number): void {
  const type = typeOf(draft, 'source');
  const sizes = type.kind === 'view' ? type.tile : type.kind === 'tensor_view' ? type.shape : undefined;
  repeatResult(draft, sizes?.length ?? named);
}

function giveIndex({ results }: Draft): void {
  results[0] ??= tileType([], 'index');
}

const completions: Readonly<Record<string, (draft: Draft, named: number) => void>> = {
  cmpi: completeComparison,
  cmpf: completeComparison,
  constant: completeConstant,
  global: completeConstant,
  reduce: completeCombination,
  scan: completeCombination,
  get_tile_block_id: (draft) => repeatResult(draft, 3),
  get_num_tile_blocks: (draft) => repeatResult(draft, 3),
  get_tensor_shape: completeShapeQuery,
  get_index_space_shape: completeShapeQuery,
  'tile.block_id': giveIndex,
  'tile.grid_dim': giveIndex,
  'tile.rank': giveIndex,
  'tile.load': completeLoad,
  'tile.atomic': (draft) => draft.results.push(typeOf(draft, 'value')),
  'tile.mma'(draft) {
    const m = wholeTile(typeOf(draft, 'lhs'))?.shape.at(-2);
    const n = wholeTile(typeOf(draft, 'rhs'))?.shape.at(-1);
    const element = draft.attributes.values.get('accumulator') as Element;
    draft.results.push(m && n ? tileType([m, n], element) : unknownType);
  },
  permute({ written, results: [type], attributes }) {
    if (written !== 'tile.transpose' || type?.kind !== 'tile') return;
    const order = type.shape.map((_, dimension) => dimension);
    attributes.values.set('permutation', [...order.slice(0, -2), order.length - 1, order.length - 2]);
  },
};

/** `named` is the number of results that the statement names. */
export function complete(draft: Draft, named: number): void {
  completions[draft.definition.name]?.(draft, named);
}
