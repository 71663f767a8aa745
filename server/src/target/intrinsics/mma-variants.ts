// Sparse and block-scaled multiplies are dense ones with more operands.
import type { Requirement } from '../gpus';
import { from, sm120Chips, sm120Only } from '../requirements';
import { eightBits, fewerBits, floats, halves, integers, mixedFloats, multiply, narrowFloats } from './mma';
import { acrossLanes, type Group, type Row } from './table';

const narrow = `{${eightBits},${fewerBits}}`;

const inSingles = ([names]: Row): boolean => names.endsWith('f32');

/** The number of the first operand after those that a form has. */
const nextOperand = (ptx: string): number => Number(/(\d+)\D*$/.exec(ptx)?.[1]) + 1;

/** `selectors` is how many groups of lanes could give the metadata that tells where the zeros are. */
function sparse(
  [names, signature = '', ptx = '', requires]: Row,
  selectors: number,
  isOrdered: boolean,
): Row {
  const next = nextOperand(ptx);
  return [
    names.replace('mma.', isOrdered ? 'mma.sp.ordered.metadata.' : 'mma.sp.'),
    signature.replace('->', `b32 i32!(0..${selectors - 1}) ->`),
    `${ptx.replace('mma.', isOrdered ? 'mma.sp::ordered_metadata.' : 'mma.sp.')}, $${next}, $${next + 1}`,
    { ...requires, ptx: Math.max(requires?.ptx ?? 0, isOrdered ? 85 : 71) },
  ];
}

function scaled([names, signature = '', ptx = '', requires]: Row): Row {
  const next = nextOperand(ptx);
  const scale = (first: number): string => `$${first}, {$${first + 1}..${first + 2}}`;
  return [
    names.replace('.m16', '.block.scale.m16'),
    signature.replace('->', 'b32 i16*2 b32 i16*2 ->'),
    `${ptx}, ${scale(next)}, ${scale(next + 3)}`,
    requires,
  ];
}

/** `depth` is K for 8-bit elements, and `b` the registers of B. */
function scaledKinds(depth: number, b: number, fourBitRequires: Requirement): Row[] {
  const row = (
    k: number,
    kind: string,
    vectors: string,
    types: string,
    scale: string,
    requires: Requirement,
  ): Row =>
    multiply(
      `m16n8k${k}.row.col.${kind}{${vectors}}.f32.${types}.${types}.f32.${scale}`,
      `m16n8k${k}.row.col.kind::${kind}.block_scale@1.f32.@2.@3.f32.${scale}`,
      [4, b, 4],
      ['i32', 'f32'],
      requires,
    );
  const vector = (length: number): string => `.scale.${length}x=.scale_vec::${length}X`;
  return [
    row(depth, 'mxf8f6f4', `,${vector(1)}`, narrow, 'ue8m0', sm120Only),
    row(2 * depth, 'mxf4', `,${vector(2)}`, '{e2m1}', 'ue8m0', fourBitRequires),
    row(2 * depth, 'mxf4nvf4', vector(2), '{e2m1}', 'ue8m0', fourBitRequires),
    row(2 * depth, 'mxf4nvf4', vector(4), '{e2m1}', 'ue4m3', fourBitRequires),
  ];
}

/** Sparse sums in halves are for the consumer GPUs alone. */
function mixedSparse(): Row[] {
  return mixedFloats('m16n8k64', 4).map((row) =>
    inSingles(row) ? row : [row[0], row[1], row[2], sm120Only],
  );
}

function sparseRows(isOrdered: boolean): Row[] {
  const withSelectors = (selectors: number, ...rows: Row[]): Row[] =>
    rows.map((row) => sparse(row, selectors, isOrdered));
  return [
    ...withSelectors(
      4,
      ...halves('m16n8k16', 2, 2, from(80)),
      floats('m16n8k16', 'bf16', 2, 2),
      floats('m16n8k8', 'tf32', 2, 2),
    ),
    ...withSelectors(
      2,
      ...halves('m16n8k32', 4, 4, from(80)),
      floats('m16n8k32', 'bf16', 4, 4),
      floats('m16n8k16', 'tf32', 4, 4),
      integers('m16n8k32', 8, [2, 2, 4], from(80)),
      integers('m16n8k64', 4, [2, 2, 4], from(80)),
    ),
    ...withSelectors(
      1,
      integers('m16n8k64', 8, [4, 4, 4], from(80)),
      integers('m16n8k128', 4, [4, 4, 4], from(80)),
      ...narrowFloats('m16n8k64.row.col', [eightBits, eightBits], 4, 4, from(89, 84)).filter(inSingles),
      ...(isOrdered ? mixedSparse() : []),
    ),
  ];
}

export function mmaVariants(): Group[] {
  return [
    {
      ...acrossLanes,
      summary: 'The warp multiplies a matrix that is half zeros by a dense one, and adds a third.',
      rows: [...sparseRows(false), ...sparseRows(true)],
    },
    {
      ...acrossLanes,
      summary: 'The warp multiplies two matrices whose blocks have scale factors, and adds a third.',
      rows: [
        ...scaledKinds(32, 2, sm120Only),
        ...scaledKinds(64, 4, sm120Chips).map((row) => sparse(row, 1, true)),
      ].map(scaled),
    },
  ];
}
