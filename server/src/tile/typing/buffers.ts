// The memory ops and collectives of `tile.*`.
import { at } from '../../base/collections';
import { closestTo } from '../../base/suggestions';

import {
  isIntegerScalar,
  numberAttribute,
  operand,
  operandsOf,
  textAttribute,
  textsAttribute,
  type TileValue,
} from '../model/program';
import { isStatic, sameSizes, shapeText, tileType, type BufferType, type Sizes } from '../model/types';
import type { Check, Checks } from './check';

/** The parameter that gives each `?` of a buffer, in order. */
export function sizeParameters(
  buffer: TileValue,
  parameters: readonly TileValue[],
): (TileValue | undefined)[] {
  const names = textsAttribute(buffer, 'tile.dims') ?? [];
  return names.map((name) => parameters.find((parameter) => parameter.name === `%${name.replace(/^%/, '')}`));
}

function sizedBuffer(check: Check, role: string): BufferType {
  const [buffer, type] = [operand(check.op, role), check.typeOf(role, 'buffer')];
  const given = sizeParameters(buffer, check.context.parameters);
  const unsized = type.shape
    .filter((size) => size === undefined)
    .findIndex((_, index) => !given[index] || !isIntegerScalar(given[index]));
  if (unsized < 0) return type;
  const name = textsAttribute(buffer, 'tile.dims')?.[unsized];
  return check.fail(
    'tile-shape',
    name === undefined
      ? `${buffer.name} has a \`?\` whose size no integer parameter gives; name one in \`{tile.dims = ["n"]}\``
      : `the \`tile.dims\` of ${buffer.name} names "${name}", which is no integer parameter`,
  );
}

function checkIndices(check: Check, role: string, rank: number): BufferType {
  const type = sizedBuffer(check, role);
  const { name } = operand(check.op, role);
  const count = operandsOf(check.op, 'index').length;
  const isRight = count === type.shape.length || (count === 0 && role === 'source');
  check.shape(isRight, `${name} has ${type.shape.length} dimensions, and this gives ${count} indices`);
  check.shape(
    rank === type.shape.length,
    `${name} has ${type.shape.length} dimensions, and the tile ${rank}`,
  );
  return type;
}

function checkAccess(check: Check, role: string): void {
  check.vector();
  check.integerScalars(operandsOf(check.op, 'index'));
  const tile = check.tile(role);
  const { element } = checkIndices(check, 'buffer', tile.shape.length);
  if (role === 'result') check.gives(tileType(tile.shape, element));
  const advice = '; convert it with tile.cast';
  check.type(
    tile.element === element,
    `${operand(check.op, 'buffer').name} holds ${element}, and the tile ${tile.element}${advice}`,
  );
}

function checkStage(check: Check): void {
  const stage = numberAttribute(check.op, 'stage');
  if (check.op.attributes.has('stage') && !Number.isInteger(stage))
    check.fail('syntax', '`stage` is a whole number');
}

/** The number of ranks along the op's axis. */
function groupSize(check: Check): number | undefined {
  const { mesh } = check.context;
  const axis =
    textAttribute(check.op, 'mesh_axis') ??
    check.fail('syntax', `${check.op.written} needs \`{mesh_axis = "…"}\``);
  if (mesh === 'broken') return undefined;
  if (mesh?.axes.includes(axis)) return mesh.sizes[mesh.axes.indexOf(axis)];
  if (!mesh && check.context.isFragment) return undefined;
  const meant = closestTo(axis, mesh?.axes ?? [], 2);
  const message = mesh
    ? `the mesh has no axis "${axis}"; it has ${mesh.axes.join(', ')}`
    : 'no `tile.mesh` declares the ranks';
  return check.fail(
    'collective-participation',
    message,
    meant ? check.change('mesh_axis', `"${meant}"`) : undefined,
  );
}

function checkCollective(check: Check): void {
  const { op } = check;
  const ranks = groupSize(check);
  if (op.name.includes('reduce')) check.word('reduction', ['sum', 'prod', 'max', 'min']);
  const root = numberAttribute(op, 'root') ?? 0;
  if (op.attributes.has('root') && !Number.isInteger(op.attributes.get('root')))
    check.fail('syntax', '`root` is a whole number');
  check.shape(root >= 0 && root < (ranks ?? Infinity), `a group of ${ranks} ranks has no root ${root}`);
  const buffers = [...op.operands.keys()].map((role) => sizedBuffer(check, role));
  check.type(
    buffers.every(({ isShared }) => !isShared),
    'a collective takes global buffers',
  );
  const [to, from] = buffers;
  if (!to || !from || ranks === undefined) return;
  check.type(to.element === from.element, `the buffers hold ${to.element} and ${from.element}`);
  const [toRows, fromRows] = [to.shape[0], from.shape[0]];
  const agree = (left: Sizes, right: Sizes): boolean =>
    !isStatic(left) || !isStatic(right) || sameSizes(left, right);
  const both = `${shapeText(to.shape)} and ${shapeText(from.shape)}`;
  check.shape(agree(to.shape.slice(1), from.shape.slice(1)), `${both} differ after their first dimension`);
  if (toRows === undefined || fromRows === undefined) return;
  const [holds, rule] = {
    'tile.all_gather': [toRows === ranks * fromRows, `the target must be ${ranks} times the source`] as const,
    'tile.reduce_scatter': [
      fromRows === ranks * toRows,
      `the source must be ${ranks} times the target`,
    ] as const,
  }[op.name] ?? [toRows === fromRows && toRows % ranks === 0, `both must be the same multiple of ${ranks}`];
  check.shape(holds, `with ${ranks} ranks ${rule} along dimension 0, and they are ${both}`);
}

export const bufferChecks: Checks = {
  'tile.load': (check) => checkAccess(check, 'result'),
  'tile.store': (check) => checkAccess(check, 'value'),
  'tile.atomic'(check) {
    const word = check.word('op', ['sum', 'max', 'min', 'and', 'or', 'xor', 'xchg']);
    checkAccess(check, 'value');
    const allowed = word === 'sum' ? ['i32', 'i64', 'f16', 'f32', 'f64'] : ['i32', 'i64'];
    const { element } = check.tile('value');
    check.type(allowed.includes(element), `an atomic "${word}" takes ${allowed.join(', ')}, not ${element}`);
  },
  'tile.alloc_shared'(check) {
    const type = check.typeOf('result', 'buffer');
    if (!type.isShared) {
      const fix = check.change(':result', check.text({ ...type, isShared: true }));
      check.fail('type-mismatch', 'a shared buffer is in address space 3', fix);
    }
    check.shape(
      isStatic(type.shape) && type.shape.length > 0 && !type.shape.includes(0),
      'a shared buffer needs a fixed shape',
    );
  },
  'tile.cp_async'(check) {
    check.vector();
    checkStage(check);
    check.word('family', ['tma'], false);
    check.integerScalars(operandsOf(check.op, 'index'));
    const to = check.typeOf('target', 'buffer');
    const from = check.typeOf('source', 'buffer', 'tile');
    const [target, source] = ['target', 'source'].map((role) => operand(check.op, role).name);
    check.type(to.isShared, `${target} is no shared buffer`);
    check.type(to.element === from.element, `${target} holds ${to.element}, and ${source} ${from.element}`);
    if (from.kind === 'buffer') checkIndices(check, 'source', to.shape.length);
    else
      check.shape(
        sameSizes(to.shape, from.shape) && !check.has('index'),
        `a copied tile fills all of ${target}, so it must be ${shapeText(to.shape)}`,
      );
  },
  'tile.wait_async': checkStage,
  'tile.block_id': (check) => check.gives(tileType([], 'index')),
  'tile.grid_dim': (check) => check.gives(tileType([], 'index')),
  'tile.mesh': (check) =>
    check.fail('syntax', 'a mesh is declared outside every function; move it above this one'),
  'tile.rank'(check) {
    groupSize(check);
    check.integerScalars([at(check.op.results, 0)]);
  },
  'tile.all_reduce': checkCollective,
  'tile.all_gather': checkCollective,
  'tile.reduce_scatter': checkCollective,
  'tile.all_to_all': checkCollective,
  'tile.collective_broadcast': checkCollective,
};
